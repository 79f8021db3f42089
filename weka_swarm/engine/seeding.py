"""Starting centres, chosen among the rows."""

import math

import numpy as np

from weka_swarm.budget import Budget
from weka_swarm.engine.cost import pass_cycles
from weka_swarm.engine.evolution import roulette
from weka_swarm.kernels.points import Points, copy_rows, find_distinct
from weka_swarm.kernels.seeding import NearestSeeds, add_seeds, draw_rows, offer_seeds
from weka_swarm.kernels.sketch import LANES, new_tile
from weka_swarm.space.cells import subset
from weka_swarm.threads import Threads, spans

_FEWEST_SAMPLED, _SAMPLED_PER_SEED = 400, 12
_CYCLES_PER_CALL = 30_000_000
_NO_GAINS = np.empty(0)


def rows_as_centres(points: Points, rows: np.ndarray) -> np.ndarray:
    """A centre for each row index, in an array of the indices' shape with one more axis."""
    rows = np.array(rows, np.int64, order="C")
    centres = np.empty((rows.size, points.width))
    if not copy_rows(points, rows.ravel(), centres):
        raise IndexError(f"The rows are numbered from 0 to {len(points.weights) - 1}.")
    return centres.reshape(*rows.shape, points.width)


def distinct_rows(points: Points, k: int, preferred: np.ndarray | None = None) -> np.ndarray:
    """k rows that differ from one another, or as many as there are; the preferred ones first."""
    n = len(points.weights)
    found = np.empty(min(k, n), np.int64)
    count = find_distinct(points, np.arange(len(found)) if preferred is None else preferred, found, 0)
    if count < len(found):
        count = find_distinct(points, np.arange(n), found, count)
    return found[:count]


def _draw_rows(points: Points, count: int, rng: np.random.Generator) -> np.ndarray:
    """By weight, with replacement."""
    n, weights = len(points.weights), points.weights
    if not np.count_nonzero(weights != weights[0]):
        return (rng.random(count) * n).astype(np.int64)
    return roulette(weights, rng.random(count))


def random_rows(points: Points, k: int, rng: np.random.Generator) -> np.ndarray:
    return rows_as_centres(points, distinct_rows(points, k, _draw_rows(points, 4 * k, rng)))


def random_solutions(points: Points, count: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """Solutions of k random rows each. One may hold a row twice, which its first k-means step mends."""
    return rows_as_centres(points, _draw_rows(points, count * k, rng).reshape(count, k))


def kmeans_plus_plus(
    points: Points,
    k: int,
    rng: np.random.Generator,
    threads: Threads,
    greedy: bool = True,
    budget: Budget | None = None,
) -> np.ndarray:
    """If greedy, each seed is the best of 2 + ln k candidates."""
    return rows_as_centres(points, Seeding(points, k, rng, threads, greedy, budget).seeds)


class Seeding:
    """On many rows, seeds come in rounds, each from a sample that is drawn by the potential and then
    weighted against it. A round ends when it has halved the potential. So few passes go over all rows.
    Once the time is up, the remaining seeds are random rows."""

    def __init__(
        self,
        points: Points,
        k: int,
        rng: np.random.Generator,
        threads: Threads,
        greedy: bool = True,
        budget: Budget | None = None,
    ) -> None:
        self.points, self.threads, self._budget = points, threads, budget or Budget()
        self.seeds = np.empty(k, np.int64)
        self.seeds[0] = _draw_rows(points, 1, rng)[0]
        self._nearest, self._n_offered = new_nearest_seeds(np.full(len(points.weights), np.inf)), 0
        self._candidates = np.empty(2 + int(math.log(k)) if greedy else 1, np.int64)
        self._offsets = rng.random(k)
        count, sample = 1, np.empty(_FEWEST_SAMPLED + _SAMPLED_PER_SEED * k, np.int64)
        while count < k:
            if count > 1 and self._budget.seconds_left <= 0:
                self.seeds[count:] = _draw_rows(points, k - count, rng)
                break
            if len(points.weights) <= 3 * len(sample):
                count = self._n_offered = self._add(points, self._nearest, self._n_offered, count, 0.0)
            else:
                self._update_nearest(count)
                count = self._add_from_sample(sample, count, rng.random())

    @property
    def nearest(self) -> NearestSeeds:
        self._update_nearest(len(self.seeds))
        return self._nearest

    def _update_nearest(self, count: int) -> None:
        update_nearest(
            self.points, self._nearest, self.seeds[self._n_offered : count], self._n_offered, self.threads
        )
        self._n_offered = count

    def _add_from_sample(self, sample: np.ndarray, count: int, offset: float) -> int:
        potential = draw_rows(self.points.weights, self._nearest, offset, sample)
        rows, repeats = np.unique(sample, return_counts=True)
        distances = self._nearest.distances[rows]
        weights = repeats * (distances.min() / np.maximum(distances, 1e-320))
        nearest = new_nearest_seeds(distances, weights)
        floor = nearest.potentials.sum() / 2 if potential else 0.0
        reached = self._add(subset(self.points, rows, weights), nearest, count, count, floor)
        self.seeds[count:reached] = rows[self.seeds[count:reached]]
        return reached

    def _add(self, points: Points, nearest: NearestSeeds, n_offered: int, count: int, floor: float) -> int:
        k, scratch = (
            len(self.seeds),
            (self._candidates, np.empty(len(self._candidates)), new_tile(points.sketches)),
        )
        per_call = 1 + int(_CYCLES_PER_CALL / _offer_cycles(points, len(self._candidates)))
        while count < k:
            self.threads.check()
            end, offsets = min(k, count + per_call), self._offsets[count : count + per_call]
            count = n_offered = add_seeds(
                points, nearest, self.seeds, n_offered, count, offsets, floor, *scratch
            )
            if (
                count < end
                or count == k
                or nearest.potentials.sum() < floor
                or self._budget.seconds_left <= 0
            ):
                break
        return count


def new_nearest_seeds(distances: np.ndarray, weights: np.ndarray | None = None) -> NearestSeeds:
    """Without weights, the potentials are left to the first `update_nearest`."""
    n, n_tiles = len(distances), -(-len(distances) // LANES)
    padded = np.zeros(n_tiles * LANES)
    padded[:n] = distances
    potentials = (
        np.zeros(n_tiles) if weights is None else np.add.reduceat(weights * distances, np.arange(0, n, LANES))
    )
    return NearestSeeds(np.zeros(n, np.uint32), padded, potentials)


def update_nearest(
    points: Points, nearest: NearestSeeds, seeds: np.ndarray, first_owner: int, threads: Threads
) -> None:
    n_tiles, cycles = len(nearest.potentials), _offer_cycles(points, len(seeds))
    cycles *= len(nearest.owners) / len(points.weights)
    n_calls = min(n_tiles, threads.worth(cycles) * (1 + int(cycles / _CYCLES_PER_CALL))) if len(seeds) else 0
    threads.map(
        lambda span: offer_seeds(
            points, nearest, seeds, first_owner, *span, new_tile(points.sketches), _NO_GAINS
        ),
        spans(n_tiles, n_calls),
        cycles,
    )


def _offer_cycles(points: Points, n_seeds: int) -> float:
    return pass_cycles(points, n_seeds) / 2 + 8 * n_seeds * len(points.values)
