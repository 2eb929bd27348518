"""The prose of a Markdown file. Its markup, front matter, images, code blocks and tables are not read."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from ..formats.item import Edit

FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*(?:\r\n?|\n)(?=[\w\"#-]).*?[\r\n](\1|\.\.\.)[ \t]*(?=[\r\n]|\Z)", re.DOTALL
)
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
NOT_PROSE = ("fence", "code_block", "table_open")
Rule = Callable[[StateInline, bool], bool]


def markdown_edits(text: str) -> tuple[tuple[Edit, ...], int]:
    """The edits that leave only the prose, and how many code blocks and tables they take out."""
    first = front.end() if (front := FRONT_MATTER.match(text)) else 0
    starts = list(accumulate(map(len, LINE.findall(text, first)), initial=first))
    tokens = _parser().parse(text[first:])
    edits, done = [], 0
    for before, token in zip([None, *tokens], tokens):
        in_table = before is not None and before.type in ("td_open", "th_open")
        if token.type in ("inline", "html_block") and token.map and not in_table:
            between = "\n\n"
            for start, end in _prose(token, text, starts[token.map[0]]):
                if between or start > done:
                    edits.append((done, start, between or "\n" * bool({"\r", "\n"} & set(text[done:start]))))
                done, between = end, ""
    edits.append((done, len(text), ""))
    return _needed(edits, text), sum(token.type in NOT_PROSE for token in tokens)


def _needed(edits: list[Edit], text: str) -> tuple[Edit, ...]:
    """All but those that would only change white space, so that a file with no markup is plain text."""
    return tuple(
        (start, end, new)
        for start, end, new in edits
        if text[start:end].strip() or (start > 0 and text.count("\n", start, end) < len(new))
    )


@cache
def _parser() -> MarkdownIt:
    """Its inline tokens have no positions. Those that hide a text, such as a link's address, are given their end."""

    def with_end(rule: Rule) -> Rule:
        def noting(state: StateInline, silent: bool) -> bool:
            if (matched := rule(state, silent)) and not silent:
                state.tokens[-1].meta["end"] = state.pos
            return matched

        return noting

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    for name in ("link", "image", "autolink"):
        parser.inline.ruler.at(name, with_end(getattr(rules_inline, name)))
    return parser.disable(["text_join", "entity"])


def _prose(block: Token, text: str, position: int) -> Iterator[tuple[int, int]]:
    """Where a block's prose lies in the file. Its content lacks the indents and marks that start its lines."""
    kept = iter(_kept(block))
    start, end = next(kept, (0, 0))
    for line in re.finditer(r"\S(?:[^\n]*\S)?", block.content):
        position = text.index(line[0], position)
        while start < min(end, line.end()):
            if end > line.start():
                shift = position - line.start()
                yield shift + max(start, line.start()), shift + min(end, line.end())
            if end > line.end():
                break
            start, end = next(kept, (0, 0))
        position += len(line[0])


def _kept(block: Token) -> Iterator[tuple[int, int]]:
    """The prose within a block's content. HTML stays, since it is dealt with in any text."""
    if block.children is None:
        yield 0, len(block.content)
    source, position, address = block.content.replace("\n", " "), 0, False
    for token in block.children or ():
        if (
            token.type in ("text", "text_special", "code_inline", "html_inline")
            and token.content
            and not address
        ):
            position += token.info == "escape" and token.content != token.markup
            start = source.index(token.content.replace("\n", " "), position)
            position = start + len(token.content)
            yield start, position
        address = token.type == "link_open" and token.markup == "autolink"
        if token.type == "link_close" and token.markup == "autolink":
            yield source.index("<", position) + 1, token.meta["end"] - 1
        position = token.meta.get("end", position)
