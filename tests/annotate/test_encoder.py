import pytest
import torch

from arglink import ArglinkError
from arglink.annotate.encoder import roberta as module
from arglink.annotate.encoder.roberta import END, MASK, NAME, REVISION, START, load_encoder, windows


@pytest.fixture(scope="module")
def encoder():
    return load_encoder("cpu")


def ids_of(encoder, text):
    return [START, *(piece for word in encoder.pieces(text.split()) for piece in word), END]


def test_the_forward_pass_agrees_with_transformers(encoder):
    from transformers import AutoModelForMaskedLM

    reference = AutoModelForMaskedLM.from_pretrained(NAME, revision=REVISION).eval()
    ids = ids_of(encoder, "Marta left the village , and she did n't return .")
    with torch.no_grad():
        expected = reference(torch.tensor([ids])).logits[0].log_softmax(-1)
    assert torch.allclose(encoder.predict(encoder.run(ids)[0][-1]), expected, atol=2e-3)


def test_a_probe_that_replaces_a_stretch_with_itself_changes_nothing(encoder):
    ids = ids_of(encoder, "She arrived in Lisbon at noon .")
    ids[4] = MASK
    states, memory = encoder.run(ids)
    sees = torch.tensor([[not 3 <= place < 6 for place in range(len(ids))] + [True] * 3])
    probed, _ = encoder.probe(torch.tensor([ids[3:6]]), torch.arange(3, 6)[None], sees, memory)
    assert torch.allclose(probed[0], states[-1][4], atol=1e-4)


def test_a_mask_in_a_users_text_is_text(encoder):
    assert MASK not in encoder.pieces(["<mask>"])[0]


def test_windows_cover_every_word_once_and_fit_the_encoder():
    pieces = [[0] * (1 + word % 12) for word in range(999)]
    found = list(windows(pieces, 232, 192, 56))
    assert [word for core, _ in found for word in core] == list(range(999))
    assert max(sum(len(pieces[word]) for word in context) for _, context in found) <= 510


def test_a_failed_download_says_what_to_do(monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(module, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(module, "hf_hub_download", refuse)
    with pytest.raises(ArglinkError, match="could not download the encoder.*HF_HOME"):
        load_encoder.__wrapped__("cpu")


def test_a_cached_encoder_needs_no_network(encoder, monkeypatch):
    monkeypatch.setattr(module, "hf_hub_download", None)
    assert load_encoder.__wrapped__("cpu").pieces(["boat"]) == encoder.pieces(["boat"])


def test_an_unknown_device_is_named():
    with pytest.raises(ArglinkError, match="device 'abacus' is not available"):
        load_encoder("abacus")
