"""Predicting the listed roles of a corpus."""

import json
from pathlib import Path

from .data.files import write_text
from .data.isrl import label_files, read_corpus
from .data.predictions import RUN_FORMAT, write_predictions
from .data.progress import track
from .ensemble.model import Model
from .models import load


def predict(
    corpus: str | Path, out: str | Path, *, model: str | Path | Model = "default", always_link: bool = False
) -> None:
    """Write `out/<doc>.predicted.json` for each document."""
    documents = read_corpus(corpus)
    model = model if isinstance(model, Model) else load(model)
    for document in track(documents, "documents", len(label_files(corpus))):
        links = model.decide(document, always_link=always_link)
        fillers = {link.key: link.filler.tokens for link in links if link.filler}
        write_predictions(Path(out) / f"{document.id}.predicted.json", fillers)
    write_text(
        Path(out) / ".arglink" / "run.json", json.dumps({"format": RUN_FORMAT, "model": model.signature})
    )
