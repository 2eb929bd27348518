"""Training the tuned parts on real gaps."""
