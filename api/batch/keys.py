"""The key under which a result is recorded: all that it depends on."""

from ..data.files import digest, first_release_digest
from ..data.formats.item import Item, Text
from ..data.inputs.normalising import normalise
from ..ensemble.settings import Settings

FIRST_RELEASE = "0.1.0"


def result_key(release: str, model: str, settings: Settings, item: Item) -> str:
    return digest(release, model, settings, item.id, item.content, *[dict(item.meta)] * bool(item.meta))


def first_release_keys(model: str, settings: Settings, item: Item) -> set[str]:
    """Those that the first release may have recorded, whose `Text` had three fields."""
    content: object = item.content
    if isinstance(content, Text):
        content = _Written("Text(text={!r}, turns={!r}, targets={!r})".format(*content))
    return {how(FIRST_RELEASE, model, settings, item.id, content) for how in (first_release_digest, digest)}


def read_as_in_first_release(item: Item) -> bool:
    """That release did not normalise text, so its results for a text that needs it are not worth keeping."""
    content = item.content
    return not isinstance(content, Text) or not (
        content.markup or normalise(content.text).text != content.text
    )


class _Written(str):
    def __repr__(self) -> str:
        return str(self)
