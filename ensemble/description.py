"""The columns of a score table that describe its roles and candidates."""

from collections.abc import Sequence
from functools import cache, partial

import pandas as pd

from ..annotate.syntax.tree import child, feature
from ..data.document import Document, Role
from ..submodels.discourse import Discourse
from ..submodels.features.syntax import syntactic_context
from ..submodels.gap import Gap
from .constructions import role_class
from .table import CANDIDATE_COLUMNS, DETAIL_COLUMNS, ROLE_COLUMNS

DEFINITE = {"the", "this", "that", "these", "those", "both", "possessor"}


def describe(discourse: Discourse, gaps: Sequence[Gap], extra: pd.DataFrame | None = None) -> pd.DataFrame:
    """The table's rows, without scores. `extra` has further columns, with a row for each gap."""
    document = discourse.document
    numbers = {
        found: n for n, found in enumerate(dict.fromkeys(c for gap in gaps for c in gap.candidates), 1)
    }
    fillers: list[tuple[object, ...]] = [(-1, -1, "", "", -1, -1, -1, -1, -1)]
    for entity, mention in numbers:
        span, named = (document.span(*found[:2]) for found in (mention, discourse.referent(entity, mention)))
        texts = (document.text[slice(*document.characters(place))] for place in (span, named))
        fillers.append((0, entity, *texts, *span, *document.characters(span)))
    rows = [[numbers[found] for found in gap.candidates] or [0] for gap in gaps]
    left = pd.concat([describe_roles(discourse, [gap[:2] for gap in gaps]), extra], axis=1)
    right = pd.DataFrame(fillers, columns=list(CANDIDATE_COLUMNS)).astype(CANDIDATE_COLUMNS)
    left = left.loc[left.index.repeat([len(row) for row in rows])].reset_index(drop=True)
    right = right.iloc[[number for row in rows for number in row]].reset_index(drop=True)
    right["candidate"] += left.groupby("gap").cumcount().astype("int32")
    return pd.concat([left[list(ROLE_COLUMNS)], right, left.drop(columns=list(ROLE_COLUMNS))], axis=1)


def describe_roles(discourse: Discourse, roles: Sequence[tuple[Role, int]]) -> pd.DataFrame:
    """`ROLE_COLUMNS` and `DETAIL_COLUMNS`, with a row for each pair of a role and its predicate's token."""
    document, lexicon = discourse.document, discourse.lexicon
    stated = {found.token: " ".join(sorted(dict(found.arguments))) for found in document.predicates or ()}
    syntax, rows = cache(partial(predicate_syntax, document)), []
    for number, (role, token) in enumerate(roles):
        start, end = document.offsets[token]
        sentence = document.sentences[document.sentence_of(token)]
        context, why_context = syntactic_context(document, token)
        kind, why_kind = role_class(role.roleset, role.name, lexicon)
        frame, _, element = next(iter(lexicon.slot(role.roleset, role.name).framenet), "").rpartition(".")
        rows.append(
            {
                **dict(zip(("sentence", "start", "end"), role.predicate)),
                "corpus": document.corpus, "document": document.id, "gap": number,
                "predicate": document.text[start:end], "predicate_from": start, "predicate_to": end,
                "tag": document.parse[token].tag, "roleset": role.roleset, "role": role.name,
                "role_name": lexicon.name(role.roleset, role.name), "context": context, "role_class": kind,
                "construction": f"{context} {kind}", "construction_reason": f"{why_context}; {why_kind}",
                "sentence_from": document.offsets[sentence[0]][0], "sentence_to": document.offsets[sentence[-1]][1],
                "frame": frame, "element": element.replace("_", " "), "stated": stated.get(token, ""),
                **syntax(token),
            }
        )  # fmt: skip
    types = ROLE_COLUMNS | DETAIL_COLUMNS
    return pd.DataFrame(rows, columns=list(types)).astype(types)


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
