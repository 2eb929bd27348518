"""The parts of annotation that need no weights, then the shipped ones."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from handmade import parsed
from hypothesis import given, settings
from hypothesis import strategies as st

from arglink import ArglinkError, Document
from arglink.annotate.annotator import predicate_token
from arglink.annotate.coreference.mentions import noun_phrases
from arglink.annotate.coreference.speakers import find_speech
from arglink.annotate.syntax.lemmas import learn_lemmas, lemmatise
from arglink.annotate.syntax.parser import Sentence, best_tree
from arglink.annotate.training.coreference import conll_counts, conll_f1
from arglink.data.corpora.overlap import Benchmarks
from arglink.data.document import Role, Span
from arglink.data.lexicon import Lexicon
from arglink.data.limits import MAX_SENTENCE
from arglink.submodels.discourse import Discourse


@given(st.integers(1, 12), st.integers(0, 10**6))
@settings(derandomize=True, max_examples=50, deadline=None)
def test_any_scores_give_a_tree_with_one_root(length, seed):
    heads = best_tree(np.random.default_rng(seed).normal(size=(length, length + 1)))
    assert heads.count(0) == 1
    for word in range(1, length + 1):
        for _ in range(length):
            word = word and heads[word - 1]
        assert word == 0


def test_lemma_rules_generalise_by_ending():
    rules = learn_lemmas(
        [("ponies", "N", "pony"), ("cats", "N", "cat"), ("dogs", "N", "dog"), ("men", "N", "man")]
    )
    assert [lemmatise(word, "N", rules) for word in ("Stories", "boats", "men")] == ["story", "boat", "man"]


def test_a_coordination_is_a_mention_beside_its_members():
    document = parsed("Ann/PROPN/5/nsubj and/CCONJ/4/cc the/DET/4/det cook/NOUN/1/conj left/VERB/0/root")
    found = {" ".join(document.words[start:end]) for start, end, _ in noun_phrases(document)}
    assert found == {"Ann", "the cook", "Ann and the cook"}


def test_conll_f1_matches_the_worked_example_of_pradhan_and_others():
    counts = conll_counts([set("abc"), set("defg")], [set("ab"), set("cd"), set("fghi")])
    assert counts[:, 0] / counts[:, 1] == pytest.approx([0.40, 0.4167, 0.65], abs=1e-3)
    assert counts[:, 2] / counts[:, 3] == pytest.approx([0.40, 0.50, 0.4333], abs=1e-3)
    assert conll_f1(counts) == pytest.approx(0.458, abs=1e-3)


def test_speakers_come_from_metadata():
    sentence = "I/PRON/2/nsubj agree/VERB/0/root"
    speech = find_speech(parsed(sentence, sentence, sentence, speakers=("ann", "bo", "ann")))
    first, second, third = (speech.at(token) for token in (0, 2, 4))
    assert first.speaker == third.speaker == second.addressee
    assert speech.differ(first.speaker, second.speaker)


def test_a_listed_predicate_that_is_a_token_off_is_found():
    document = parsed("no/DET/2/det sale/NOUN/3/nsubj followed/VERB/0/root")
    lexicon = Lexicon({"sell.01": {"aliases": ["sale.n", "sell.v"]}})
    assert predicate_token(document, Role(Span(0, 0, 1), "sell.01", "arg0"), lexicon) == 1
    assert predicate_token(document, Role(Span(0, 0, 1), "unknown.91", "arg0"), lexicon) == 0


def test_overlap_is_found_in_the_text_however_it_is_tokenised():
    benchmarks = Benchmarks(
        ["The keeper did n't light the great lamp , and three ships ran upon the northern reef ."]
    )
    assert benchmarks.overlaps(
        "THE KEEPER DIDN’T LIGHT THE GREAT LAMP, AND THREE SHIPS RAN UPON THE NORTHERN REEF"
    )
    assert not benchmarks.overlaps(
        "The baker did light the small oven, and four loaves rose before the early dawn."
    )


def annotate(model, text):
    return model.scorer.discourse(model.read(text)).document


def chain_of(document, token):
    return next({m.head for m in entity} for entity in document.entities if token in [m.head for m in entity])


def test_raw_text_gets_every_layer(model):
    document = annotate(model, "Marta sold her boat to a fisherman. She bought a bicycle.")
    assert document.sentence_starts == (0, 8)
    assert [word.relation for word in document.parse[:4]] == ["nsubj", "root", "nmod:poss", "obj"]
    assert document.predicates[0] == (1, "sell.01", (("arg0", 0), ("arg1", 3), ("arg2", 6)))
    assert chain_of(document, 0) == {0, 2, 8}


def test_nouns_and_adjectives_are_predicates_too(model):
    rolesets = {p.roleset for p in annotate(model, "The destruction of the city made us angry.").predicates}
    assert {"destroy.01", "anger.01"} <= rolesets


def test_two_speakers_i_stay_apart(model):
    text = '"I sold the boat," said Marta.\n\n"I wanted it," said Paulo.\n\n"I know," said Marta.'
    document = annotate(model, text)
    first, second, third = (token for token, word in enumerate(document.words) if word == "I")
    assert third in chain_of(document, first)
    assert second not in chain_of(document, first)


def test_layers_that_a_user_brings_are_kept(model):
    document = replace(
        parsed("Odd/VERB/0/root parse/NOUN/1/obj here/NOUN/2/nmod", chains=[(1, 2)]), predicates=()
    )
    assert model.scorer.discourse(document).document == document


def test_a_sentence_past_the_limit_is_refused(model):
    with pytest.raises(ArglinkError, match="sentence 1 has 2,001 tokens"):
        model.decide(Document.from_sentences("long", [["word"] * 2001]))


@pytest.mark.parametrize(("corpus", "answers"), [("", {"Ann", "Rome"}), ("msamr", {"her", "Rome"})])
def test_a_name_is_the_last_resort_only_in_a_corpus_that_omits_names(corpus, answers):
    sentences = "Rome/PROPN/2/nsubj pleased/VERB/0/root her/PRON/2/obj", "Ann/PROPN/2/nsubj paid/VERB/0/root"
    discourse = Discourse(parsed(*sentences, chains=[(2, 3)], corpus=corpus), None, Lexicon({}), None)
    mentions = [
        found.mention for found in discourse.candidates(4) if discourse.kinds[found.mention] != "event"
    ]
    assert {discourse.document.words[mention.head] for mention in mentions} == answers


def test_a_sentence_is_parsed_alike_whatever_shares_its_batch(model):
    texts = ["Go !", "Marta sold her old boat to a fisherman from the island .", "", "Did he pay ?"]
    annotator = model.scorer.annotator
    parser = annotator.pipeline.parser
    sentences = [Sentence(words, annotator.encoder.vectors(words)) for words in map(str.split, texts)]
    parses = parser.parse(sentences)
    assert parses == [parser.parse([sentence])[0] for sentence in sentences]
    heads = torch.tensor([[word.head + 1 for word in parses[1]]])
    tags, arcs, _ = parser(sentences[1].vectors[None], heads)  # as in training
    assert arcs.argmax(2).tolist() == heads.tolist()
    assert [parser.settings["tags"][tag].split()[0] for tag in tags[0].argmax(1)] == [
        w.tag for w in parses[1]
    ]


def test_the_certainty_kept_from_labelling_is_only_for_what_was_labelled(model):
    annotator = model.scorer.annotator
    document, vectors = annotator.annotate(model.read("Marta sold her boat and left."))
    certainty = partial(annotator.labeller.certainty, lexicon=annotator.lexicon)
    kept, again = certainty(document, vectors), certainty(document, vectors.clone())
    assert list(kept) == list(again) == [1, 5]
    for token, found in kept.items():
        assert found[:2] == pytest.approx(again[token][:2], abs=1e-5)
        assert found.unfilled == pytest.approx(again[token].unfilled, abs=1e-5)
    assert list(certainty(replace(document, predicates=document.predicates[1:]), vectors)) == [5]


def test_the_last_verb_of_the_longest_sentence_is_found(model):
    words = ("the dog barked at a boat , " * 285 + "and then he arrived .").split()
    document, _ = model.scorer.annotator.annotate(Document.from_sentences("long", [words], entities=()))
    assert len(words) == MAX_SENTENCE and document.predicates[-1] == (1998, "arrive.01", (("arg1", 1997),))


def test_after_a_long_list_it_is_the_encoder_that_loses_a_verb(model):
    """The limit in docs/usage.md. With the clause's vectors from a short list, the verb is found after a long one."""
    annotator = model.scorer.annotator
    short, long = (("the dog , " * count + "he arrived").split() for count in (1, 40))
    vectors = annotator.encoder.vectors(long)

    def tag(first):
        return annotator.pipeline.parser.parse([Sentence(long[first:], vectors[first:])])[0][-1].tag

    assert "VERB" not in (tag(0), tag(-5))
    vectors[-2:] = annotator.encoder.vectors(short)[-2:]
    assert tag(0) == "VERB"
