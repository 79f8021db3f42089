"""The SSE after a change of one coordinate, from a k-means run's totals and the few rows near a border."""

import numpy as np

from weka_swarm.kernels.jit import inlined, kernel
from weka_swarm.kernels.ledger import WEIGHT
from weka_swarm.kernels.points import Points, squared_distance
from weka_swarm.kernels.simd import (
    doubles,
    four,
    greater,
    lanes_not_below,
    line_of,
    load,
    prefetch,
    short_loop,
    stack_array,
)
from weka_swarm.kernels.state import TOTAL_SHRINKAGE, State

_BATCH = 256
_FETCHED_AHEAD = 32  # rows


@inlined
def _sign(label: int, c: int) -> float:
    return -1.0 if label == c else 1.0


@inlined
def _may_change(points: Points, state: State, row: int, c: int, j: int, step: float) -> int:
    """A bit for each of four rows. A row changes its cluster only if the step exceeds its margin m, and its
    squared distance to c changes, in the right direction, by more than m²."""
    labels, shrinkage = line_of(state.labels, 0), line_of(state.by_cluster, TOTAL_SHRINKAGE)
    l0, l1, l2, l3 = labels[row], labels[row + 1], labels[row + 2], labels[row + 3]
    margins = load(state.margins, row) - four(shrinkage[l0], shrinkage[l1], shrinkage[l2], shrinkage[l3])
    lanes, d = lanes_not_below(doubles(abs(step)), margins), points.dense.shape[1]
    if j >= d:
        return lanes
    prefetch(points.dense, (row + _FETCHED_AHEAD) * d + j)
    cells, margins = line_of(points.dense, row), greater(margins, doubles(0.0))
    gaps = four(cells[j], cells[j + d], cells[j + 2 * d], cells[j + 3 * d]) - doubles(state.centres[c, j])
    approach = doubles(step) * (gaps + gaps - doubles(step))
    signs = four(_sign(l0, c), _sign(l1, c), _sign(l2, c), _sign(l3, c))
    return lanes & ~lanes_not_below(margins * margins, signs * approach)


@kernel
def error_change(points: Points, state: State, c: int, j: int, trial: np.ndarray, norms: np.ndarray) -> float:
    """`trial` is the run's centres but for column j of centre c; `norms` are those of its sparse parts."""
    n, step, near = len(state.labels), trial[c, j] - state.centres[c, j], stack_array(_BATCH, np.uint32)
    change = step * (step * state.ledger[c, WEIGHT] - 2.0 * state.ledger[c, j])  # if no row moved
    for first in range(0, n, _BATCH):
        count, end = 0, min(first + _BATCH, n)
        for row in range(first, end, 4):
            short_loop()
            lanes = _may_change(points, state, row, c, j, step) if row + 4 <= end else (1 << end - row) - 1
            for lane in range(4):
                near[np.uint64(count)] = row + lane
                count += lanes >> lane & 1
        for place in range(count):
            member, label = near[place], state.labels[near[place]]
            own = least = squared_distance(points, member, trial, norms, label)
            for other in range(len(trial)) if label == c else range(c, c + 1):
                least = min(least, squared_distance(points, member, trial, norms, other))
            change += points.weights[member] * (least - own)
    return change
