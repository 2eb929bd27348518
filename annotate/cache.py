"""The one cache of what the encoder and the annotation parts made of a text."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from ..data.errors import ArglinkError
from ..data.files import cache_folder, digest, read_bytes, read_json, replacing, write_text
from .encoder.roberta import AFTER, BEFORE, POOLED_LAYERS, WINDOW, Encoder


@cache
def code_digest(*patterns: str) -> str:
    """Of the source files that match patterns such as `annotate/**/*.py`, for the key of what they compute."""
    root = Path(__file__).parents[1]
    return digest(*(read_bytes(file) for pattern in patterns for file in sorted(root.glob(pattern))))


def cached_vectors(encoder: Encoder, words: Sequence[str]) -> Tensor:
    key = (
        encoder.spec.revision,
        encoder.precision,
        POOLED_LAYERS,
        WINDOW,
        BEFORE,
        AFTER,
        encoder.pieces(words),
    )
    return cached_tensors("vectors", key, lambda: {"vectors": encoder.vectors(words)})["vectors"]


def cached_tensors(kind: str, key: object, compute: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
    """What `compute` gives, computed once for each key. None keeps nothing, and a damaged file is made again."""
    if key is None:
        return compute()
    path = cache_folder() / kind / f"{digest(key)}.safetensors"
    try:
        return load_file(path)
    except (OSError, SafetensorError):
        tensors = compute()
        with replacing(path) as scratch:
            save_file(tensors, scratch)
        return tensors


def cached_json(kind: str, key: object, compute: Callable[[], object]) -> Any:
    """The same for plain values. They come as JSON gives them back, with lists for tuples."""
    path = cache_folder() / kind / f"{digest(key)}.json"
    try:
        return read_json(path)
    except ArglinkError:
        write_text(path, content := json.dumps(compute()))
        return json.loads(content)
