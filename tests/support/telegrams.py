"""Documents in a grammar so small that it needs no parser, and corpora made of them.

A sentence is `subject verb [object] [preposition noun]`. The subject is arg0, the object arg1, and equal
nouns corefer. A verb is its roleset's lemma; `-` is a subject left out.
"""

import random
import zlib
from dataclasses import replace
from types import SimpleNamespace

import torch
from isrl_files import implicit, write_labels

from arglink.data.document import Analysis, Document, Mention, Predicate, Role, Span
from arglink.data.lexicon import Lexicon
from arglink.submodels.discourse import Discourse

PEOPLE = ["baker", "farmer", "sailor", "teacher", "judge", "nurse"]
FOOD = ["bread", "soup", "cheese", "cake"]
LEXICON = Lexicon({f"{verb}.01": {"roles": {"arg0": ["PAG"], "arg1": ["PPT"]}} for verb in ("eat", "buy")})


class Embeddings:
    """Each word has a random vector, and those of foods share a direction."""

    def embeddings(self, words):
        def vector(word):
            return torch.randn(64, generator=torch.Generator().manual_seed(zlib.crc32(word.encode())))

        return torch.stack([vector(word) + 3 * vector("food") * (word in FOOD) for word in words])


def annotate(document):
    syntax, predicates, chains = [], [], {}
    for tokens in document.sentences:
        verb, arguments = tokens[1], []
        for place, token in enumerate(tokens):
            word = document.words[token]
            if word == "-":
                syntax.append(Analysis(word, "PUNCT", "", verb, "punct"))
            elif place == 1:
                syntax.append(Analysis(word, "VERB", "VerbForm=Fin", -1, "root"))
            elif word in ("in", "with"):
                syntax.append(Analysis(word, "ADP", "", token + 1, "case"))
            else:
                relation = {0: "nsubj", 2: "obj"}.get(place, "obl")
                syntax.append(Analysis(word, "NOUN", "", verb, relation))
                chains.setdefault(word, []).append(Mention(token, token + 1, token))
                arguments += [(f"arg{place // 2}", token)] * (relation != "obl")
        predicates.append(Predicate(verb, f"{document.words[verb]}.01", tuple(arguments)))
    layers = {
        "syntax": tuple(syntax),
        "predicates": tuple(predicates),
        "entities": tuple(map(tuple, chains.values())),
    }
    vectors = Embeddings().embeddings(document.words).half()
    return Discourse(replace(document, **layers), vectors, LEXICON, Embeddings())


def telegram(text, *roles):
    """Sentences end in full stops. Each role is (sentence, name), and is one of that sentence's verb."""
    sentences = [sentence.split() for sentence in text.split(".") if sentence.strip()]
    listed = tuple(Role(Span(n, 1, 2), f"{sentences[n][1]}.01", name) for n, name in roles)
    return Document.from_sentences("telegram", sentences, roles=listed)


def write_corpus(root, corpus="meals", documents=6, first=0, filler="object"):
    """What is eaten is the `object` or the `place` of the sentence before. Who sleeps is never told."""
    for number in range(first, first + documents):
        chance, lines, elements = random.Random(number), [], []
        for n in range(0, 24, 3):
            buyer, eater = chance.sample(PEOPLE, 2)
            lines += [f"{buyer} buy {chance.choice(FOOD)} in town{n}", f"{eater} eat", "- sleep"]
            place = {"object": 2, "place": 4}[filler]
            elements += [
                implicit("arg1|eat.01", n + 1, 1, (n, place, place)),
                implicit("arg0|sleep.01", n + 2, 1),
            ]
        path = write_labels(root, f"doc{number}", *elements, corpus=corpus, text="\n".join(lines))
    return path.parent


def use_as_annotator(monkeypatch, folder):
    """Make the baselines read documents with `annotate`, from parts that are empty files in `folder`."""
    from arglink.analysis.baselines import model
    from arglink.ensemble.parts import ANNOTATION, Parts
    from arglink.ensemble.table_maker import TableMaker

    folder.mkdir()
    for name in ANNOTATION:
        Parts(folder).file(name).touch()
    monkeypatch.setattr(model, "Parts", lambda design: Parts(folder))
    monkeypatch.setattr(TableMaker, "annotator", SimpleNamespace(tokenise=lambda text, id: telegram(text)))
    monkeypatch.setattr(TableMaker, "discourse", lambda self, document, cache=False: annotate(document))
    monkeypatch.setattr(TableMaker, "discourses", lambda self, documents: list(map(annotate, documents)))
