"""Syntax, explicit roles, mentions, coreference and speakers."""
