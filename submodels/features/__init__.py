"""What the submodels read of a role and its candidates."""
