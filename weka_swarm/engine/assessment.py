"""Measure populations of candidate solutions."""

from typing import NamedTuple

import numpy as np

from weka_swarm.engine.cost import pass_cycles
from weka_swarm.kernels import ledger
from weka_swarm.kernels.assessment import CLUSTERS, assess
from weka_swarm.kernels.nearest import new_panels, new_ranking
from weka_swarm.kernels.points import Points
from weka_swarm.kernels.tiles import tile_rows
from weka_swarm.threads import Spares, Threads, spans

_CYCLES_PER_CALL = 30_000_000  # short enough to stop in time
_MOST_TILED_COLUMNS = 48  # beyond this, reading a second copy of the rows costs more than it saves
_NOTHING, _ALL_CENTRES = np.empty((0, 0, 0)), np.empty(0, np.int64)


class Assessment(NamedTuple):
    """Of each solution, with every row given to its nearest centre."""

    means: np.ndarray  # solutions × centres × columns: where a k-means step leads; empty without CLUSTERS
    figures: np.ndarray  # solutions × centres × a ledger's line, which ends with its fields

    def by_cluster(self, field: int) -> np.ndarray:
        return self.figures[:, :, field]

    @property
    def squared_errors(self) -> np.ndarray:
        return np.add.reduce(self.figures[:, :, ledger.ERROR], axis=1)

    @property
    def distance_sums(self) -> np.ndarray:
        return np.add.reduce(self.figures[:, :, ledger.DISTANCE], axis=1)


class Assessor:
    """Assesses solutions of up to k centres, and counts them."""

    def __init__(self, points: Points, k: int, threads: Threads) -> None:
        self.points, self.k, self.threads = points, k, threads
        self.n_evaluations = 0
        is_narrow = points.width == points.dense.shape[1] <= _MOST_TILED_COLUMNS
        self._tiles = tile_rows(points.dense, points.weights) if is_narrow else _NOTHING
        self._cycles = pass_cycles(points, k) / 2
        self._scratch = Spares(lambda: (new_panels(points, k), new_ranking(points, k)))

    def __call__(
        self, solutions: np.ndarray, lengths: np.ndarray = _ALL_CENTRES, wanted: int = CLUSTERS
    ) -> Assessment:
        """`lengths` counts each solution's centres in use. `wanted` holds the kernel's bits."""
        count, k, _ = solutions.shape
        self.n_evaluations += count
        means = np.zeros(solutions.shape) if wanted & CLUSTERS else _NOTHING
        figures = np.zeros((count, k, (self.points.width if wanted & CLUSTERS else 0) + ledger.FIELDS))
        cycles = self._cycles * count
        n_calls = min(count, self.threads.worth(cycles) * (1 + int(cycles // _CYCLES_PER_CALL)))

        def run(span: tuple[int, int]) -> None:
            with self._scratch.borrowed() as scratch:
                assess(self.points, self._tiles, solutions, lengths, *span, wanted, means, figures, *scratch)

        self.threads.map(run, spans(count, n_calls), cycles)
        return Assessment(means, figures)
