"""The submodels as trained on real gaps. All are the same small network, each on its own kind of evidence."""
