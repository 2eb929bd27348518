"""Ablation, comparison, diagnosis, benchmarks and rebuilding."""
