"""Pretraining, one module for each submodel."""
