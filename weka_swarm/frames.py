"""Arrays, sparse matrices and DataFrames <-> a table's cells."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from weka_swarm.errors import InputError
from weka_swarm.table import SparseRows


def categories_of(X: Any) -> dict[int, pd.Index]:
    """The labels of each nominal column: in a DataFrame, the categorical, boolean and text ones."""
    if not isinstance(X, pd.DataFrame):
        return {}
    columns = {place: X.iloc[:, place].infer_objects() for place in range(X.shape[1])}
    return {
        place: column.astype("category").cat.categories
        for place, column in columns.items()
        if column.dtype.kind in "bOSU" and not _holds_numbers(column)
    }


def _holds_numbers(column: pd.Series) -> bool:
    """Numbers beside None or Decimals leave a column with the type `object`."""
    return pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal")


def read_cells(X: Any, categories: dict[int, pd.Index]) -> tuple[np.ndarray | SparseRows, tuple[int, int]]:
    """The cells, and their shape."""
    if categories or isinstance(X, pd.DataFrame):
        frame = pd.DataFrame(X)
        X = np.empty(frame.shape)
        for place, (_, column) in enumerate(frame.items()):
            X[:, place] = _read_column(column, categories.get(place))
    if not (type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size):
        X = check_array(X, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False)
    if not sparse.issparse(X):
        return X, X.shape
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return SparseRows(X.indptr, X.indices, X.data), X.shape


def _read_column(column: pd.Series, labels: pd.Index | None) -> np.ndarray:
    if labels is not None:
        if isinstance(column.dtype, pd.CategoricalDtype):
            # The code of a missing cell is -1, which picks the NaN at the end.
            return np.append(_indices_in(labels, column.dtype.categories), np.nan).take(column.array.codes)
        return np.where(column.array.isna(), np.nan, _indices_in(labels, column))
    if column.dtype.kind == "M":
        column = column - pd.Timestamp(0, tz=column.dt.tz)
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(milliseconds=1)
    try:
        if column.dtype.kind == "c":
            raise TypeError("complex data is not supported")
        return column.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column '{column.name}' must hold real numbers: {error}.") from error


def _indices_in(labels: pd.Index, values: pd.Index | pd.Series) -> np.ndarray:
    """A value that is not among the labels gets the index after them."""
    indices = labels.get_indexer(values)
    return np.where(indices < 0, max(1, len(labels)), indices)


def decode_centroids(centroids: np.ndarray, categories: dict[int, pd.Index]) -> np.ndarray:
    """With nominal columns, an array of objects that holds their most frequent labels."""
    if not categories:
        return centroids
    decoded = centroids.astype(object)
    for place, labels in categories.items():
        decoded[:, place] = labels[centroids[:, place].astype(int)] if len(labels) else np.nan
    return decoded
