"""Counting where a corpus's labels and its text disagree."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..document import Role
from ..formats.isrl import ABSENT, label_files, read_answers, read_document, read_roles
from ..resemblance import resemblance


class Survey(NamedTuple):
    documents: int
    roles: int
    repeated_roles: int
    recoverable_roles: int
    predicates: int
    predicates_in_place: int
    mentions_outside_their_sentence: int
    sentences_without_text: int


def count_in_place(roles: Iterable[Role], sentences: Sequence[Sequence[str]]) -> tuple[int, int]:
    """How many predicates there are, and how many of them lie on a word that looks like their roleset."""
    predicates = {(role.predicate, role.roleset.rpartition(".")[0]) for role in roles}
    found = sum(
        any(resemblance(word, lemma) for word in sentences[span.sentence][span.start : span.end])
        for span, lemma in predicates
        if span.sentence < len(sentences)
    )
    return len(predicates), found


def survey(corpus: str | Path) -> Survey:
    """The counts for a corpus that has its labels and its text."""
    return Survey(*map(sum, zip(*map(_survey_document, label_files(corpus)))))


def _survey_document(labels: Path) -> Survey:
    document, answers = read_document(labels), read_answers(labels)
    sentences = [document.words[tokens.start : tokens.stop] for tokens in document.sentences]
    mentions = {mention for answer in answers.values() for mention in answer.mentions}
    return Survey(
        1,
        len(answers),
        len(read_roles(labels)) - len(answers),
        sum(answer.recoverable for answer in answers.values()),
        *count_in_place(answers, sentences),
        sum(span.sentence >= len(sentences) or span.end > len(sentences[span.sentence]) for span in mentions),
        sentences.count((ABSENT,)),
    )
