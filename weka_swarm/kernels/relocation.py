"""Move the centres, and note what that can have taken from the rows' margins.

A centre too far from a cluster to matter adds nothing to its shrinkage, so a local change stays local
(Ryšavý and Hamerly 2016).
"""

import numpy as np

from weka_swarm.kernels.jit import helper, kernel_part
from weka_swarm.kernels.ledger import ERROR, WEIGHT, clear
from weka_swarm.kernels.nearest import FAR, Ranking, distance_bounds, pack
from weka_swarm.kernels.points import Points, squared_gap
from weka_swarm.kernels.simd import (
    greater,
    lesser,
    line_of,
    load,
    pick,
    root,
    short_loop,
    singles,
    stack_array,
)
from weka_swarm.kernels.simd_words import highest, load_as_singles
from weka_swarm.kernels.sketch import AT_ONCE, LANES, NORM, fill_tile, multiply, relative_error, squared_gaps
from weka_swarm.kernels.state import DRIFT, N_FIGURES, PEAK_ERROR, REACH, SHRINKAGE, TOTAL_SHRINKAGE, State


@kernel_part
def _bound_shrinkage(
    points: Points, state: State, first: int, tile: np.ndarray, products: np.ndarray
) -> None:
    """Raise each SHRINKAGE to what a tile of moved centres, those from `first` on, can take."""
    by_cluster, sketches, d = state.by_cluster, state.packed.sketches, points.dense.shape[1]
    moved, error_share = state.packed.moved, singles(relative_error(d))
    drifts, indices = stack_array(LANES, np.float64), stack_array(LANES, np.float64)
    zoom = points.zoom * (1.0 + 1e-6)  # float32 must not round down
    fill_tile(sketches, moved, first, tile)
    for lane in range(LANES):
        short_loop()
        drifts[lane], indices[lane] = by_cluster[DRIFT, moved[first + lane]], moved[first + lane]
    for c in range(len(state.centres)):
        own_drift, reach = by_cluster[DRIFT, c] * zoom + 1e-37, by_cluster[REACH, c] * zoom + 1e-37
        most = singles(0.0)
        if c % AT_ONCE == 0:
            multiply(tile, d, sketches, c, products)
        for lane in range(0, LANES, 8):
            squares = squared_gaps(load(products, c * LANES + lane), tile, lane, sketches, c)
            norms = load(tile, NORM * LANES + lane)
            apart = distance_bounds(lesser(squares, singles(FAR)), norms, 0, 0)[0]
            apart = apart - error_share * (root(norms) * singles(2.0) + apart)
            taken = lesser(singles(reach) - apart, singles(own_drift) + load_as_singles(drifts, lane, zoom))
            offsets = load_as_singles(indices, lane, 1.0) - singles(c)  # 0 for the centre itself
            most = greater(pick(singles(0.0), offsets * offsets, taken, most), most)
        by_cluster[SHRINKAGE, c] = max(by_cluster[SHRINKAGE, c], highest(most) * (1.0 + 1e-6) / points.zoom)


@helper
def relocate(points: Points, state: State, is_first: bool, ranking: Ranking) -> None:
    """Move the centres to `state.targets`, keeping the ledger and the margins true."""
    centres, ledger, by_cluster, width = state.centres, state.ledger, state.by_cluster, points.width
    k, moved, n_moved, greatest_drift = len(centres), state.packed.moved, 0, 0.0
    for c in range(k):
        squared_drift = squared_gap(line_of(state.targets, c), line_of(centres, c), width)
        if squared_drift or is_first:
            weight, pull = ledger[c, WEIGHT], 0.0
            for j in range(width):
                step = state.targets[c, j] - centres[c, j]
                pull += step * ledger[c, j]
                ledger[c, j] -= weight * step
                centres[c, j] = state.targets[c, j]
            ledger[c, ERROR] += weight * squared_drift - 2.0 * pull
            by_cluster[PEAK_ERROR, c] = max(by_cluster[PEAK_ERROR, c], ledger[c, ERROR])
            moved[np.uint64(n_moved)] = c
            n_moved += 1
        by_cluster[DRIFT, c] = by_cluster[SHRINKAGE, c] = np.sqrt(squared_drift)
        by_cluster[REACH, c] += 2.0 * by_cluster[DRIFT, c]
        greatest_drift = max(greatest_drift, by_cluster[DRIFT, c])
        if is_first:
            clear(ledger, c)
            for field in range(N_FIGURES):
                by_cluster[field, c] = 0.0
    pack(points, centres, n_moved, state.packed)
    for place in range(n_moved, n_moved + LANES):
        moved[np.uint64(place)] = moved[0]
    is_local = not is_first and 8 * n_moved < len(state.labels)  # else measuring costs more than it spares
    for first in range(0, n_moved if is_local else 0, LANES):
        _bound_shrinkage(points, state, first, ranking.tile, ranking.products)
    for c in range(k):
        short_loop()
        by_cluster[SHRINKAGE, c] += 0.0 if is_local or is_first else greatest_drift
        by_cluster[REACH, c] -= by_cluster[SHRINKAGE, c]
        total = by_cluster[TOTAL_SHRINKAGE, c] + by_cluster[SHRINKAGE, c]
        by_cluster[TOTAL_SHRINKAGE, c] = total * (1.0 + 1e-14)  # it must not round down
