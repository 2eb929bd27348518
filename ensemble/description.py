"""The columns of a score table that describe its roles and candidates."""

from collections.abc import Mapping, Sequence
from functools import cache, partial

import numpy as np
import pandas as pd

from ..annotate.syntax.tree import child, feature
from ..data.document import Document, Role
from ..data.lexicon import Lexicon
from ..submodels.discourse import Discourse
from ..submodels.features.syntax import syntactic_context
from ..submodels.gap import Gap
from .constructions import role_class
from .table import CANDIDATE_COLUMNS, DETAIL_COLUMNS, ROLE_COLUMNS

DEFINITE = {"the", "this", "that", "these", "those", "both", "possessor"}


def describe(discourse: Discourse, gaps: Sequence[Gap], extra: pd.DataFrame | None = None) -> pd.DataFrame:
    """The table's rows, without scores. `extra` has further columns, with a row for each gap."""
    return describe_each([(discourse, gaps)], extra)


def describe_each(
    asked: Sequence[tuple[Discourse, Sequence[Gap]]], extra: pd.DataFrame | None = None
) -> pd.DataFrame:
    """`describe` for several documents, in one table. `gap` counts through them all."""
    fillers: list[tuple[object, ...]] = [(-1, -1, "", "", -1, -1, -1, -1, -1)]
    roles: list[dict[str, object]] = []
    rows: list[list[int]] = []
    for discourse, gaps in asked:
        document, distinct = discourse.document, dict.fromkeys(c for gap in gaps for c in gap.candidates)
        numbers = {found: number for number, found in enumerate(distinct, len(fillers))}
        for entity, mention in numbers:
            span, named = (document.span(*m[:2]) for m in (mention, discourse.referent(entity, mention)))
            texts = (document.text[slice(*document.characters(place))] for place in (span, named))
            fillers.append((0, entity, *texts, *span, *document.characters(span)))
        rows += [[numbers[found] for found in gap.candidates] or [0] for gap in gaps]
        roles += _role_rows(discourse, [gap[:2] for gap in gaps], len(roles))
    left = pd.concat([_roles_frame(roles), extra], axis=1)
    left = left.loc[left.index.repeat([len(row) for row in rows])].reset_index(drop=True)
    right = _frame(list(zip(*fillers)), CANDIDATE_COLUMNS)
    right = right.iloc[[number for row in rows for number in row]].reset_index(drop=True)
    right["candidate"] += np.array([place for row in rows for place in range(len(row))], "int32")
    return pd.concat([left[list(ROLE_COLUMNS)], right, left.drop(columns=list(ROLE_COLUMNS))], axis=1)


def describe_roles(discourse: Discourse, roles: Sequence[tuple[Role, int]]) -> pd.DataFrame:
    """`ROLE_COLUMNS` and `DETAIL_COLUMNS`, with a row for each pair of a role and its predicate's token."""
    return _roles_frame(_role_rows(discourse, roles, 0))


def framenet_name(lexicon: Lexicon, role: Role) -> tuple[str, str]:
    """The first frame and element that PropBank links a role to. Both are empty if there is none."""
    frame, _, element = next(iter(lexicon.slot(role.roleset, role.name).framenet), "").rpartition(".")
    return frame, element.replace("_", " ")


def _roles_frame(rows: Sequence[Mapping[str, object]]) -> pd.DataFrame:
    types = ROLE_COLUMNS | DETAIL_COLUMNS
    return _frame([[row[name] for row in rows] for name in types], types)


def _frame(columns: Sequence[Sequence[object]], types: Mapping[str, str]) -> pd.DataFrame:
    """Made column by column, which for a short document is several times quicker than `astype`."""
    made = {
        name: pd.Series(list(values), dtype="str") if kind == "str" else np.array(values, kind)
        for (name, kind), values in zip(types.items(), columns)
    }
    return pd.DataFrame(made, copy=False)


def _role_rows(
    discourse: Discourse, roles: Sequence[tuple[Role, int]], first: int
) -> list[dict[str, object]]:
    document, lexicon = discourse.document, discourse.lexicon
    stated = {found.token: " ".join(sorted(dict(found.arguments))) for found in document.predicates or ()}
    syntax, rows = cache(partial(predicate_syntax, document)), []
    for number, (role, token) in enumerate(roles, first):
        start, end = document.offsets[token]
        sentence = document.sentences[document.sentence_of(token)]
        context, why_context = syntactic_context(document, token)
        kind, why_kind = role_class(role.roleset, role.name, lexicon)
        frame, element = framenet_name(lexicon, role)
        rows.append(
            {
                **dict(zip(("sentence", "start", "end"), role.predicate)),
                "corpus": document.corpus, "document": document.id, "gap": number,
                "predicate": document.text[start:end], "predicate_from": start, "predicate_to": end,
                "tag": document.parse[token].tag, "roleset": role.roleset, "role": role.name,
                "role_name": lexicon.name(role.roleset, role.name), "context": context, "role_class": kind,
                "construction": f"{context} {kind}", "construction_reason": f"{why_context}; {why_kind}",
                "sentence_from": document.offsets[sentence[0]][0], "sentence_to": document.offsets[sentence[-1]][1],
                "frame": frame, "element": element, "stated": stated.get(token, ""),
                **syntax(token),
            }
        )  # fmt: skip
    return rows


def predicate_syntax(document: Document, token: int) -> dict[str, str]:
    """What a taxonomy can tell constructions by. A verb's mood, tense and form are its finite auxiliary's."""
    word, below = document.parse[token], document.children[token]
    auxiliaries = [other for other in below if document.parse[other].tag == "AUX"]
    finite = next((other for other in auxiliaries if feature(document, other, "VerbForm") == "Fin"), token)
    context, determiner = syntactic_context(document, token)[0], _determiner(document, token)
    definiteness = "Def" if determiner in DEFINITE or word.tag == "PROPN" else "Ind" if determiner else "Bare"
    return {
        "lemma": word.lemma.lower(),
        "relation": word.relation,
        "mood": feature(document, finite, "Mood"),
        "tense": feature(document, finite, "Tense"),
        "verb_form": feature(document, finite, "VerbForm"),
        "voice": {"passive": "Pass", "nominal": "", "adjectival": ""}.get(context, "Act"),
        "number": feature(document, token, "Number") if context == "nominal" else "",
        "determiner": determiner,
        "definiteness": definiteness if context == "nominal" else "",
        "dependents": " ".join(sorted({document.parse[other].relation for other in below} - {"punct"})),
    }


def _determiner(document: Document, token: int) -> str:
    """Of *all the sales*, it is *the*."""
    if child(document, token, "nmod:poss") is not None:
        return "possessor"
    found = [other for other in document.children[token] if document.parse[other].relation == "det"]
    return document.parse[found[-1]].lemma.lower() if found else ""
