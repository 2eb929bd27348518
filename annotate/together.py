"""Annotating several documents at a time."""

from collections.abc import Sequence

from torch import Tensor

from ..data.document import Document
from ..data.limits import check_document
from .annotator import Annotator


class GroupAnnotator(Annotator):
    def annotate_each(self, documents: Sequence[Document]) -> list[tuple[Document, Tensor]]:
        """What `annotate` gives for each. Short documents share the encoder's passes and the parser's batches."""
        for document in documents:
            check_document(document, document.id)
        found = self.encoder.vectors_of([document.words for document in documents])
        parsed = self.pipeline.parse_each(documents, found)
        return [(self._after_syntax(document, vectors), vectors) for document, vectors in zip(parsed, found)]
