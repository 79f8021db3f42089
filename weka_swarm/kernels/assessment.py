"""Measure whole populations of candidate solutions, each in one pass over the rows."""

import numpy as np

from weka_swarm.kernels.jit import kernel, section
from weka_swarm.kernels.ledger import (
    DISTANCE,
    ERROR,
    FIELDS,
    SILHOUETTE,
    clear,
    enter,
    find_means,
    note_farthest,
    settle,
)
from weka_swarm.kernels.nearest import BATCH, Panels, Ranking, pack, rank, rank_exactly
from weka_swarm.kernels.points import Points, squared_distance
from weka_swarm.kernels.simd import doubles, load, multiply_add, root, short_loop, total
from weka_swarm.kernels.sketch import sketch_missing
from weka_swarm.kernels.tiles import TILE, search_tiles

# What is wanted, as bits. The SSE always is. Without CLUSTERS, only a field's sum over the clusters is right.
DISTANCES, CLUSTERS, SILHOUETTES = 1, 2, 4


@section
def _add_up_tiles(
    tiles: np.ndarray, first: int, count: int, wanted: int, squares: np.ndarray, ledger: np.ndarray
) -> None:
    errors = distances = doubles(0.0)
    for place in range(0, count, 4):
        short_loop()
        weights = load(tiles, ((first + place) // TILE + 1) * tiles.shape[1] * TILE - TILE + place % TILE)
        errors = multiply_add(weights, load(squares, place), errors)
        if wanted & DISTANCES:
            distances = multiply_add(weights, root(load(squares, place)), distances)
    if not wanted & CLUSTERS:
        ledger[0, ERROR] += total(errors)
    ledger[0, DISTANCE] += total(distances)


@section
def _silhouette(
    points: Points, centres: np.ndarray, panels: Panels, k: int, own: float, place: int, ranking: Ranking
) -> float:
    row, norms = ranking.rows[place], panels.sparse_norms
    other = np.sqrt(squared_distance(points, row, centres, norms, ranking.runner_up[place]))
    if other > own + ranking.far_margins[place]:
        rank_exactly(points, centres, norms, k, place, ranking)
        other = np.sqrt(squared_distance(points, row, centres, norms, ranking.runner_up[place]))
    return 1.0 - own / other if other > 0.0 else 0.0


@kernel
def assess(
    points: Points,
    tiles: np.ndarray,
    solutions: np.ndarray,
    lengths: np.ndarray,
    first_solution: int,
    step: int,
    wanted: int,
    means: np.ndarray,
    figures: np.ndarray,
    ledger: np.ndarray,
    panels: Panels,
    ranking: Ranking,
) -> None:
    """For every `step`-th solution (its first `lengths` centres), find its ledger's fields and its means."""
    n = len(points.weights)
    for index in range(first_solution, len(solutions), step):
        centres, k = solutions[index], lengths[index] if len(lengths) else solutions.shape[1]
        most_work = 110 if wanted & CLUSTERS else 12 * points.width + 250  # beyond which the filter is faster
        by_tiles = len(tiles) > 0 and not wanted & SILHOUETTES and k * (points.width + 4) < most_work
        for c in range(k):
            clear(ledger, c)
            ranking.rows[c] = c
        if not by_tiles:
            pack(points, centres, k, panels, ranking)

        for first in range(0, n, BATCH):
            count = min(BATCH, n - first)
            if by_tiles:
                search_tiles(tiles, first, count, centres, k, ranking.margins, ranking.upper)
                _add_up_tiles(tiles, first, count, wanted, ranking.upper, ledger)
                if not wanted & CLUSTERS:
                    continue
            else:
                for place in range(count):
                    ranking.rows[place] = first + place
                sketch_missing(points, ranking.rows, count, ranking.nearest, ranking.upper)
                rank(points, centres, panels, k, count, ranking)
            for place in range(count):
                row = np.uint32(first + place)
                nearest = np.uint32(ranking.margins[place]) if by_tiles else ranking.nearest[place]
                squared = enter(points, row, 1.0, centres, panels.sparse_norms, nearest, ledger)
                note_farthest(ledger, nearest, row, squared)
                if wanted & DISTANCES and not by_tiles:
                    ledger[nearest, DISTANCE] += points.weights[row] * np.sqrt(squared)
                if wanted & SILHOUETTES:
                    silhouette = _silhouette(points, centres, panels, k, np.sqrt(squared), place, ranking)
                    ledger[nearest, SILHOUETTE] += points.weights[row] * silhouette

        for c in range(figures.shape[1]):
            if c < k and wanted & CLUSTERS:
                settle(points, centres, c, ledger)
            for field in range(FIELDS):
                figures[index, c, field] = ledger[c, points.width + field] if c < k else 0.0
        if len(means):
            find_means(points, centres, k, ledger, means[index])
