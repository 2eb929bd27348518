"""Named features as a column of the table, and that column as a sparse matrix.

A cell holds the 32-bit hashes of a row's features. An empty cell is a candidate outside the search space.
"""

from array import array
from collections.abc import Callable, Iterable, Sequence
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from ...data.errors import ArglinkError
from ...submodels.gap import Gap

RIGHT = 0.5
"""A classifier takes a candidate with at least this credit as a positive example."""


def feature_column(gaps: Sequence[Gap], describe: Callable[[Gap], Sequence[Iterable[str]]]) -> np.ndarray:
    """`describe` names the features of each of a gap's candidates."""
    cells = [
        array("I", map(crc32, map(str.encode, dict.fromkeys(names)))).tobytes()
        for gap in gaps
        for names in describe(gap) or [()]
    ]
    return np.array(cells, object)


def searched(table: pd.DataFrame) -> np.ndarray:
    return np.fromiter(map(bool, table["features"].to_numpy()), bool, len(table))


def examples(table: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows that a binary classifier learns from, and which of them are right."""
    rows = table.loc[searched(table), ["corpus", "document", "features", "credit"]]
    right = rows["credit"].to_numpy() >= RIGHT
    if right.all() or not right.any():
        raise ArglinkError(
            "there is nothing to learn from: it takes right and wrong candidates within two sentences before a role"
        )
    return rows, right


def vocabulary(table: pd.DataFrame, *, shared: bool = False) -> np.ndarray:
    """The features in a table. With `shared`, those that only one of several documents has are left out."""
    hashes, sizes = _unpack(table)
    codes, names = pd.factorize(hashes)
    documents, ids = pd.factorize(table["document"])
    if shared and len(ids) > 1:
        owners, one = documents.repeat(sizes), np.zeros(len(names), int)
        one[codes] = owners
        names = names[np.bincount(codes[owners != one[codes]], minlength=len(names)) > 0]
    return np.sort(names)


def matrix(table: pd.DataFrame, names: np.ndarray) -> csr_matrix:
    """A row of indicators for each of the table's, with a column for each of `names`."""
    hashes, sizes = _unpack(table)
    columns = pd.Index(names).get_indexer(pd.Index(hashes))
    known = columns >= 0
    ends = np.concatenate([[0], np.cumsum(known)])[np.concatenate([[0], np.cumsum(sizes)])]
    return csr_matrix((np.ones(ends[-1], np.float32), columns[known], ends), (len(table), len(names)))


def binned(count: float) -> int:
    """0, 1, 2, 3 for up to 4, 4 for up to 8, and so on; the same below zero."""
    size = int(abs(count))
    return (size if size < 3 else (size - 1).bit_length() + 1) * (-1 if count < 0 else 1)


def _unpack(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    cells = table["features"].tolist()
    return np.frombuffer(b"".join(cells), np.uint32), np.fromiter(map(len, cells), int, len(cells)) // 4
