"""Getting an encoder's files from the hub, once."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from ...data.errors import ArglinkError
from .spec import EncoderSpec

T = TypeVar("T")
log = logging.getLogger("arglink")
TOKENIZER, WEIGHTS = "tokenizer.json", "model.safetensors"


def read_file(spec: EncoderSpec, file: str, read: Callable[[str], T]) -> T:
    """What `read` makes of one of an encoder's files. The network is used only if the file is not cached."""
    path = try_to_load_from_cache(spec.name, file, revision=spec.revision)
    path = path if isinstance(path, str) else _download(spec, file)
    try:
        return read(path)
    except Exception as error:  # tokenizers raises a bare Exception
        # The hub's cache holds a link. Were only that deleted, the hub would link the same damaged file again.
        raise ArglinkError(
            f"{Path(path).resolve()}, the {file} of {spec.name}, is damaged ({str(error).splitlines()[0]}); "
            "delete it, and it is downloaded again"
        ) from error


def _download(spec: EncoderSpec, file: str) -> str:
    if file == WEIGHTS:
        log.warning("downloading %s (%d MB), which is needed only once", spec.name, spec.megabytes)
    try:
        return hf_hub_download(spec.name, file, revision=spec.revision)
    except Exception as error:  # the hub passes on the errors of whichever HTTP client it uses
        raise ArglinkError(
            f"could not download the encoder {spec.name} ({type(error).__name__}); it is needed once "
            f"({spec.megabytes} MB): connect to huggingface.co and run again, or set HF_HOME to a copy of a "
            "cache that holds it"
        ) from error
