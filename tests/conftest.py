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
