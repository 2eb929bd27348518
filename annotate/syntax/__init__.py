"""Tokens, sentences and dependencies."""
