"""Scoring predictions, and studying the model that made them."""
