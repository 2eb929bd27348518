import json
import random
from dataclasses import replace

from arglink import Document, read_corpus
from arglink.data.passages import UNKNOWN, index_texts, recognise
from arglink.submodels.known_texts import FILE, labelled_sources


def text(seed, length=400):
    pick = random.Random(seed).choices
    return ["".join(pick("abcdefgh", k=5)) for _ in range(length)]


def test_a_text_is_known_inside_another_whatever_its_case_and_punctuation():
    index = index_texts([(text(1), 7), (text(2), 9)])
    numbers = recognise([*(word.upper() for word in text(1)), "--", "!", *text(2)], index)
    assert set(numbers[:350]) == {7} and set(numbers[450:]) == {9}
    assert set(recognise(text(3), index)) == {UNKNOWN}


def test_a_name_alone_tells_only_the_corpora_that_were_learned_without_text():
    document = Document.from_sentences("wsj_0201", [text(1)])
    assert set(labelled_sources(document)) == set(labelled_sources(replace(document, id="tiger-1"))) == {""}
    assert set(labelled_sources(replace(document, corpus="nombank", roles=()))) == {"wsj_0201"}


def test_the_uncut_story_is_known_piece_by_piece(data):
    pieces = list(read_corpus(data / "isrl/data/train/semeval"))
    assert {d.id: sorted(index_texts([(d.words, 0)])) for d in pieces} == json.loads(FILE.read_text())[
        "marks"
    ]
    (whole,) = read_corpus(data / "isrl/data/train/semeval-longdocs")
    expected = [piece.id for piece in pieces for _ in piece.words]
    found = labelled_sources(whole)
    assert len(found) == len(expected) and sum(map(str.__eq__, found, expected)) > 0.98 * len(found)
    assert all(set(labelled_sources(d)) == {""} for d in read_corpus(data / "isrl/data/test/semeval"))
