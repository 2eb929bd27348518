"""Training parts and models from corpora."""
