"""A model that has been used, in other processes."""

import multiprocessing
import pickle
import subprocess
import sys

import pytest

TEXT = "Bill left for Paris. He arrived at noon."
SCRIPT = f"""
import multiprocessing, sys, spacy, torch

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    torch.set_num_threads(2)
    nlp = spacy.blank("en")
    nlp.add_pipe("arglink", config={{"all": True}})
    for doc in [nlp({TEXT!r}), *nlp.pipe([{TEXT!r}], n_process=2)]:
        print([(link.predicate.text, link.role, link.candidates[0][0].text) for link in doc._.arglink])
"""


def test_a_used_model_is_pickled_without_its_networks(model):
    links, content = model.link(TEXT, all=True), pickle.dumps(model)
    assert links and len(content) < 1_000_000
    assert pickle.loads(content).link(TEXT, all=True) == links


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_a_used_pipeline_gives_the_same_links_in_several_processes(tmp_path, method):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system has no {method}")
    (tmp_path / "script.py").write_text(SCRIPT)
    ran = subprocess.run(
        [sys.executable, tmp_path / "script.py", method], capture_output=True, text=True, timeout=600
    )
    assert ran.returncode == 0, ran.stderr
    here, there = ran.stdout.splitlines()
    assert here == there and "arrived" in here
