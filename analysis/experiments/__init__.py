"""Comparison, diagnosis, benchmarks and rebuilding."""
