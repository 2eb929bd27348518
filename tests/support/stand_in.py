"""A model with no weights. Run as a script, this is the command line with that model."""

import os
import re
import signal
from dataclasses import replace
from pathlib import Path

import pandas as pd

from arglink import ArglinkError, Document, models
from arglink.batch import remote
from arglink.ensemble.findings import COLUMNS, Findings
from arglink.ensemble.links import Link, Phrase, Ranked


class StandIn:
    """Each word in -ed lacks arg0 and arg1; arg1 is the capitalised word before it.

    It notes its work in the file STAND_IN_LOG. The word CRASH makes it fail, KILL ends its process once, and
    POISON each time.
    """

    gains_from_groups, precision = False, "auto"

    def __init__(self, name="default", device="cpu"):
        self.signature, self.decided = f"stand-in:{name}", []
        note("load")

    def check_corpus(self, corpus):
        if corpus != "toy":
            raise ArglinkError(f"not trained on {corpus}")

    def read(self, text, *, id="text", corpus=""):
        found = list(re.finditer(r"[^\s.,]+|[.,]", text))
        return Document(id, text, tuple(m[0] for m in found), tuple(m.span() for m in found), corpus=corpus)

    def decide(self, document, *, always_link=False, threshold=None):
        words = document.words
        if "CRASH" in words:
            raise MemoryError("out of memory")
        if "POISON" in words or ("KILL" in words and "killed" not in notes()):
            note("killed")
            os.kill(os.getpid(), signal.SIGKILL)
        note(f"decide:{document.id}")
        self.decided.append(document)
        document = in_sentences(document)
        if document.roles is None:
            wanted = [(n, "", "") for n, word in enumerate(words) if word.endswith("ed")]
        else:
            wanted = [(document.sentences[p.sentence][p.start], *rest) for p, *rest in document.roles]
        return [
            self._link(document, token, roleset or f"{words[token].lower()}.01", role, always_link, threshold)
            for token, roleset, name in wanted
            for role in ([name] if name else ["arg0", "arg1"])
        ]

    def decide_each(self, documents, settings):
        options = {"always_link": settings.always_link, "threshold": settings.threshold}
        return [list(filter(settings.keeps, self.decide(document, **options))) for document in documents]

    def examine_each(self, documents, settings):
        return [
            self.examine(one, always_link=settings.always_link, threshold=settings.threshold)
            for one in documents
        ]

    def examine(self, document, **options):
        links, split = self.decide(document, **options), in_sentences(document)
        sentences = tuple((split.offsets[s[0]][0], split.offsets[s[-1]][1]) for s in split.sentences)
        places = [sentences[link.predicate.tokens.sentence] for link in links]
        links = [
            replace(link, sentence=document.text[start:end], sentence_start=start, meta=document.meta)
            for link, (start, end) in zip(links, places)
        ]
        return Findings(document, sentences, links, pd.DataFrame(columns=list(COLUMNS)))

    def _link(self, document, token, roleset, role, always_link, threshold):
        def phrase(n):
            start, end = document.offsets[n]
            return document.text[start:end], start, end, document.span(n, n + 1)

        names = [n for n in range(token) if not document.words[n].islower() and len(document.words[n]) > 2]
        share = 0.5 if role == "arg1" else 0.125
        ranked = tuple(Ranked(*phrase(n), share / 2**rank) for rank, n in enumerate(names[:-4:-1]))
        linked = bool(names) and (always_link or share >= (0.25 if threshold is None else threshold))
        return Link(
            document=document.id,
            predicate=Phrase(*phrase(token)),
            roleset=roleset,
            role=role,
            role_name="agent" if role == "arg0" else "theme",
            construction="finite patient",
            probability=share,
            filler=Phrase(*phrase(names[-1])) if linked else None,
            candidates=ranked,
            reason=None if linked else "no candidate is likely enough",
        )


def in_sentences(document):
    words = document.words
    starts = [n for n in range(len(words)) if n == 0 or words[n - 1] == "."]
    return document.split(starts) if document.sentence_starts is None else document


def note(event):
    if "STAND_IN_LOG" in os.environ:
        with open(os.environ["STAND_IN_LOG"], "a") as file:
            file.write(f"{event} {os.getpid()}\n")


def notes():
    path = Path(os.environ["STAND_IN_LOG"])
    return [line.split()[0] for line in path.read_text().splitlines()] if path.exists() else []


def work_elsewhere(*given):
    """Called by a local worker in place of the real function."""
    models.load = StandIn
    return remote.work_elsewhere(*given)


def dask_setup(worker):
    """Called by a Dask worker that preloads this file."""
    models.load = StandIn


if __name__ == "__main__":
    from arglink.cli.main import main

    models.load = StandIn
    main()
