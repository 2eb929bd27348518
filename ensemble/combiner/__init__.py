"""The weights that merge the submodels' scores, and how they are fitted."""
