import pytest
import torch
from tokenizers import Tokenizer

from arglink import ArglinkError
from arglink.annotate.encoder import download as module
from arglink.annotate.encoder import precision as precisions
from arglink.annotate.encoder.roberta import END, MASK, START, Probe, load_encoder, windows
from arglink.annotate.encoder.spec import BASE


@pytest.fixture(scope="module")
def encoder():
    return load_encoder("cpu")


def ids_of(encoder, text):
    return [START, *(piece for word in encoder.pieces(text.split()) for piece in word), END]


def test_the_forward_pass_agrees_with_transformers(encoder):
    from transformers import AutoModelForMaskedLM

    reference = AutoModelForMaskedLM.from_pretrained(BASE.name, revision=BASE.revision).eval()
    ids = ids_of(encoder, "Marta left the village , and she did n't return .")
    with torch.no_grad():
        expected = reference(torch.tensor([ids])).logits[0].log_softmax(-1)
    assert torch.allclose(encoder.predict(encoder.run(ids)[0][-1]).log_softmax(-1), expected, atol=2e-3)


def test_a_probe_that_replaces_a_stretch_with_itself_changes_nothing(encoder):
    ids = ids_of(encoder, "She arrived in Lisbon at noon .")
    ids[4] = MASK
    states, memory = encoder.run(ids)
    probes = [Probe(3, tuple(ids[3:6])), Probe(2, (ids[2], MASK))]
    probed = encoder.probe(probes, encoder.remember(ids)[1])
    assert torch.allclose(probed.states[-1][0], states[-1][4], atol=1e-4)
    alone = encoder.probe(probes[1:], memory)
    assert torch.allclose(probed.attention[1], alone.attention[0], atol=1e-4)


@pytest.mark.parametrize("precision", ["int8", "bfloat16"])
def test_reduced_precision_stays_close_to_the_full(encoder, precision):
    words = [
        "The",
        "council",
        "approved",
        "the",
        "loan",
        ",",
        "and",
        "the",
        "work",
        "began",
        "in",
        "May",
        ".",
    ]
    exact, rough = (found.vectors(words).float() for found in (encoder, load_encoder(precision=precision)))
    assert 0 < ((rough - exact) / exact.std(0)).std() < 0.15


@pytest.mark.parametrize("overwrite", [False, True])
def test_int8_gives_the_same_product_without_vnni(monkeypatch, overwrite):
    generator = torch.Generator().manual_seed(0)
    weight, bias, rows = (torch.randn(shape, generator=generator) for shape in ((48, 32), (48,), (20, 32)))
    products = []
    for able in ({"avx512_vnni": True}, {}):
        monkeypatch.setattr(precisions, "_instructions", able.copy)
        product = precisions.linear(weight, bias, "int8", overwrite=overwrite)
        exact = product(rows.clone())
        products.append(product(rows.clone()))
    assert torch.equal(*products)
    assert 0 < (products[1] - exact).std() < 0.03 * exact.std()


@pytest.mark.skipif(not precisions._instructions().get("avx2"), reason="needs AVX2")
@pytest.mark.parametrize("overwrite", [False, True])
def test_int8_with_avx2_does_not_overflow(monkeypatch, overwrite):
    generator = torch.Generator().manual_seed(0)
    weight, bias, rows = (torch.randn(shape, generator=generator) for shape in ((48, 64), (48,), (20, 64)))
    weight[0], weight[1], weight[2, ::2] = 1, -1, 9  # with the flat rows, the largest sums that there can be
    flat = torch.tensor([[50.0], [-50.0]]).expand(2, 64)
    monkeypatch.setattr(precisions, "_instructions", {"avx2": True}.copy)
    product = precisions.linear(weight, bias, "int8", overwrite=overwrite)
    product(rows.clone())
    for given in (rows, flat):
        error = product(given.clone()) - (given @ weight.T + bias)
        assert 0 < (error.abs() / (given.abs() @ weight.abs().T)).max() < 0.02


def test_a_damaged_file_is_named_by_its_real_place(monkeypatch, tmp_path):
    (tmp_path / "blob").write_text('{"version": ')
    (tmp_path / "link").symlink_to(tmp_path / "blob")
    monkeypatch.setattr(module, "try_to_load_from_cache", lambda *_, **__: str(tmp_path / "link"))
    with pytest.raises(ArglinkError, match="blob, the tokenizer.json of .* is damaged"):
        module.read_file(BASE, module.TOKENIZER, Tokenizer.from_file)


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
        module.read_file(BASE, module.TOKENIZER, Tokenizer.from_file)


def test_a_cached_encoder_needs_no_network(encoder, monkeypatch):
    monkeypatch.setattr(module, "hf_hub_download", None)
    tokenizer = module.read_file(BASE, module.TOKENIZER, Tokenizer.from_file)
    assert tokenizer.encode(" boat").ids[1:-1] == encoder.pieces(["boat"])[0]


def test_an_unknown_device_is_named():
    with pytest.raises(ArglinkError, match="device 'abacus' is not available"):
        load_encoder("abacus")
