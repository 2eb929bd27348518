"""The English Web Treebank: syntax from Universal Dependencies, joined to PropBank's explicit roles."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..document import Document, Predicate
from ..files import read_text
from ..formats.conllu import head_of, read_conllu
from ..location import locate

UNLABELLED = "?"
"""The roleset that marks a sentence on whose length the two releases disagree: its roles are unknown."""


def read_ewt(data: Path, split: str) -> Iterator[Document]:
    """The documents of `train`, `dev` or `test`. Arguments are the numbered ones, by their head in UD."""
    syntax = locate(data, "ud-english-ewt") / "not-to-release"
    roles = locate(data, "propbank-ewt") / "data" / "google" / "ewt"
    for name in read_text(syntax / "file-lists" / f"files.{split}").split():
        genre, file = name.removesuffix(".conllu").split("/")
        skeleton = roles / genre / "00" / f"{file}.gold_skel"
        blocks = read_text(skeleton).strip().split("\n\n") if skeleton.exists() else []
        tables = [[line.split() for line in block.splitlines()] for block in blocks]
        by_sentence = {int(table[0][1]): table for table in tables}
        for document in read_conllu(syntax / "sources" / name):
            predicates: list[Predicate] = []
            for number, tokens in enumerate(document.sentences):
                table = by_sentence.get(number, [])
                if len(table) == len(tokens):
                    predicates += _predicates(document, tokens.start, table)
                else:
                    predicates.append(Predicate(tokens.start, UNLABELLED))
            yield replace(document, predicates=tuple(predicates))


def _predicates(document: Document, first: int, table: list[list[str]]) -> Iterator[Predicate]:
    rows = [index for index, row in enumerate(table) if row[7] != "-"]
    for column, index in enumerate(rows, 8):
        arguments, label, start = [], "", 0
        for token, row in enumerate(table, first):
            if row[column].startswith("("):
                label, start = row[column].strip("(*)"), token
            if row[column].endswith(")") and re.fullmatch(r"ARG\d(-DSP)?", label):
                arguments.append((label[:4].lower(), head_of(start, token + 1, document.parse)))
        yield Predicate(first + index, table[index][7], tuple(arguments))
