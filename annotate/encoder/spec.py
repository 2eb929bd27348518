"""Which encoder a model uses. This imports no model library, so a manifest can be read without one."""

from typing import NamedTuple


class EncoderSpec(NamedTuple):
    """A RoBERTa model on the Hugging Face hub."""

    name: str
    revision: str
    width: int
    heads: int
    layers: int
    megabytes: int


BASE = EncoderSpec("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b", 768, 12, 12, 500)
LARGE = EncoderSpec(
    "FacebookAI/roberta-large", "722cf37b1afa9454edce342e7895e588b6ff1d59", 1024, 16, 24, 1400
)
PRECISIONS = ("auto", "float32", "bfloat16", "int8")
"""Of the encoder's matrix products. All else is in 32 bits."""
