"""Readers for the pretraining corpora, each in its makers' layout."""
