"""What each system of a comparison has decided, kept on disk so that a comparison that was stopped can go on."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from ...annotate.cache import code_digest
from ...data.errors import ArglinkError
from ...data.files import digest, read_bytes, replacing
from ...data.formats.isrl import corpus_name, label_files, source_file
from ...data.versions import check_format
from ...ensemble.linker import Linker
from ...ensemble.training.corpora import Corpora, paths_of

log = logging.getLogger("arglink")
FORMAT = 1
CODE = tuple(f"{folder}/**/*.py" for folder in ("data", "annotate", "submodels", "ensemble", "analysis"))


class Run(NamedTuple):
    """One system's part of a comparison."""

    decisions: pd.DataFrame
    """A row for each `protocol` and role."""
    signatures: dict[str, str]
    """By protocol."""
    seconds: float | None
    """For one document, if it was timed."""


class KeptRuns:
    """A folder of finished runs. Each is named by a digest of all that it depends on, so none is ever out of date.

    Args:
        folder: With None, nothing is kept.
        sets: The corpora of each use.
        options: Whatever else all the systems depend on.
        scores: By a model's name, the stored score tables that it reads.
    """

    def __init__(
        self,
        folder: str | Path | None,
        sets: Sequence[Corpora],
        options: object,
        scores: Mapping[str, Corpora],
    ) -> None:
        self.folder = None if folder is None else Path(folder)
        if self.folder:
            self._shared = digest(code_digest(*CODE), [_contents(corpora) for corpora in sets], options)
            self._scores = {name: _contents(tables) for name, tables in scores.items()}

    def get(self, model: Linker) -> Run | None:
        """None if the run is yet to be made. A damaged one is made again."""
        if not self.folder or not (path := self._path(self.folder, model)).exists():
            return None
        try:
            decisions = pd.read_parquet(path, page_checksum_verification=True)
            header, decisions.attrs = decisions.attrs, {}
            check_format(header, FORMAT, path)
            run = Run(decisions, header["signatures"], header["seconds"])
        except (ArglinkError, pa.ArrowException, OSError, KeyError, ValueError):
            log.warning("%s is damaged, so %s is run again", path, model.name)
            return None
        log.info("%s was finished earlier, and is read from %s", model.name, path)
        return run

    def put(self, model: Linker, run: Run) -> None:
        if self.folder:
            decisions = run.decisions.copy()
            decisions.attrs = {"format": FORMAT, "signatures": run.signatures, "seconds": run.seconds}
            with replacing(self._path(self.folder, model)) as scratch:
                decisions.to_parquet(scratch, write_page_checksum=True)

    def _path(self, folder: Path, model: Linker) -> Path:
        key = digest(self._shared, model.signature, model.device, self._scores.get(model.name))
        return folder / f"{key}.parquet"


def _contents(corpora: Corpora) -> list[str]:
    """For each corpus or stored table, a digest of its name, its labels and the folder of its texts."""
    found = []
    for path in paths_of(corpora):
        files = label_files(path)
        if path.suffix != ".parquet":
            files += sorted(filter(Path.is_file, source_file(files[0]).parent.glob("*")))
        found.append(digest(corpus_name(path), [(file.name, digest(read_bytes(file))) for file in files]))
    return found
