"""Parsed documents from a compact notation, so that tests need no trained model."""

from dataclasses import replace

from arglink.annotate.coreference.mentions import noun_phrases
from arglink.data.document import Analysis, Document


def parsed(*sentences, chains=(), id="doc", **layers):
    """Each token is `word/TAG/head/relation[/lemma[/features]]`; heads count from 1 in the sentence, 0 is the root.

    Every noun phrase is an entity of its own, unless `chains` lists its head (a document token) with others.
    """
    rows = [[(token + "//").split("/")[:6] for token in sentence.split()] for sentence in sentences]
    document = Document.from_sentences(id, [[row[0] for row in sentence] for sentence in rows], **layers)
    syntax = [
        Analysis(lemma or word.lower(), tag, features, first + int(head) - 1 if int(head) else -1, relation)
        for first, sentence in zip(document.sentence_starts, rows)
        for word, tag, head, relation, lemma, features in sentence
    ]
    document = replace(document, syntax=tuple(syntax))
    entities = {}
    for mention in noun_phrases(document):
        chain = next((tuple(chain) for chain in chains if mention.head in chain), mention)
        entities.setdefault(chain, []).append(mention)
    return replace(document, entities=tuple(map(tuple, entities.values())))
