"""Training and measuring each part of the annotation."""
