"""Mentions, speakers and chains."""
