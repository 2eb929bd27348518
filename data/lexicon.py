"""Facts compiled from PropBank: rolesets, aliases, role numbers, function tags and links to other lexicons."""

import difflib
import gzip
import json
import zlib
from collections import Counter, defaultdict
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from . import nombank
from .errors import ArglinkError
from .files import data_folder, read_bytes, read_xml, replacing
from .formats.frames import read_rolesets, roleset_key
from .versions import check_format

FORMAT = 2
FILE = "lexicon.json.gz"
TAG_NAMES = {
    "PAG": "agent", "PPT": "patient", "GOL": "goal", "PRD": "attribute", "MNR": "manner", "LOC": "location",
    "DIR": "direction", "EXT": "extent", "COM": "companion", "CAU": "cause", "PRP": "purpose", "TMP": "time",
    "SRC": "source", "REC": "reciprocal", "ADV": "circumstance", "ADJ": "quality",
}  # fmt: skip
NUMBER_NAMES = {"arg0": "agent", "arg1": "patient"}


class RoleEntry(NamedTuple):
    """What PropBank says of one role. Each field is empty where it says nothing."""

    tag: str = ""
    verbnet: str = ""
    framenet: tuple[str, ...] = ()
    """Frame elements, as `frame.element` in lower case."""


class Lexicon:
    """A roleset that PropBank does not have is ordinary input: it has no slots, and its roles go by number."""

    def __init__(
        self, rolesets: dict[str, dict[str, Any]], older: dict[str, dict[str, Any]] | None = None
    ) -> None:
        """`older` has the `renamed` rolesets and `dropped` roles of older corpora. Format 1 has neither."""
        self.rolesets, self.older = rolesets, older or {"renamed": {}, "dropped": {}}

    @classmethod
    def compile(cls, data: Path) -> "Lexicon":
        rolesets = {}
        for file, key, roleset in read_rolesets(data):
            roles = [role for role in roleset.iter("role") if role.get("n", "").isdigit()]
            aliases = {
                f"{(a.text or '').lower().replace(' ', '_')}.{a.get('pos')}" for a in roleset.iter("alias")
            }
            rolesets[key] = {
                "file": file,
                "aliases": sorted(aliases),
                "examples": len(roleset.findall("example")),
                "roles": {f"arg{role.get('n')}": _slot(role) for role in roles},
            }
        return cls(rolesets, {"renamed": nombank.RENAMED, "dropped": nombank.DROPPED})

    def save(self, folder: Path) -> None:
        content = json.dumps(
            {"format": FORMAT, "rolesets": self.rolesets, "older": self.older}, separators=(",", ":")
        )
        with replacing(folder / FILE) as scratch:
            scratch.write_bytes(gzip.compress(content.encode(), mtime=0))

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        path = folder / FILE
        if not path.is_file():
            raise ArglinkError(f"{path} is missing; `arglink pretrain lexicon` makes it")
        try:
            content = json.loads(gzip.decompress(read_bytes(path)))
            check_format(content, FORMAT, path)
            return cls(content["rolesets"], content.get("older"))
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
            raise ArglinkError(f"{path} is damaged: {error}") from error

    def key(self, roleset: str) -> str:
        """The name that PropBank has for a roleset today."""
        key = roleset_key(roleset)
        return self.older["renamed"].get(key, key)

    def knows(self, roleset: str) -> bool:
        return self.key(roleset) in self.rolesets

    def with_nearest(self, roleset: str) -> str:
        """An unknown roleset for a message, with the one that may have been meant."""
        key = roleset_key(roleset).lower()
        near = difflib.get_close_matches(key, self.senses(key.rpartition(".")[0]) or self.rolesets, 1, 0.7)
        return f"{roleset} (the nearest is {near[0]})" if near else roleset

    def roles(self, roleset: str) -> list[str]:
        return sorted(self._entry(roleset).get("roles", ()))

    def slot(self, roleset: str, role: str) -> RoleEntry:
        """A role that PropBank has dropped is described too, though `roles` does not list it."""
        found = self._entry(roleset).get("roles", {}).get(role)
        return RoleEntry(*found or self.older["dropped"].get(self.key(roleset), {}).get(role, ()))

    def aliases(self, roleset: str) -> list[str]:
        """The words that evoke a roleset, each with `.v`, `.n`, `.j` or another part of speech."""
        return self._entry(roleset).get("aliases", [])

    def senses(self, word: str) -> list[str]:
        """The rolesets that a lemma, or a `lemma_particle`, can evoke."""
        return self._senses.get(word, [])

    def name(self, roleset: str, role: str) -> str:
        """A readable name: VerbNet's, else FrameNet's, else that of the function tag or the number."""
        slot = self.slot(roleset, role)
        name = slot.verbnet or (slot.framenet[0].split(".")[-1] if slot.framenet else TAG_NAMES.get(slot.tag))
        return (name or NUMBER_NAMES.get(role, "participant")).replace("_", " ")

    def description(self, roleset: str, role: str) -> str | None:
        """PropBank's own words for a role, or for the roleset if `role` is empty. Its frames must be fetched."""
        file = self._entry(roleset).get("file")
        path = data_folder() / "propbank-frames" / "frames" / f"{file}.xml"
        return _descriptions(path).get((self.key(roleset), role)) if file and path.is_file() else None

    def features(self, roleset: str, role: str) -> list[str]:
        """A role from the specific to the general, so that a network can back off for a rare roleset."""
        slot = self.slot(roleset, role)
        return [
            f"role={self.key(roleset)}:{role}",
            f"number={role}",
            f"tag={slot.tag}",
            f"number,tag={role},{slot.tag}",
            f"verbnet={slot.verbnet}",
            f"number,roles={role},{''.join(name[3:] for name in self.roles(roleset))}",
            *(f"element={element}" for element in slot.framenet[:1]),
            *(f"element name={element.split('.')[-1]}" for element in slot.framenet[:1]),
        ]

    def _entry(self, roleset: str) -> dict[str, Any]:
        return self.rolesets.get(self.key(roleset), {})

    @cached_property
    def _senses(self) -> dict[str, list[str]]:
        senses = defaultdict(list)
        for key, entry in self.rolesets.items():
            if not key.rpartition(".")[2].startswith("9"):  # those numbered from 90 are AMR's relations
                for word in dict.fromkeys(alias.rpartition(".")[0] for alias in entry["aliases"]):
                    senses[word].append(key)
        return dict(senses)


def _slot(role: Element) -> RoleEntry:
    links = [(link.get("resource"), link.get("class", ""), link.text or "") for link in role.iter("rolelink")]
    verbnet = Counter(name.lower().strip("? ") for resource, _, name in links if resource == "VerbNet")
    framenet = {f"{frame}.{name}".lower(): None for resource, frame, name in links if resource == "FrameNet"}
    return RoleEntry(
        role.get("f", "").upper(), max(verbnet, key=verbnet.__getitem__, default=""), tuple(framenet)
    )


@lru_cache(maxsize=4096)
def _descriptions(path: Path) -> dict[tuple[str, str], str]:
    descriptions = {}
    for roleset in read_xml(path).iter("roleset"):
        key = roleset_key(roleset.get("id", ""))
        descriptions[key, ""] = roleset.get("name", "").strip()
        for role in roleset.iter("role"):
            descriptions[key, f"arg{role.get('n')}"] = role.get("descr", "").strip()
    return descriptions
