"""The words that the model reads, and their offsets in the text as the user has it."""

import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arglink import Document
from arglink.data.formats.item import Item, Text
from arglink.data.inputs.documents import read_documents, to_document
from arglink.data.inputs.language import looks_english
from arglink.data.inputs.markdown import markdown_edits
from arglink.data.inputs.normalising import normalise, normalise_words
from arglink.data.inputs.options import InputOptions
from arglink.data.inputs.tokenising import tokenise

CLEAN = "Nora finished the well-known offer in Lisbon. She didn't sign at the café."
seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def read(path, text, **options):
    path.write_bytes(text.encode())
    (document,) = read_documents(path, tokenise, InputOptions(**options))
    return document


def written(document):
    return [document.text[start:end] for start, end in document.offsets]


@pytest.mark.parametrize(
    "text, word, as_written",
    [
        (CLEAN.replace("fi", "ﬁ").replace("ff", "ﬀ"), "offer", "oﬀer"),
        (CLEAN.replace("finished", "fin\xadish\xad\ned"), "finished", "fin\xadish\xad\ned"),
        (CLEAN.replace("Lisbon", "Lis-\r\n  bon").replace("well-", "well-\n"), "Lisbon", "Lis-\r\n  bon"),
        (CLEAN.replace("sign", "\u200eｓｉｇｎ").replace("-", "\u2011"), "sign", "ｓｉｇｎ"),
        (unicodedata.normalize("NFD", CLEAN), "café", "cafe\u0301"),
        (CLEAN.upper().replace("CAFÉ", "café"), "Lisbon", "LISBON"),
        (CLEAN.replace("é", "&eacute;").replace(" in ", "&nbsp;in<br />"), "café", "caf&eacute;"),
        (f"<p>{CLEAN.replace('offer', '<a href=x>offer</a>')}</p><!-- Sold. -->", "offer", "offer"),
        (CLEAN.replace("offer", "\x1b[1;32moffer\x1b[0m"), "offer", "offer"),
    ],
    ids=[
        "ligatures",
        "soft hyphens",
        "line ends",
        "wide",
        "decomposed",
        "capitals",
        "entities",
        "tags",
        "colours",
    ],
)
def test_a_text_gives_the_clean_words_at_its_own_offsets(text, word, as_written):
    document = tokenise(text)
    assert (document.text, document.words) == (text, tokenise(CLEAN).words)
    assert written(document)[document.words.index(word)] == as_written


@pytest.mark.parametrize(
    "text",
    [
        "Add ½ cup… of Acme™ flour at 20 µm², if a <b and c> d &c; R&D.",
        "THE END. She joined NASA and the BBC, and said DO NOT GO there.",
        "They studied pre-\nand post-war songs 👩‍🔬.",
        "The boys' boat was a 'good' one in the '90s, with rock 'n' roll.",
        "\"She said 'Go home,' and left,\" he told us.",
    ],
)
def test_clean_text_is_read_as_it_is(text):
    document = tokenise(text)
    assert list(document.words) == written(document) and normalise(text).text == text


@pytest.mark.parametrize(
    "double",
    [
        '"Can you help?" Paulo asked. "I can\'t," she said.',
        'She said, "The boys\' boat is gone." They left.',
        '"I will go there now", she said.',
        '"It began.\n\n"It ended," he said.',
    ],
)
def test_speech_in_straight_single_marks_is_read_as_in_double(double):
    assert tokenise(double.replace('"', "'")).words == tokenise(double).words


def test_marks_within_such_speech_do_not_end_it():
    assert (
        tokenise("'He said \"no\" to me,' she said.").words
        == tokenise("\"He said 'no' to me,\" she said.").words
    )


@pytest.mark.parametrize(
    "given, expected",
    [
        ("' Can you help ? ' Paulo asked .", '" Can you help ? " Paulo asked .'),
        ("The oﬃce \xad closed", "The office \xad closed"),
        ("I DO N'T KNOW WHY PAULO 'S HERE", "I do n't know why Paulo 's here"),
    ],
)
def test_given_tokens_are_normalised_one_for_one(given, expected):
    document = normalise_words(Document.from_sentences("", [given.split()]))
    assert (list(document.words), written(document)) == (expected.split(), given.split())


