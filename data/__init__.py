"""Documents, roles and the lexicon; readers and writers; getting corpora."""
