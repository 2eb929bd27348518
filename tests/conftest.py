import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of corpora. Tests that need it are skipped without it."""
    folder = os.environ.get("ARGLINK_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set ARGLINK_DATA to a folder of corpora")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARGLINK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def model():
    """The shipped default. Its first use downloads the encoder."""
    import arglink

    return arglink.load()


@pytest.fixture(scope="session")
def openroles(data, tmp_path_factory):
    """A folder of corpora that also holds openroles, joined to its texts."""
    import arglink

    folder = tmp_path_factory.mktemp("data")
    for corpus in data.iterdir():
        if corpus.name != "openroles":
            (folder / corpus.name).symlink_to(corpus)
    arglink.fetch("openroles", data=folder)
    return folder
