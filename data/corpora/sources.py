"""The corpora that arglink can fetch, and the files that each must hold."""

import gzip
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ..files import digest, read_bytes, replacing
from ..versions import check_format

FORMAT = 1
MANIFEST = Path(__file__).with_name("manifest.json.gz")
NOT_FROM_MAKERS = "ucca-refined-implicit-ewt/file-lists"
"""Some copies have this folder. A download does not, so it is never pinned."""
_FRAMENET = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/framenet_v17.zip"


class Source(NamedTuple):
    url: str
    """Of an archive from the makers; empty for a corpus that is built from others."""
    terms: str
    holds: str


class Pin(NamedTuple):
    size: int
    digest: str


def _github(repository: str, revision: str) -> str:
    return f"https://github.com/{repository}/archive/{revision}.tar.gz"


SOURCES = {
    "isrl": Source(
        _github("timjogorman/isrl-data-and-conversions", "d0e00c4f89cb95617cd434c1c2541a9ba3b1b823"),
        "none stated",
        "SemEval-2010 Task 10; labels of MS-AMR and Beyond NomBank",
    ),
    "msamr-open": Source("", "see isrl and umr-english", "55 MS-AMR documents with text"),
    "openroles": Source(
        "", "see gum, litbank, tne and qanom", "448 documents in many genres, model-labelled; nombank-open"
    ),
    "umr-english": Source(
        _github("umr4nlp/umr-data", "2aaf4b6eafe499e633358e3dce1371c569c69cb1"), "CC BY-SA 4.0", "UMR graphs"
    ),
    "propbank-frames": Source(_github("propbank/propbank-frames", "v3.4.0"), "CC BY-SA 4.0", "rolesets"),
    "propbank-ewt": Source(
        _github("propbank/propbank-release", "4abade0b53ce4a181e1d98b3518101c1a44d395a"),
        "CC BY-SA 4.0",
        "explicit roles for the English Web Treebank",
    ),
    "ud-english-ewt": Source(
        _github("UniversalDependencies/UD_English-EWT", "15d613d8447b3478787d4c278730a1e48a945efb"),
        "annotations CC BY-SA 4.0",
        "text and syntax of the English Web Treebank",
    ),
    "gum": Source(
        _github("amir-zeldes/gum", "72ce5ac14978a324c2fd18d49484e65292cbe316"),
        "annotations CC BY 4.0; some text CC BY-NC-SA",
        "syntax, coreference and speakers",
    ),
    "litbank": Source(
        _github("dbamman/litbank", "3e50db0ffc033d7ccbb94f4d88f6b99210328ed8"),
        "CC BY 4.0",
        "coreference and quotations in novels",
    ),
    "framenet-1.7": Source(_FRAMENET, "CC BY 3.0", "frames, and full text with null instantiations"),
    "framenet-1.7-exemplars": Source(_FRAMENET, "CC BY 3.0", "exemplars with null instantiations"),
    "ucca-refined-implicit-ewt": Source(
        _github("ruixiangcui/UCCA-Refined-Implicit-EWT_English", "432bac16527299b389a0f964e34abf040e000f7c"),
        "none stated",
        "implicit roles in six types",
    ),
    "qanom": Source(
        _github("kleinay/QANom", "2bce70e8a39b40157ba97f38e1a8ae7619b30162"),
        "MIT",
        "arguments of nominal predicates",
    ),
    "tne": Source(
        _github("yanaiela/TNE", "cf4a605366c29c39270b972c90421e3aeecf425e"),
        "MIT",
        "implicit links between noun phrases",
    ),
    "msamr-format-sample": Source(
        _github("Orange-OpenSource/metamorphosed", "5d404f3"),
        "BSD-3-Clause",
        "one document of native MS-AMR",
    ),
}


def pins(name: str) -> dict[str, Pin]:
    """The files of a corpus, by their paths within its folder."""
    return {path: Pin(*pin) for path, pin in _manifest()["corpora"][name].items()}


def write_manifest(data: Path, names: Iterable[str] = SOURCES) -> None:
    """For maintainers: pin every file of these corpora as it is in `data`. Others keep their pins."""
    corpora = _manifest()["corpora"] if MANIFEST.exists() else {}
    corpora |= {
        name: {
            path.relative_to(data / name).as_posix(): Pin(path.stat().st_size, digest(read_bytes(path)))
            for path in sorted((data / name).rglob("*"))
            if path.is_file() and not path.is_relative_to(data / NOT_FROM_MAKERS)
        }
        for name in names
    }
    content = json.dumps({"format": FORMAT, "corpora": corpora}, separators=(",", ":"))
    with replacing(MANIFEST) as scratch:
        scratch.write_bytes(gzip.compress(content.encode(), mtime=0))


def _manifest() -> dict[str, Any]:
    manifest = json.loads(gzip.decompress(read_bytes(MANIFEST)))
    check_format(manifest, FORMAT, MANIFEST)
    return manifest
