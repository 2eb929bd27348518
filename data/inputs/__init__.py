"""Finding users' files, and making their text ready for the model."""
