"""Resumable runs over many documents."""
