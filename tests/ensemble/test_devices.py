"""Every network on another device than the CPU: on a pretended one and, if there is one, on a GPU."""

from contextlib import nullcontext
from functools import cache

import numpy as np
import pretend_gpu
import pytest
import torch
from safetensors.torch import load_file

import arglink
from arglink.annotate.encoder import roberta
from arglink.annotate.part import Part
from arglink.data.passages import UNKNOWN
from arglink.ensemble.settings import Settings
from arglink.submodels.evidence.arrays import hashed
from arglink.submodels.referentiality import Referentiality
from arglink.submodels.training.tuned.committee import Rows, Schedule, train_committee
from arglink.submodels.tuned.network import FOLDS, Committee, Recipe

TEXTS = ["Paulo offered his boat to Marta. After the sale she paid in cash.", "Go!", "I sold it and left."]
GPU = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))


@pytest.fixture(params=[pretend_gpu.NAME, GPU])
def device(request, monkeypatch):
    pretended = request.param == pretend_gpu.NAME
    if pretended:
        monkeypatch.setattr(roberta, "_load", cache(roberta._load.__wrapped__))
        monkeypatch.setattr(
            roberta, "load_file", lambda path, device: pretend_gpu.marked(load_file(path), device != "cpu")
        )
    with pretend_gpu.PretendGpu() if pretended else nullcontext():
        yield request.param


def is_on(part, device):
    return all(tensor.device == torch.zeros(1, device=device).device for tensor in part.state_dict().values())


def test_a_tensor_that_is_left_behind_is_refused(device):
    with pytest.raises(RuntimeError, match="device"):
        torch.ones(2, device=device) + torch.ones(2)
    with pytest.raises(TypeError, match="numpy"):
        (2 * torch.ones(2).to(device)).numpy()


@pytest.mark.parametrize("name", ["default", "model1"])
def test_a_model_gives_the_scores_of_the_cpu(device, name):
    here, there = (arglink.load(name, device=one, precision="float32") for one in ("cpu", device))
    documents = [here.read(text, corpus="semeval") for text in TEXTS]
    expected, found = (model.decide_each(documents, Settings(all=True)) for model in (here, there))
    assert sum(map(len, expected)) > 3
    for links, wanted in zip(found, expected):
        assert [(link.key, link.filler) for link in links] == [(link.key, link.filler) for link in wanted]
        assert [one.probability for one in links] == pytest.approx(
            [one.probability for one in wanted], abs=2e-3
        )
    annotator = there.scorer.annotator
    parts = [annotator.pipeline.parser, annotator.labeller, annotator.resolver]
    parts += [one for one in map(there.scorer.submodel, there.combiner.submodels) if isinstance(one, Part)]
    assert all(is_on(part, device) for part in parts)
    for column in ("referential_status", "salience", "referentiality"):
        scores = []
        for model in (here, there):
            discourse, submodel = model.scorer.discourse(documents[0]), model.scorer.submodel(column)
            gap = discourse.gaps()[0]
            kept = np.tri(len(submodel.features(discourse, gap, 0)), dtype=bool)
            scores.append(submodel.score_features(discourse, gap, 0, kept))
        np.testing.assert_allclose(*scores, atol=5e-3)


def test_a_committee_learns_what_it_learns_on_the_cpu(device, tmp_path):
    evidence = {
        "word": hashed([["this"], ["that"]] * 10, 1),
        "size": torch.linspace(0, 1, 60).view(20, 3, 1),
        "present": torch.ones(20, 3, dtype=torch.bool),
    }
    wanted = torch.tensor([1.0, -1.0] * 10)[:, None] + evidence["size"][..., 0]
    documents = [Rows(evidence, torch.arange(20), torch.full((20,), n), {"y": wanted}) for n in range(FOLDS)]

    def trained(device, dropout):
        torch.manual_seed(0)
        part = train_committee(
            Committee,
            "toy",
            Recipe(["word"], {}, [], {"size": 0}, 8),
            documents,
            lambda outputs, _, targets: ((outputs[..., 0] - targets["y"]) ** 2).mean(),
            Schedule(3, 20, dropout, 5e-2, least=1),
            device,
        )
        assert is_on(part, device)
        part.save(tmp_path)
        stored = Committee.load(tmp_path, "toy")
        assert stored.content() == part.content()
        return part(part.inputs(evidence), torch.full((20,), UNKNOWN))[..., 0]

    np.testing.assert_allclose(trained(device, 0.0), trained("cpu", 0.0), atol=5e-3)
    assert (trained(device, 0.1) - wanted).abs().mean() < 0.5


def test_a_part_is_fitted_by_a_loss_on_the_cpu(device):
    torch.manual_seed(0)
    part, rows, wanted = (
        Referentiality({"features": ["a", "b"]}),
        [["a"], ["b"]] * 8,
        torch.tensor([1.0, -1] * 8),
    )
    part.fit(
        lambda: [rows] * 20,
        lambda batch: ((part(batch) - wanted) ** 2).mean(),
        epochs=2,
        rate=2e-2,
        device=device,
    )
    assert is_on(part, device) and (part(rows) - wanted).abs().max() < 0.5


def test_a_device_that_is_not_there_is_named():
    with pytest.raises(arglink.ArglinkError, match="device 'cuda:99' is not available"):
        arglink.load(device="cuda:99").link(TEXTS[0])
