"""A corpus study: how often roles go unsaid, and the examples behind the numbers."""
