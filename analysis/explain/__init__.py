"""Why each decision fell as it did."""
