import pytest

from arglink import ArglinkError
from arglink.data.versions import check_format


def test_a_known_version_is_returned():
    assert [check_format({"format": version}, 2, "f") for version in (1, 2)] == [1, 2]


def test_a_newer_version_is_refused():
    with pytest.raises(ArglinkError, match="^f has format 3, which needs a newer arglink"):
        check_format({"format": 3}, 2, "f")


@pytest.mark.parametrize("header", [[], {}, None, {"format": "1"}, {"format": True}, {"format": -1}])
def test_content_without_a_version_is_damaged(header):
    with pytest.raises(ArglinkError, match="^f is damaged: .*; delete it$"):
        check_format(header, 2, "f", remedy="delete it")
