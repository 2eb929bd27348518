"""Learning how each role is marked, from explicit roles."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ...annotate.syntax.tree import base_relation, marker
from ...annotate.training.context import TrainingContext
from ...data.files import digest
from ...data.formats.frames import read_examples
from ..features.prepositions import OBJECT, PREPOSITIONS, SUBJECT, marking_keys
from ..markings import Markings


def pretrain(training: TrainingContext) -> Markings:
    part = Markings({"markings": markings(training)})
    part.measures = {"entries": len(part.settings["markings"])}
    return part


def markings(training: TrainingContext) -> dict[str, str]:
    key = digest(training.data, training.labeller.measures, training.lexicon.rolesets)
    return training.remember("markings", key, lambda: _learn(training))


def _learn(training: TrainingContext) -> dict[str, str]:
    """The commonest marking at each level of detail, where the level above counts as two more votes."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    chains = set()
    for roleset, role, verbal, mark in _markings(training):
        for side in (True, False) if verbal and mark in PREPOSITIONS - {"by"} else (verbal,):
            keys = marking_keys(
                roleset, role, side, training.lexicon
            )  # a noun mostly keeps its verb's preposition
            chains.add(tuple(keys))
            for key in keys if side == verbal else keys[2:]:
                votes[key][mark] += 1
    table = {}
    for chain in sorted(chains):
        shares: dict[str, float] = {}
        for key in chain:
            marks = sorted({*shares, *votes[key]})
            shares = {
                mark: (votes[key][mark] + 2 * shares.get(mark, 0)) / (votes[key].total() + 2)
                for mark in marks
            }
            if shares:
                table[key] = max(shares, key=shares.__getitem__)
    return table


def _markings(training: TrainingContext) -> Iterator[tuple[str, str, bool, str]]:
    automatic = [
        training.labelled(d) for corpus in ("gum", "litbank") for d in training.documents(corpus, "train")
    ]
    for document in (*training.documents("ewt", "train"), *automatic):
        for token, roleset, arguments in document.predicates or ():
            verbal = document.parse[token].tag == "VERB"
            for role, head in arguments:
                word, mark = document.parse[head], marker(document, head)
                if word.head != token:
                    continue
                if verbal and word.relation in ("nsubj", "obl:agent"):
                    yield roleset, role, True, SUBJECT
                elif verbal and word.relation in ("obj", "nsubj:pass", "ccomp", "xcomp"):
                    yield roleset, role, True, OBJECT
                elif word.relation == "iobj":
                    yield roleset, role, verbal, "to"
                elif mark in PREPOSITIONS and base_relation(document, head) in ("obl", "nmod"):
                    yield roleset, role, verbal, mark
    examples = read_examples(training.data)
    for example in training.benchmarks.exclude(
        examples, lambda found: " ".join(found.words), "propbank-frames"
    ):
        nouns = [alias[:-2] for alias in training.lexicon.aliases(example.roleset) if alias[-1] != "v"]
        spelled = example.words[example.predicate].lower()
        verbal = spelled not in nouns and spelled[:-1] not in nouns
        for role, tokens in example.arguments:
            first = example.words[tokens.start].lower()
            if first in PREPOSITIONS and (first, role, verbal) != ("by", "arg0", True):
                yield example.roleset, role, verbal, first
            elif verbal and tokens.start == example.predicate + 1:
                yield example.roleset, role, True, OBJECT
