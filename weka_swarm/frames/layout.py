"""Arrays, sparse matrices and DataFrames <-> tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.validation import _check_sample_weight

from weka_swarm.errors import InputError
from weka_swarm.frames.columns import Column
from weka_swarm.table import Attribute, Numbers, SparseRows, Table


def as_rows(X: Any) -> Any:
    """A pandas DataFrame, an array of two dimensions or a CSR matrix."""
    if type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size:
        return X
    if hasattr(X, "to_pandas"):  # polars and Arrow
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame) and X.size:
        return X
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    if isinstance(X, list | tuple) and np.asarray(X[:1]).dtype.kind in "SU":
        X = np.array(X, object)  # else the numbers beside text would become text
    return check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)


@dataclass(frozen=True)
class Layout:
    """The columns of the training rows. Every method takes rows that come from `as_rows`."""

    n_columns: int
    columns: Sequence[Column] | None = None  # None: those of an array of numbers

    @classmethod
    def of(cls, rows: Any) -> "Layout":
        is_frame = isinstance(rows, pd.DataFrame)
        if not is_frame and _holds_numbers(rows):
            return cls(rows.shape[1])
        return cls(rows.shape[1], [Column.of(values, is_frame) for _, values in _as_frame(rows).items()])

    @cached_property
    def attributes(self) -> Sequence[Attribute]:
        return [column.attribute for column in self.columns] if self.columns else Numbers(self.n_columns)

    @cached_property
    def kinds(self) -> set[str]:
        return {column.kind for column in self.columns} if self.columns else {"numeric"}

    @property
    def mixes_kinds(self) -> bool:
        """An empty column has no kind."""
        return (
            len({each.kind for each in self.columns or () if each.kind != "nominal" or len(each.labels)}) > 1
        )

    def table(self, rows: Any, sample_weight: Any = None) -> Table:
        if self.columns and isinstance(rows, pd.DataFrame):  # scikit-learn compares only names that are text
            names, given = [column.name for column in self.columns], list(rows.columns)
            if given != names and set(given) == set(names):
                raise InputError("The columns must be in the same order as they were in fit.")
        weights = (
            None if sample_weight is None else _check_sample_weight(sample_weight, np.empty(rows.shape[0]))
        )
        return Table(self.attributes, self._cells(rows), weights)

    def centres(self, init: Any) -> Any:
        """Starting centres as cells. Labels and dates may stand as they do in `cluster_centers_`."""
        if self.columns is None or np.ndim(init) != 2 or np.shape(init)[1] != self.n_columns:
            return init  # a wrong shape is named by the algorithm
        if isinstance(init, pd.DataFrame):
            names = [column.name for column in self.columns]
            return self._cells(init[names] if set(init.columns) == set(names) else init)
        return init if np.asarray(init).dtype.kind in "iuf" else self._cells(np.array(init, object))

    def decode(self, cells: np.ndarray) -> np.ndarray:
        """Unless all columns are numeric, an array of objects that holds numbers, labels and dates."""
        if self.columns is None or self.kinds == {"numeric"}:
            return cells
        decoded = np.empty(cells.shape, object)
        for place, column in enumerate(self.columns):
            decoded[:, place] = np.fromiter(column.decode(cells[:, place]), object)
        return decoded

    def _cells(self, rows: Any) -> np.ndarray | SparseRows:
        if self.columns is None and type(rows) is np.ndarray and rows.dtype == np.float64:
            return rows
        if sparse.issparse(rows):
            rows = rows.astype(np.float64, copy=not rows.has_canonical_format)
            rows.sum_duplicates()
            return SparseRows(rows.indptr, rows.indices, rows.data)
        if self.kinds == {"numeric"} and _holds_numbers(rows):
            return np.asarray(rows, np.float64)
        cells = np.empty(rows.shape)
        for place, (name, values) in enumerate(_as_frame(rows).items()):
            cells[:, place] = (self.columns[place] if self.columns else Column(name)).read(values)
        return cells


def _holds_numbers(rows: Any) -> bool:
    if not isinstance(rows, pd.DataFrame):
        return rows.dtype.kind in "biuf"
    return all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in set(rows.dtypes))


def _as_frame(rows: Any) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return rows.infer_objects()
    return pd.DataFrame(rows, columns=[f"x{place}" for place in range(rows.shape[1])]).infer_objects()
