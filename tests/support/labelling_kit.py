"""A text with its annotation written by hand, in place of a model's."""

from dataclasses import replace
from types import SimpleNamespace

from stand_in import StandIn

from arglink.data.document import Document, Mention, Role, Span

TEXT = "Ann left for Lisbon .\nShe arrived , and she paid .\nThe city slept after the sale ."
ARRIVED, PAID, SALE = Span(1, 1, 2), Span(1, 5, 6), Span(2, 5, 6)
START, END = Role(ARRIVED, "arrive.01", "arg3"), Role(ARRIVED, "arrive.01", "arg4")
MONEY, PAYEE = Role(PAID, "pay.01", "arg1"), Role(PAID, "pay.01", "arg2")
ANN, LISBON, SHE, SHE_AGAIN, CITY = Span(0, 0, 1), Span(0, 3, 4), Span(1, 0, 1), Span(1, 4, 5), Span(2, 0, 2)
FOUND = ((Mention(0, 1, 0), Mention(5, 6, 5), Mention(9, 10, 9)), (Mention(3, 4, 3), Mention(12, 14, 13)))
ANSWERS = "1.4 L 0 Lisbon\n1 3U\n2 1E 2u\n"


def trip(**layers):
    sentences = [line.split() for line in TEXT.split("\n")]
    return Document.from_sentences("trip", sentences, **{"roles": (START, END, MONEY, PAYEE)} | layers)


class Annotating(StandIn):
    """Gives `TEXT` the sentences, roles and entities above."""

    def __init__(self):
        super().__init__()
        self.scorer, self.annotated = self, 0

    def discourse(self, document, *, cache=False):
        assert document.entities is None
        self.annotated += 1
        if document.sentence_starts is None:
            document = document.split(trip().sentence_starts)
        roles = trip().roles if document.roles is None else document.roles
        return SimpleNamespace(document=replace(document, entities=FOUND), roles=roles)
