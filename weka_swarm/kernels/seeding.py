"""k-means++ (Arthur and Vassilvitskii 2007). Distances are exact; sketches rule out most of them."""

from typing import NamedTuple

import numpy as np

from weka_swarm.kernels.jit import kernel
from weka_swarm.kernels.points import Points, squared_distance_between
from weka_swarm.kernels.simd import aligned, lowest_bit, short_loop
from weka_swarm.kernels.sketch import LANES, fill_tile, lanes_near, sketch_missing


class Cover(NamedTuple):
    """How well the seeds so far cover the rows."""

    owners: np.ndarray  # each row's nearest seed
    distances: np.ndarray  # squared, to that seed; padded to whole tiles
    potentials: np.ndarray  # Σ weight × squared distance, by tile


class Sweeper(NamedTuple):
    """One thread's scratch space."""

    tile: np.ndarray
    rows: np.ndarray  # uint32, 2 × LANES
    numbers: np.ndarray  # LANES and one for each seed


@kernel
def sweep(
    points: Points,
    cover: Cover,
    seeds: np.ndarray,
    first_owner: int,
    first_tile: int,
    end_tile: int,
    sweeper: Sweeper,
) -> None:
    """Give these tiles' rows to any nearer seed. The seeds are the owners from `first_owner` on.

    If that is negative, they are only candidates, and `sweeper.numbers` gets what each would gain.
    """
    weights, distances, gains = points.weights, cover.distances, sweeper.numbers
    tile, rows = aligned(sweeper.tile), sweeper.rows[0]
    for index in range(len(seeds)):
        short_loop()
        gains[index] = 0.0
    for start in range(first_tile * LANES, end_tile * LANES, LANES):
        count, has_changed = min(LANES, len(weights) - start), False
        for lane in range(LANES):
            rows[lane] = start + min(lane, count - 1)
        if first_owner == 0:
            sketch_missing(points, rows, count, sweeper.rows[1], sweeper.numbers)
        fill_tile(points.sketches, rows, 0, tile)
        for index in range(len(seeds)):
            lanes = lanes_near(points, tile, distances, start, seeds[index]) & ((1 << count) - 1)
            while lanes:
                row = np.uint32(start + lowest_bit(lanes))
                lanes &= lanes - 1
                distance = squared_distance_between(points, row, seeds[index])
                if first_owner < 0:
                    gains[index] += weights[row] * max(distances[row] - distance, 0.0)
                elif distance < distances[row]:
                    distances[row], cover.owners[row], has_changed = distance, first_owner + index, True
        if has_changed:
            potential = 0.0
            for member in range(np.uint32(start), np.uint32(start + count)):
                short_loop()
                potential += weights[member] * distances[member]
            cover.potentials[np.uint64(start // LANES)] = potential


@kernel
def draw_rows(weights: np.ndarray, cover: Cover, offset: float, drawn: np.ndarray) -> float:
    """Rows at even steps of the potential, from an offset in [0, 1) of a step on. Returns the potential."""
    potentials, distances, potential = cover.potentials, cover.distances, 0.0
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
    cover: Cover,
    seeds: np.ndarray,
    first: int,
    offsets: np.ndarray,
    floor: float,
    candidates: np.ndarray,
    sweeper: Sweeper,
) -> int:
    """Add a seed for each offset, the best of the candidates, while the potential is at least `floor`.

    Returns the number of seeds, the `first` earlier ones included.
    """
    first_tile, end_tile, no_owner = (
        np.int64(0),
        len(cover.potentials),
        np.int64(-1),
    )  # no literal: see jit.py
    for index in range(first, first + len(offsets)):
        if draw_rows(points.weights, cover, offsets[index - first], candidates) < floor and index > first:
            return index
        best = 0
        if len(candidates) > 1:
            sweep(points, cover, candidates, no_owner, first_tile, end_tile, sweeper)
            for place in range(len(candidates)):
                best = place if sweeper.numbers[place] > sweeper.numbers[best] else best
        seeds[index] = candidates[best]
        sweep(points, cover, seeds[index : index + 1], index, first_tile, end_tile, sweeper)
    return first + len(offsets)
