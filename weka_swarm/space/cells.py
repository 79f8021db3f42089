"""Decide which attributes are held densely and which sparsely, and split a table's cells accordingly.

The decision looks at the values alone, never at how the table stores them. So sparse and dense rows of the
same data meet the same arithmetic.
"""

from typing import Any, NamedTuple

import numpy as np

from weka_swarm.kernels.points import Points, hash_rows
from weka_swarm.kernels.sketch import blank_sketches
from weka_swarm.table import Entries, SparseRows, Table

_FEW_LABELS, _SOME_LABELS = 4, 10  # a column for each is faster; for some, only while the table is small
_SMALL_CELLS = 30_000_000
_FEWEST_SPARSE_COLUMNS = 32
_SAMPLED_ROWS = 64


class Parts(NamedTuple):
    """A table's cells, split by `is_sparse`."""

    block: np.ndarray
    entries: Entries
    is_sparse: np.ndarray


NO_ENTRIES = Entries(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


def read_only(array: np.ndarray) -> np.ndarray:
    """The one kind of array that kernels take cells in: any other would compile them again."""
    view = np.ascontiguousarray(array, np.float64).view()
    view = view if view.flags.aligned else view.copy()
    view.setflags(write=False)
    return view


def with_dense(points: Points, dense: np.ndarray, **others: Any) -> Points:
    """The points with another dense part, for which their sketches don't hold."""
    return points._replace(dense=read_only(dense), sketches=blank_sketches(*dense.shape), **others)


def take_rows(cells: np.ndarray | SparseRows, rows: np.ndarray) -> np.ndarray | SparseRows:
    return cells.take(rows) if isinstance(cells, SparseRows) else cells[rows]


def subset(points: Points, rows: np.ndarray, weights: np.ndarray) -> Points:
    part = with_dense(points, points.dense.take(rows, axis=0), weights=weights)
    part.sketches[: len(rows)] = points.sketches.take(rows, axis=0)
    if points.width == points.dense.shape[1]:
        return part
    starts, columns, values = take_rows(SparseRows(points.starts, points.columns, points.values), rows)
    return part._replace(starts=starts, columns=columns, values=values)


def without_repeats(points: Points) -> tuple[np.ndarray, np.ndarray]:
    """The first of each set of equal rows, in order, and the weight of each set."""
    hash_rows(points, keys := np.empty(len(points.weights), np.int64))
    if np.diff(np.sort(keys)).all():  # the usual case, and found ten times as fast
        return np.arange(len(keys)), points.weights
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    order = firsts.argsort()
    return firsts[order], np.bincount(groups, points.weights)[order]


def sparse_part(points: Points) -> Any:
    """A scipy CSR array of all the columns, in which the dense ones are empty."""
    from scipy import sparse  # slow to import, and most algorithms do without it

    indices = points.columns.astype(np.int32), points.starts.astype(np.int32)
    return sparse.csr_array((points.values, *indices), (len(points.weights), points.width))


def choose_sparse(table: Table) -> np.ndarray:
    """Whether each attribute is held sparsely: it has many labels, or is one of many that are mostly 0."""
    n_rows, label_counts = table.n_rows, table.label_counts
    is_small = n_rows * len(label_counts) * _SOME_LABELS <= _SMALL_CELLS
    has_many_labels = label_counts > (_SOME_LABELS if is_small else _FEW_LABELS)
    if len(label_counts) < _FEWEST_SPARSE_COLUMNS:
        return has_many_labels
    n_sampled = min(n_rows, _SAMPLED_ROWS)
    sample = table.take_rows(np.arange(n_sampled) * n_rows // n_sampled)
    if sample.is_sparse:
        filled = np.bincount(sample.entries().attributes, minlength=len(label_counts))
    else:  # listing the cells would take a tenth of a small fit
        filled = np.count_nonzero(sample.dense(), axis=0)
    is_mostly_zero = filled * 8 <= n_sampled
    return has_many_labels | (is_mostly_zero & (is_mostly_zero.sum() >= _FEWEST_SPARSE_COLUMNS))


def parts_of(table: Table, is_sparse: np.ndarray | None = None) -> Parts:
    is_sparse = choose_sparse(table) if is_sparse is None else is_sparse
    return Parts(*split(table.cells, is_sparse), is_sparse)


def split(cells: np.ndarray | SparseRows, is_sparse: np.ndarray) -> tuple[np.ndarray, Entries]:
    """The dense attributes' cells as a matrix, and the others' as entries."""
    if not isinstance(cells, SparseRows):
        if not np.count_nonzero(is_sparse):
            return read_only(cells), NO_ENTRIES
        rows, attributes = np.nonzero((cells != 0) & is_sparse)
        return read_only(cells.compress(~is_sparse, axis=1)), Entries(
            rows, attributes, cells[rows, attributes]
        )
    n_rows, attributes = len(cells.starts) - 1, cells.columns.astype(np.int64)
    rows = np.repeat(np.arange(n_rows), np.diff(cells.starts))
    block = np.zeros((n_rows, np.count_nonzero(~is_sparse)))
    in_block = ~is_sparse[attributes]
    block[rows[in_block], (np.cumsum(~is_sparse) - 1)[attributes[in_block]]] = cells.values[in_block]
    kept = ~in_block & (cells.values != 0)
    return read_only(block), Entries(rows[kept], attributes[kept], cells.values[kept])


def row_spans(n_rows: int, n_columns: int) -> int:
    """Into how many parts a pass over the cells is cut."""
    return max(1, min(32, n_rows, n_rows * n_columns // 200_000))
