"""Getting a model: by name, from a folder, or by training."""

from .ensemble.model import load_model as load
from .ensemble.training import train

__all__ = ["load", "train"]
