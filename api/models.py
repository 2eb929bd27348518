"""Getting a model: by name, from a folder, or by training."""

from .analysis.systems import load, train

__all__ = ["load", "train"]
