"""Lemmas, from a table of word endings learned for each tag."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable

LONGEST_ENDING = 6
Rules = dict[str, dict[str, str]]
"""For each tag and ending, an edit: one digit for the letters to cut, then the letters to add."""


def learn_lemmas(examples: Iterable[tuple[str, str, str]]) -> Rules:
    """Rules from (word, tag, lemma). An ending is kept only where it overrules a shorter one."""
    votes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (word, tag, lemma), count in Counter((w.lower(), t, m.lower()) for w, t, m in examples).items():
        shared = len(os.path.commonprefix([word, lemma]))
        cut = len(word) - shared
        if cut < 10 and lemma != "_":
            for ending in _endings(word):
                if len(ending) >= cut:
                    votes[tag, ending][f"{cut}{lemma[shared:]}"] += count if ending[:1] == "^" else 1
    rules: Rules = defaultdict(dict)
    for tag, ending in sorted(votes, key=lambda key: (len(key[1]), key)):
        edit = votes[tag, ending].most_common(1)[0][0]
        shorter = (ending[start:] for start in range(1, len(ending) + 1))
        if edit != next((rules[tag][tail] for tail in shorter if tail in rules[tag]), "0"):
            rules[tag][ending] = edit
    return {tag: edits for tag, edits in rules.items() if edits}


def lemmatise(word: str, tag: str, rules: Rules) -> str:
    """The lemma, in lower case unless the word is a name."""
    edits, lower = rules.get(tag, {}), word.lower()
    edit = next((edits[ending] for ending in _endings(lower) if ending in edits), "0")
    kept = word if tag.startswith("PROPN") else lower
    return kept[: len(kept) - int(edit[0])] + edit[1:] or lower


def _endings(word: str) -> list[str]:
    return [f"^{word}", *(word[start:] for start in range(max(len(word) - LONGEST_ENDING, 0), len(word) + 1))]
