"""The evidence that the tuned submodels read: about a role, a candidate, a mention, and the masks."""
