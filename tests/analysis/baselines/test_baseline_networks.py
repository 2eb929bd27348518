from dataclasses import replace

import numpy as np
import pytest
import torch
from telegrams import annotate, telegram, use_as_annotator, write_corpus

import arglink
from arglink.analysis.baselines import baseline, model3, pointer_reader, readers
from arglink.analysis.baselines.fitted import BaselineLearner
from arglink.analysis.baselines.indexed import IndexedDiscourse
from arglink.analysis.baselines.knowledge import shipped_knowledge
from arglink.analysis.baselines.networks import ABSENT, Draw, link_losses, seeded
from arglink.ensemble.training.folds import held_out_decisions

STORY = "baker buy bread in town. judge see baker. nurse eat. sailor buy soup with cheese. - eat."


def read(text, *roles):
    discourse = annotate(telegram(text, *roles))
    return IndexedDiscourse(discourse, shipped_knowledge()), discourse.gaps()


def untrained(module, kind):
    passage = module.read(*read(STORY, (2, "arg1"), (4, "arg0")))
    with seeded():
        network = kind(passage.vectors.shape[1]).eval().requires_grad_(False)
        for parameter in network.parameters():
            parameter.normal_(std=0.2)
    return network, passage


def test_the_loss_is_that_of_all_right_candidates_together_or_of_no_link():
    scores = torch.tensor([[1.0, 3.0, 5.0]] * 2).log()
    losses = link_losses(scores, torch.tensor([[1.0, 0.5, 0], [0, 0, 0]]))
    assert (-losses).exp().tolist() == pytest.approx([0.25, 0.1])


def test_drawn_roles_stand_for_all_that_were_chosen():
    linked, chosen = np.arange(100) < 5, np.arange(100) < 65
    draw, optimiser = Draw(linked, chosen), torch.optim.SGD([torch.zeros(1)])
    for roles in draw.epochs(optimiser, model3.Model3.schedules[0]):
        assert len(set(roles)) == 15 and chosen[roles].all() and linked[roles].sum() == 5
        assert draw.counts[roles].sum() == 65


def test_model3_scores_again_only_the_best_of_the_preliminary_score(monkeypatch):
    monkeypatch.setattr(model3, "KEPT", 3)
    network, passage = untrained(model3, model3.Model3)
    preliminary, final = network.scores(passage, torch.arange(2))
    assert torch.equal(final > ABSENT, preliminary >= preliminary.topk(3).values[:, -1:])
    blank = network.scores(replace(passage, vectors=torch.zeros_like(passage.vectors)), torch.arange(2))
    assert torch.equal(blank[0], preliminary)
    assert not torch.allclose(blank[1], final)


def test_the_reader_sees_events_and_a_query_with_a_placeholder():
    indexed, (gap,) = read("baker buy bread in town. judge eat.", (1, "arg1"))
    document, query = (
        " ".join(f"{token.word}-{token.slots[0].removeprefix('slot=')}" for token in tokens)
        for tokens in (pointer_reader.event_sequence(indexed)[0], pointer_reader.query(indexed, gap))
    )
    assert document == "buy-pred baker-arg0 bread-arg1 town-alone eat-pred judge-arg0"
    assert query == "eat-pred TARGET-arg1 judge-arg0"


def test_the_reader_can_point_at_every_candidate_and_its_first_hop_changes_the_second():
    network, passage = untrained(pointer_reader, pointer_reader.PointerReader)
    attention = network.attention(passage, torch.arange(2)).exp()
    assert attention.sum((1, 2)).tolist() == pytest.approx([1, 1])
    assert torch.equal(attention.sum(2) > 0, passage.candidates >= 0)
    network.outputs[0].weight.neg_()
    assert not torch.allclose(network.attention(passage, torch.arange(2)).exp(), attention)


@pytest.mark.parametrize(
    ("module", "kind"), [(model3, model3.Model3), (pointer_reader, pointer_reader.PointerReader)]
)
def test_a_role_scores_the_same_whatever_else_is_asked(module, kind):
    network, passage = untrained(module, kind)
    alone = module.read(*read(STORY, (4, "arg0")))
    together, apart = network(passage, torch.arange(2))[1][1], network(alone, torch.arange(1))[1][0]
    assert together[: len(apart)].tolist() == pytest.approx(apart.tolist(), abs=1e-5)


@pytest.fixture
def corpora(tmp_path, monkeypatch):
    """In the first, what is eaten is the object of the sentence before, and in the second its place."""
    use_as_annotator(monkeypatch, tmp_path / "parts")
    monkeypatch.setattr(readers, "STEPS", 0)
    return write_corpus(tmp_path, "openroles", 4), write_corpus(tmp_path, "trips", 4, filler="place")


@pytest.mark.parametrize("name", ["gerber-chai", "dense", "model3", "pointer-reader"])
def test_adapting_favours_the_new_corpus_and_leaves_other_text_alone(name, corpora):
    system, (first, second) = baseline(name), map(arglink.load(name).labelled_table, corpora)
    start = system.learn(first)
    tuned = system.adapt(start, second)
    assert np.array_equal(system.assess(tuned, first)[0], system.assess(start, first)[0])
    before, after = (system.assess(weights, second)[1] @ second["credit"] for weights in (start, tuned))
    assert after > before


def test_folds_share_one_pretraining_whose_threshold_is_from_unseen_documents(corpora):
    system, seen = baseline("gerber-chai"), []

    def learn(table):
        seen.append(set(table["corpus"] + "/" + table["document"]))
        return system.learn(table)

    first, second = map(arglink.load("gerber-chai").labelled_table, corpora)
    learner = BaselineLearner(replace(system, learn=learn))
    rows = held_out_decisions(second, learner, folds=2, also_train=first)
    assert rows["credit"][rows["recoverable"]].mean() > 0.8
    (documents,) = seen
    assert documents < {f"openroles/doc{n}" for n in range(4)}
    learner(first.assign(credit=first["credit"] * (first["gap"] > 0)))
    assert len(seen) == 2
