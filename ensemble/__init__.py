"""Constructions, candidates, the score table, the combiner, training and model folders."""
