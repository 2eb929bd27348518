"""Implicit semantic role labeling."""
