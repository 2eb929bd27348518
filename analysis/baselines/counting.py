"""Making the baselines' knowledge: `python -m arglink.analysis.baselines.counting WORDNET OUT`."""

import gzip
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from ...annotate.coreference.mentions import clause, noun_phrases
from ...data.corpora.ewt import UNLABELLED, read_ewt
from ...data.corpora.overlap import Benchmarks
from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.files import data_folder, read_lines, replacing
from ...data.formats.frames import Example, read_examples, roleset_key
from .knowledge import ANY, Knowledge, filler_words

RARE = 5
"""A roleset that the treebank has fewer times than this also learns from the examples in its frame file."""
WORDS = 200
"""The commonest words of a role's fillers are kept."""


def read_supersenses(wordnet: Path) -> dict[str, dict[str, str]]:
    """From `lexnames` and `index.sense` of a WordNet database folder."""
    found: dict[str, dict[str, str]] = {"NOUN": {}, "VERB": {}}
    try:
        names = dict(line.split()[:2] for line in read_lines(wordnet / "lexnames"))
        for line in read_lines(wordnet / "index.sense"):
            key, _, sense, _ = line.split()
            lemma, place = key.split("%")
            kind, file = place.split(":")[:2]
            if sense == "1" and kind in ("1", "2") and lemma.isalpha():
                found["NOUN" if kind == "1" else "VERB"][lemma] = names[file]
    except (ValueError, KeyError) as error:
        raise ArglinkError(f"{wordnet}: lexnames or index.sense is not in WordNet's format") from error
    found["NOUN"] |= dict.fromkeys(("person", "someone", "somebody"), "noun.person")  # filed under Tops
    return found


def count(
    documents: Iterable[Document], examples: Iterable[Example], supersenses: dict[str, dict[str, str]]
) -> Knowledge:
    """The documents have a parse and explicit roles. The examples have no parse, so they give no types."""
    typist = Knowledge(supersenses, {}, {}, {}, {})
    frequency: Counter[str] = Counter()
    patterns, types, words = (defaultdict[str, Counter[str]](Counter) for _ in range(3))
    for document in documents:
        frequency.update(word.lemma.lower() for word in document.parse)
        phrases = {mention.head: mention for mention in reversed(noun_phrases(document))}
        for _, roleset, arguments in document.predicates or ():
            for key in (roleset_key(roleset), ANY) if roleset != UNLABELLED else ():
                patterns[key][_pattern(role for role, _ in arguments)] += 1
                for role, head in arguments:
                    start, end, _ = phrases.get(head) or clause(document, head)
                    types[f"{key} {role}"][
                        f"{typist.supersense(document, head)} {document.parse[head].tag}"
                    ] += 1
                    words[f"{key} {role}"].update(filler_words(document.words[start:end]))
    common = {roleset for roleset, counts in patterns.items() if counts.total() >= RARE}
    for example in examples:
        if example.roleset not in common and example.arguments:
            patterns[example.roleset][_pattern(role for role, _ in example.arguments)] += 1
            for role, tokens in example.arguments:
                words[f"{example.roleset} {role}"].update(filler_words(example.words[n] for n in tokens))
    return Knowledge(
        supersenses,
        {lemma: times for lemma, times in frequency.items() if times > 1 and lemma.isalpha()},
        {key: dict(counts) for key, counts in patterns.items()},
        {key: dict(counts) for key, counts in types.items()},
        {key: dict(counts.most_common(WORDS)) for key, counts in words.items()},
    )


def write_knowledge(wordnet: Path, out: Path, data: Path) -> None:
    supersenses, benchmarks = read_supersenses(wordnet), Benchmarks.read(data)
    documents = benchmarks.exclude(read_ewt(data, "train"), lambda document: document.text, "ewt train")
    examples = benchmarks.exclude(read_examples(data), lambda found: " ".join(found.words), "propbank-frames")
    fields = {
        name: value for name, value in vars(count(documents, examples, supersenses)).items() if name[0] != "_"
    }
    with replacing(out) as scratch:
        scratch.write_bytes(
            gzip.compress(json.dumps(fields, sort_keys=True, separators=(",", ":")).encode(), mtime=0)
        )


def _pattern(roles: Iterable[str]) -> str:
    return " ".join(sorted(set(roles)))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        write_knowledge(Path(sys.argv[1]), Path(sys.argv[2]), data_folder())
    except ArglinkError as error:
        sys.exit(f"arglink: {error}")
