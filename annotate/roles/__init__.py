"""Predicates and their explicit roles."""
