"""Splitting a sentence as the AMR releases do. They differ, so some choices are options."""

import re
from functools import cache
from typing import NamedTuple

_QUOTES = {**dict.fromkeys(map(ord, "‘’\x91\x92"), "'"), **dict.fromkeys(map(ord, "“”\x93\x94"), '"')}
_TITLES = "Co Corp Dr Gov Inc Jr Ltd Mr Mrs Ms Sen Sr St etc vs"
_CLITICS = ("n't", "'(?:d|ll|m|re|s|ve)")


class TokenOptions(NamedTuple):
    split_hyphens: bool = True
    join_marks: bool = True
    """Whether `?!`, `**` and `:-)` are one token each."""
    join_dots: bool = True
    split_cannot: bool = True


def tokenise(sentence: str, options: TokenOptions | None = None) -> list[str]:
    options = options or TokenOptions()
    sentence = sentence.translate(_QUOTES).replace("``", ' " ').replace("''", ' " ')
    for clitic in _CLITICS:
        sentence = re.sub(rf"(?<=\w)(?={clitic}\b)", " ", sentence, flags=re.I)
    if options.split_cannot:
        sentence = re.sub(r"(?<=\bcan)(?=not\b)", " ", sentence, flags=re.I)
    return _token(options).findall(sentence)


@cache
def _token(options: TokenOptions) -> re.Pattern[str]:
    inside_a_word = "'&." if options.split_hyphens else "'&.-"
    kinds = {
        r"(?:https?://|www\.)\S+": True,
        r"(?:[A-Za-z]\.){2,}": True,
        rf"(?:\b[A-HJ-Z]|{'|'.join(_TITLES.split())})\.": True,
        rf"(?i:{'|'.join(_CLITICS)})\b": True,
        r"\d+(?:[.,:]\d+)+": True,
        rf"\w+(?:[{inside_a_word}]\w+)*": True,
        r"-{2,}": True,
        r"\.{2,}": options.join_dots,
        r"[!?]+|\*+|[:;]-?[()DP/]": options.join_marks,
        r"\S": True,
    }
    return re.compile("|".join(pattern for pattern, wanted in kinds.items() if wanted))
