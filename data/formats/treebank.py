"""The words of Penn Treebank `.mrg` files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from ..errors import ArglinkError
from ..files import MAX_DEPTH, read_lines

_ONTONOTES = "OntoNotes' copy of the Wall Street Journal, which is tokenised differently; use Treebank-3"


def read_treebank(folder: Path, names: Iterable[str]) -> dict[str, list[str]]:
    """The sentences of the named files that lie anywhere under a folder, by ids like `wsj_2302.0`."""
    if not folder.is_dir():
        raise ArglinkError(f"{folder}: is not a folder; give Treebank-3's parsed/mrg/wsj")
    files = defaultdict(list)
    for path in sorted(folder.rglob("*.[mM][rR][gG]")):
        files[path.stem.lower()].append(path)
    if not files and any(folder.rglob("wsj_*.parse")):
        raise ArglinkError(f"{folder}: has .parse files, so it is {_ONTONOTES}")
    if not files:
        raise ArglinkError(f"{folder}: holds no .mrg files; give Treebank-3's parsed/mrg/wsj")
    sentences = {}
    for name in sorted(files.keys() & set(names)):
        path, *others = files[name]
        if others:
            raise ArglinkError(
                f"{path} and {others[0]} are the same document; give a folder with one of them"
            )
        for number, leaves in enumerate(read_trees(path)):
            if any(tag == "HYPH" for tag, _ in leaves):
                raise ArglinkError(f"{path}: splits words at hyphens (tag HYPH), so it is {_ONTONOTES}")
            sentences[f"{name}.{number}"] = [word for tag, word in leaves if tag != "-NONE-"]
    return sentences


def read_trees(path: Path) -> list[list[tuple[str, str]]]:
    """The tag and word of each leaf of each tree."""
    trees: list[list[tuple[str, str]]] = []
    symbols: list[str] = []
    depth = opened = 0
    closed = True
    for number, line in enumerate(read_lines(path), 1):
        for token in re.findall(r"[()]|[^\s()]+", line):
            if token == "(":
                if len(symbols) > 1:
                    raise ArglinkError(f"{path}: line {number}: `({' '.join(symbols)}` is not closed")
                if depth == 0:
                    trees.append([])
                    opened = number
                depth, symbols, closed = depth + 1, [], False
                if depth > MAX_DEPTH:
                    raise ArglinkError(
                        f"{path}: line {number}: brackets nest deeper than {MAX_DEPTH}, the limit"
                    )
            elif token != ")" and not closed and len(symbols) < 2:
                symbols.append(token)
            elif token == ")" and depth > 0 and (closed or len(symbols) == 2):
                trees[-1] += [] if closed else [(symbols[0], symbols[1])]
                depth, symbols, closed = depth - 1, [], True
            else:
                raise ArglinkError(
                    f"{path}: line {number}: did not expect {token!r:.40}; a leaf is `(TAG word)`"
                )
    if depth:
        raise ArglinkError(f"{path}: the tree that opens on line {opened} is not closed")
    return trees
