"""Make local optima of the SSE, from nothing or from two others. SwarmKMeans searches among these."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from weka_swarm.engine.cost import pass_cycles
from weka_swarm.engine.kmeans import KMeans
from weka_swarm.engine.seeding import kmeans_plus_plus, rows_as_centres
from weka_swarm.engine.selection import roulette
from weka_swarm.kernels.points import Points
from weka_swarm.kernels.population import merge_cheapest
from weka_swarm.threads import Spares, Threads

PATIENCE = 30  # a descent is given up if this many more steps like the last would not make it a survivor
_PASSES_PER_OPTIMUM = 10
_CYCLES_WORTH_THE_GIL = 1_500_000  # in shorter descents, threads mostly wait for each other


class Optimum(NamedTuple):
    error: float
    centres: np.ndarray


class Workshop:
    """One thread's memory for k and for 2k centres."""

    def __init__(self, points: Points, k: int, threads: Threads) -> None:
        self.points, self.k, self.threads = points, k, threads
        self.single, self.double = KMeans(points, k, threads), KMeans(points, 2 * k, threads)

    def create(self, rng: np.random.Generator) -> Optimum:
        """Spread twice too many centres, and merge them: few starts then miss a cluster."""
        self.double.start(
            kmeans_plus_plus(self.points, 2 * self.k, rng, self.threads, greedy=False)
        ).converge(2)
        return self.descend(merge(self.double, self.k))

    def mix(self, mother: Optimum, father: Optimum, from_mother: np.ndarray, rival: float) -> Optimum:
        """Pair each of the mother's centres with a near one of the father's, and take one of each pair."""
        # Imported late: it takes a third of a second, which other clusterers' workers are spared.
        from scipy.optimize import linear_sum_assignment
        from scipy.spatial.distance import cdist

        _, partners = linear_sum_assignment(cdist(mother.centres, father.centres))
        return self.descend(np.where(from_mother[:, None], mother.centres, father.centres[partners]), rival)

    def breed(self, mother: Optimum, father: Optimum, mutations: np.ndarray, rival: float) -> Optimum:
        """Pool both parents' centres and merge them. Each mutation, a number in [0, 1), merges one more and
        puts a centre on a row, likelier one of a wide cluster."""
        pooled = self.double.start(np.concatenate([mother.centres, father.centres]))
        centres = merge(pooled, self.k - len(mutations))
        if len(mutations):
            spreads = pooled.errors / np.maximum(pooled.sizes, 1e-300)
            rows = roulette(spreads.take(pooled.labels) * self.points.weights, mutations)
            centres = np.concatenate([centres, rows_as_centres(self.points, rows)])
        return self.descend(centres, rival)

    def descend(self, centres: np.ndarray, rival: float = np.inf) -> Optimum:
        self.single.start(centres).descend(rival, PATIENCE)
        return Optimum(self.single.error, self.single.centres.copy())


class Workshops:
    """Runs jobs that each make one optimum, side by side, and counts their passes over the rows."""

    def __init__(self, points: Points, k: int, threads: Threads) -> None:
        self.points, self.k, self.threads = points, k, threads
        self._workshops = Spares(lambda: Workshop(points, k, threads.alone()))

    def run(
        self, jobs: Sequence[Callable[[Workshop], Optimum]], is_late: Callable[[], bool]
    ) -> list[Optimum]:
        """Once it is late, no job but the first is begun."""

        def run_one(job: Callable[[Workshop], Optimum]) -> Optimum | None:
            if job is not jobs[0] and is_late():
                return None
            with self._workshops.borrowed() as workshop:
                return job(workshop)

        cycles = _PASSES_PER_OPTIMUM * pass_cycles(self.points, self.k)
        optima = self.threads.map(run_one, jobs, cycles * len(jobs) if cycles > _CYCLES_WORTH_THE_GIL else 0)
        return [optimum for optimum in optima if optimum]

    @property
    def n_evaluations(self) -> int:
        return sum(shop.single.n_evaluations + shop.double.n_evaluations for shop in self._workshops.idle)


def merge(kmeans: KMeans, k: int) -> np.ndarray:
    """The means of k clusters, made by merging those whose union raises the SSE least."""
    centres, sizes = kmeans.means, kmeans.sizes / kmeans.sizes.sum() + 1e-18
    merge_cheapest(centres, sizes, k, np.empty(len(sizes), np.int64), np.empty(len(sizes)))
    return centres[sizes > 0]


def survivors(optima: list[Optimum], count: int) -> list[Optimum]:
    """The best, in order and without clones."""
    ranked = sorted(optima, key=lambda optimum: optimum.error)
    pairs = pairwise(ranked)
    return [ranked[0], *(later for earlier, later in pairs if later.error > earlier.error * (1 + 1e-9))][
        :count
    ]
