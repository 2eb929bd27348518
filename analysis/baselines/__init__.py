"""Earlier systems, run on arglink's annotated documents and candidates. Each is imported when it is asked for."""

from importlib import import_module

from .protocol import Baseline

NAMES = (
    "recency",
    "prominence",
    "same-predicate",
    "semantic-type",
    "impar",
    "protofiller",
    "gerber-chai",
    "feizabadi-pado",
    "dense",
    "model3",
    "pointer-reader",
)


def baseline(name: str) -> Baseline:
    """`name` is one of `NAMES`."""
    return import_module(f".{name.replace('-', '_')}", __name__).BASELINE
