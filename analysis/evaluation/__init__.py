"""Scores, with their intervals and tests."""
