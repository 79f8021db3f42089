"""Rows in the searched space, and exact distances to them.

A row has a dense part and a sparse part.
A centre is dense throughout: the dense columns, then the sparse ones.
"""

from typing import Any, NamedTuple

import numpy as np

from weka_swarm.kernels.jit import inlined, kernel
from weka_swarm.kernels.simd import doubles, line_of, load, load_some, multiply_add, short_loop, total


class Points(NamedTuple):
    dense: np.ndarray  # rows × dense columns; read-only, as it may be the user's own array
    starts: np.ndarray  # int64: the sparse part of row i is starts[i]:starts[i + 1]; unread if there is none
    columns: np.ndarray  # uint32, ascending in a row, counted from the first dense column
    values: np.ndarray
    weights: np.ndarray  # all positive
    width: int  # dense and sparse columns together
    origin: np.ndarray  # (dense - origin) * zoom is near 1 in size, where float32 is at its best
    zoom: float  # a power of two
    sketches: np.ndarray  # of the dense part, each made when first needed; see sketch.py


@inlined
def squared_gap(a: Any, b: Any, length: int) -> float:
    """The squared distance between two runs of elements, each given by `line_of`."""
    sums = more_sums = doubles(0.0)
    j = 0
    while j + 8 <= length:  # two sums, so that neither waits for the other
        short_loop()
        gap, next_gap = load(a, j) - load(b, j), load(a, j + 4) - load(b, j + 4)
        sums, more_sums = multiply_add(gap, gap, sums), multiply_add(next_gap, next_gap, more_sums)
        j += 8
    if length & 4:
        gap = load(a, j) - load(b, j)
        sums = multiply_add(gap, gap, sums)
        j += 4
    if length & 3:
        gap = load_some(a, j, length & 3) - load_some(b, j, length & 3)
        more_sums = multiply_add(gap, gap, more_sums)
    return total(sums + more_sums)


@inlined
def sparse_distance(points: Points, row: int, centres: np.ndarray, sparse_norms: np.ndarray, c: int) -> float:
    result = sparse_norms[c]
    for entry in range(points.starts[row], points.starts[row + 1]):
        short_loop()
        value = points.values[np.uint64(entry)]
        result += value * (value - 2.0 * centres[c, points.columns[np.uint64(entry)]])
    return max(result, 0.0)


@inlined
def squared_distance(
    points: Points, row: int, centres: np.ndarray, sparse_norms: np.ndarray, c: int
) -> float:
    """From a row to centre c. `sparse_norms` holds the squared length of each centre's sparse part."""
    d = points.dense.shape[1]
    result = squared_gap(line_of(points.dense, row), line_of(centres, c), d)
    if points.width > d:
        result += sparse_distance(points, row, centres, sparse_norms, c)
    return result


@inlined
def squared_length(matrix: np.ndarray, line: int, first: int, end: int, factor: float) -> float:
    """Of factor × matrix[line, first:end]."""
    sums = other_sums = doubles(0.0)
    for j in range(first, end, 4):
        short_loop()
        values = load_some(matrix, line * matrix.shape[1] + j, end - j) * doubles(factor)
        sums, other_sums = other_sums, multiply_add(values, values, sums)
    return total(sums + other_sums)


@inlined
def sparse_norm(points: Points, centres: np.ndarray, c: int) -> float:
    return squared_length(centres, c, points.dense.shape[1], points.width, 1.0)


@inlined
def squared_distance_between(points: Points, a: int, b: int) -> float:
    """From a row to a row; exactly 0 if they are equal."""
    d = points.dense.shape[1]
    result = squared_gap(line_of(points.dense, a), line_of(points.dense, b), d)
    if points.width > d:
        columns, values = line_of(points.columns, 0), line_of(points.values, 0)
        i, i_end, j, j_end = points.starts[a], points.starts[a + 1], points.starts[b], points.starts[b + 1]
        while i < i_end and j < j_end:
            # Products, because a branch would be mispredicted half of the time.
            takes_left, takes_right = np.int64(columns[i] <= columns[j]), np.int64(columns[j] <= columns[i])
            gap = values[i] * takes_left - values[j] * takes_right
            result, i, j = result + gap * gap, i + takes_left, j + takes_right
        for entry in range(i, i_end) if i < i_end else range(j, j_end):
            short_loop()
            result += values[entry] * values[entry]
    return result


@inlined
def copy_row(points: Points, row: int, centres: np.ndarray, c: int) -> None:
    d = points.dense.shape[1]
    for j in range(points.width):
        centres[c, j] = points.dense[row, j] if j < d else 0.0
    if points.width > d:
        for entry in range(points.starts[row], points.starts[row + 1]):
            short_loop()
            centres[c, points.columns[entry]] = points.values[entry]


@kernel
def copy_rows(points: Points, rows: np.ndarray, centres: np.ndarray) -> bool:
    """False if one of them is no row."""
    for c in range(len(rows)):
        if not 0 <= rows[c] < len(points.weights):
            return False
        copy_row(points, rows[c], centres, c)
    return True


@kernel
def find_distinct(points: Points, candidates: np.ndarray, found: np.ndarray, count: int) -> int:
    """Extend found[:count] with the candidates that differ from all before them. Returns the new count."""
    for row in candidates:
        if count == len(found):
            break
        is_new = True
        for other in range(count):
            if points.dense.shape[1] and points.dense[row, 0] != points.dense[found[other], 0]:
                continue
            if squared_distance_between(points, row, found[other]) == 0.0:
                is_new = False
                break
        if is_new:
            found[count] = row
            count += 1
    return count


@kernel
def measure_all(points: Points, centres: np.ndarray, sparse_norms: np.ndarray, distances: np.ndarray) -> None:
    for c in range(len(centres)):
        sparse_norms[c] = sparse_norm(points, centres, c)
    for row in range(len(distances)):
        for c in range(len(centres)):
            distances[row, c] = np.sqrt(squared_distance(points, row, centres, sparse_norms, c))


@inlined
def _hashed(key: int, number: float) -> int:
    bits = np.float64(number + 0.0).view(np.int64)  # adding 0 turns -0 into 0
    # Unsigned, because a signed product must not overflow.
    product = np.uint64(key ^ bits ^ bits >> 32) * np.uint64(0x2545F4914F6CDD1D)
    return int(np.int64(product ^ product >> np.uint64(29)))


@kernel
def hash_rows(points: Points, keys: np.ndarray) -> None:
    """Equal rows get equal keys. Unlike a sum, the bits of a cell tell the least difference apart."""
    for row in range(len(keys)):
        key = 1
        for cell in points.dense[row]:
            key = _hashed(key, cell)
        if points.width > points.dense.shape[1]:
            for entry in range(points.starts[row], points.starts[row + 1]):
                if points.values[entry]:
                    key = _hashed(_hashed(key, float(points.columns[entry])), points.values[entry])
        keys[row] = key
