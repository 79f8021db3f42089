"""k-means++ (Arthur and Vassilvitskii 2007). Distances are exact; sketches rule out most of them."""

from typing import NamedTuple

import numpy as np

from weka_swarm.kernels.jit import kernel
from weka_swarm.kernels.points import Points, squared_distance_between
from weka_swarm.kernels.simd import lowest_bit, short_loop, stack_array
from weka_swarm.kernels.sketch import LANES, fill_tile, lanes_near, sketch_rows

_ONLY_CANDIDATES = -1


class NearestSeeds(NamedTuple):
    owners: np.ndarray  # each row's nearest seed; rows beyond these are only seeds
    distances: np.ndarray  # squared, to that seed; padded to whole tiles
    potentials: np.ndarray  # Σ weight × squared distance, by tile


@kernel
def offer_seeds(
    points: Points,
    nearest: NearestSeeds,
    seeds: np.ndarray,
    first_owner: int,
    first_tile: int,
    end_tile: int,
    tile: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Give these tiles' rows to any nearer seed. The seeds are the owners from `first_owner` on.

    If that is _ONLY_CANDIDATES, no row is given, and `gains` gets by how much each would lower the potential.
    """
    weights, distances, rows = points.weights, nearest.distances, stack_array(LANES, np.uint32)
    for index in range(len(gains)):
        short_loop()
        gains[index] = 0.0
    for start in range(first_tile * LANES, end_tile * LANES, LANES):
        count, has_changed = min(LANES, len(nearest.owners) - start), False
        for lane in range(LANES):
            rows[lane] = start + min(lane, count - 1)
        if first_owner == 0:
            sketch_rows(points, start, start + count)
        fill_tile(points.sketches, rows, 0, tile)
        for index in range(len(seeds)):
            lanes = lanes_near(points, tile, distances, start, seeds[index]) & ((1 << count) - 1)
            while lanes:
                row = np.uint32(start + lowest_bit(lanes))
                lanes &= lanes - 1
                distance = squared_distance_between(points, row, seeds[index])
                if first_owner == _ONLY_CANDIDATES:
                    gains[index] += weights[row] * max(distances[row] - distance, 0.0)
                elif distance < distances[row]:
                    distances[row], nearest.owners[row], has_changed = distance, first_owner + index, True
        if has_changed:
            potential = 0.0
            for member in range(np.uint32(start), np.uint32(start + count)):
                short_loop()
                potential += weights[member] * distances[member]
            nearest.potentials[np.uint64(start // LANES)] = potential


@kernel
def draw_rows(weights: np.ndarray, nearest: NearestSeeds, offset: float, drawn: np.ndarray) -> float:
    """Rows at even steps of the potential, from an offset in [0, 1) of a step on. Returns the potential."""
    potentials, distances, potential = nearest.potentials, nearest.distances, 0.0
    for part in potentials:
        potential += part
    tile, before = 0, 0.0
    for place in range(len(drawn)):
        mark = (place + offset) * potential / len(drawn)
        while before + potentials[tile] <= mark and tile + 1 < len(potentials):
            before += potentials[tile]
            tile += 1
        row, passed = tile * LANES, before
        while passed + weights[row] * distances[row] <= mark and row + 1 < len(weights):
            passed += weights[row] * distances[row]
            row += 1
        drawn[place] = row
    return potential


@kernel
def add_seeds(
    points: Points,
    nearest: NearestSeeds,
    seeds: np.ndarray,
    n_offered: int,
    first: int,
    offsets: np.ndarray,
    floor: float,
    candidates: np.ndarray,
    gains: np.ndarray,
    tile: np.ndarray,
) -> int:
    """Add a seed for each offset, the best of the candidates, while the potential is at least `floor`.

    Returns the number of seeds, the `first` earlier ones included, of which `nearest` knew `n_offered`.
    """
    # As int64, because a kernel would be compiled again for each literal.
    first_tile, end_tile, no_owner = np.int64(0), len(nearest.potentials), np.int64(_ONLY_CANDIDATES)
    if n_offered < first:
        offer_seeds(points, nearest, seeds[n_offered:first], n_offered, first_tile, end_tile, tile, gains)
    for index in range(first, first + len(offsets)):
        if draw_rows(points.weights, nearest, offsets[index - first], candidates) < floor and index > first:
            return index
        best = 0
        if len(candidates) > 1:
            offer_seeds(points, nearest, candidates, no_owner, first_tile, end_tile, tile, gains)
            for place in range(len(candidates)):
                best = place if gains[place] > gains[best] else best
        seeds[index] = candidates[best]
        offer_seeds(points, nearest, seeds[index : index + 1], index, first_tile, end_tile, tile, gains)
    return first + len(offsets)
