"""Give rows of labels the codes by which their distances can be looked up."""

import numpy as np

from weka_swarm.kernels.codes import CENTRES_AT_ONCE, ROWS_AT_ONCE, Codes, Tables
from weka_swarm.kernels.points import Points
from weka_swarm.kernels.simd import aligned_empty, round_up

_FEWEST_ROWS = 2_000  # fewer would not repay filling a table
_MOST_PATTERNS = 64  # of a group, so that the table stays in the fastest cache
_FEWEST_COLUMNS_PER_GROUP = 7  # on average; else sketches are as fast
_ROWS_IN_CACHE = 256


def codes_of(points: Points) -> Codes | None:
    """None unless every column is dense, and holds only 0 and one other value."""
    dense, (n, d) = points.dense, points.dense.shape
    if n < _FEWEST_ROWS or d < points.width or (is_set := _set_cells(dense)) is None:
        return None
    groups, firsts = [np.zeros(n, np.uint8)], [0]
    for column in range(d):
        finer = groups[-1] + groups[-1] + is_set[column]
        occurs = np.bincount(finer) > 0
        if np.count_nonzero(occurs) <= _MOST_PATTERNS:
            groups[-1] = (occurs.cumsum(dtype=np.uint8) - occurs).take(finer)
        else:
            groups.append((is_set[column] != is_set[column, 0]).view(np.uint8))
            firsts.append(column)
    if d < _FEWEST_COLUMNS_PER_GROUP * len(groups):
        return None

    counts, widths = np.array([int(group.max()) + 1 for group in groups]), np.diff(firsts, append=d)
    codes = (np.array(groups).T + (counts.cumsum() - counts)).astype(np.uint32, order="C")
    patterns = np.zeros((counts.sum(), widths.max()))
    examples = np.empty(len(patterns), np.intp)  # a row with each pattern
    examples[codes] = np.arange(n)[:, None]
    first_columns, widths = np.repeat(firsts, counts), widths.repeat(counts)
    for code, (row, first, width) in enumerate(zip(examples, first_columns, widths, strict=True)):
        patterns[code, :width] = dense[row, first : first + width]
    padding = (0, round_up(n, ROWS_AT_ONCE) - n)
    return Codes(
        np.pad(codes, [padding, (0, 0)]), np.pad(points.weights, padding), patterns, first_columns, widths
    )


def new_tables(coded: Codes, k: int) -> Tables:
    n_patterns = len(coded.patterns)
    distances = aligned_empty((-(-k // CENTRES_AT_ONCE), n_patterns, CENTRES_AT_ONCE), np.float64)
    return Tables(distances, np.empty((k, n_patterns)))


def _set_cells(dense: np.ndarray) -> np.ndarray | None:
    """Columns × rows: which cells are not 0. None if those of some column differ."""
    is_set, values = np.empty(dense.shape[::-1], bool), np.zeros(dense.shape[1])
    for first in range(0, len(dense), _ROWS_IN_CACHE):
        rows = dense[first : first + _ROWS_IN_CACHE]
        if not values.all():
            values = np.where(values, values, rows.max(axis=0))
        is_set[:, first : first + _ROWS_IN_CACHE] = (is_filled := rows != 0).T
        if np.count_nonzero(is_filled & (rows != values)):
            return None
    return is_set
