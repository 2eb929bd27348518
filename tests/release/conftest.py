import json
import subprocess

import pytest
from release import COMMIT, FIXTURES, ROOT, check_out

import arglink


@pytest.fixture(scope="package")
def recorded():
    return json.loads((FIXTURES / "recorded.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="package")
def tree(tmp_path_factory):
    """The release's weights and examples."""
    if subprocess.run(["git", "cat-file", "-e", COMMIT], cwd=ROOT, capture_output=True).returncode:
        pytest.skip(f"this needs a clone with the history back to {COMMIT}")
    return check_out(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="package")
def released(tree):
    """The release's `default`, as a user's model folder."""
    return arglink.load(tree / "ensemble/shipped/default")