def test_a_long_run_without_spaces_is_one_token():
    assert [len(word) for word in tokenise(f"Ann wrote {'a/b' * 40_000} today").words] == [3, 5, 120_000, 5]


MARKDOWN = """\
---
title: Sold
---
# The *sale*
Nora sold [her boat](boat.md "sold."). She **left**\\! ![She sailed](a.png)
- One `paid`
- Two &amp; [three][ref]

> He wrote to
> <https://example.org>.

```
print(arrived)
```

| sold | bought |
|---|---|

[ref]: https://example.org/returned
"""


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_markdown_gives_its_prose_and_its_blocks(tmp_path, caplog, end):
    document = read(tmp_path / "a.md", MARKDOWN.replace("\n", end))
    prose = "The sale\n\nNora sold her boat. She left!\n\nOne paid\n\nTwo & three\n\nHe wrote to https://example.org."
    assert (document.words, document.paragraph_starts) == (
        tokenise(prose).words,
        tokenise(prose).paragraph_starts,
    )
    assert written(document) == [word.replace("&", "&amp;") for word in document.words]
    assert document.text[document.offsets[6][0] :].startswith(". She")
    assert "has code blocks or tables, which are not read" in caplog.text


def test_markdown_can_be_read_as_plain_text(tmp_path):
    assert "title" in read(tmp_path / "a.md", MARKDOWN, input_format="text").words


PIECES = [
    *"*_`[]()<>!\\|#-'\". \t\n\r",
    "\n\n",
    "    ",
    "a",
    "ON ",
    "ﬁ",
    "\xad",
    "e\u0301",
    "&amp;",
    "<b>",
    "](x)",
    "1. ",
]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_words_in_order_within_it(text):
    document = to_document(Item("a", "a", Text(text, markup=markdown_edits(text)[0])), tokenise)
    assert document.text == text and sorted(document.offsets) == list(document.offsets)
    assert all(
        word and spelled.strip() for word, spelled in zip(document.words, written(document), strict=True)
    )


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.txt", "ANN: I sent it at 9:30.\nShe said this: wait.\nDr. Bob Lee: Thanks."),
        ("a.txt", "[00:01] ANN (smiling): I sent it at 9:30. She said this: wait.\r\n*Dr. Bob Lee:\tThanks."),
        ("a.md", "**ANN:** I sent it at 9:30. She said this: wait.\n**Dr. Bob Lee**: Thanks."),
    ],
)
def test_a_transcripts_names_are_its_speakers_on_request(tmp_path, name, text):
    document = read(tmp_path / name, text, transcript=True)
    assert " ".join(written(document)) == "I sent it at 9:30 . She said this : wait . Thanks ."
    assert document.speakers == ("ANN",) * 12 + ("Dr. Bob Lee",) * 2
    assert read(tmp_path / name, text).speakers is None


def test_a_transcript_without_names_is_noted(tmp_path, caplog):
    read(tmp_path / "a.txt", CLEAN, transcript=True)
    assert "has no line that starts with NAME:" in caplog.text


FOREIGN = [
    "Nora verkaufte ihr altes Boot, aber der Nachbar wollte nicht zahlen.",
    "Nora a vendu son vieux bateau, mais le voisin refusait de payer.",
    "Нора продала старую лодку, но сосед не захотел платить.",
]


def test_texts_in_other_languages_are_counted_in_one_warning(tmp_path, caplog):
    english = [CLEAN, CLEAN.upper(), "Hola!", "Phosphorylation of the kinase slows apoptosis in these cells."]
    assert all(map(looks_english, english))
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in english + FOREIGN))
    assert len(list(read_documents(tmp_path, tokenise))) == 7
    (warning,) = caplog.messages
    assert "line 5: does not look like English" in warning and "2 more" in warning
