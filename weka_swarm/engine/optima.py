"""Make local optima of the SSE, from nothing or from two others. SwarmKMeans searches among these."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from weka_swarm.budget import Budget
from weka_swarm.engine.codes import codes_of
from weka_swarm.engine.cost import pass_cycles
from weka_swarm.engine.evolution import roulette
from weka_swarm.engine.kmeans import KMeans
from weka_swarm.engine.seeding import kmeans_plus_plus, rows_as_centres
from weka_swarm.engine.ward import merge
from weka_swarm.kernels.codes import Codes
from weka_swarm.kernels.matching import pair_centres
from weka_swarm.kernels.points import Points
from weka_swarm.threads import ScratchPool, Threads

PATIENCE = 30  # a descent is given up if this many more steps like the last would not make it a survivor
_PASSES_PER_OPTIMUM = 10
_CYCLES_WORTH_THE_GIL = 1_500_000  # in shorter descents, threads mostly wait for each other


class Optimum(NamedTuple):
    error: float
    centres: np.ndarray
    kmeans: KMeans | None = None  # the run that reached it on all rows, if that was kept


class LocalSearch:
    """Makes optima, one at a time, in the same memory for k and for 2k centres."""

    def __init__(
        self,
        points: Points,
        k: int,
        threads: Threads,
        budget: Budget | None = None,
        codes: Codes | None = None,
    ) -> None:
        self.points, self.k, self.threads, self.budget = points, k, threads, budget
        self.single, self.double = (KMeans(points, each, threads, budget, codes) for each in (k, 2 * k))

    def create(self, rng: np.random.Generator) -> Optimum:
        """Spread twice too many centres, and merge them: few starts then miss a cluster."""
        self.double.start(
            kmeans_plus_plus(self.points, 2 * self.k, rng, self.threads, greedy=False, budget=self.budget)
        ).converge(2)
        return self.descend(merge(self.double, self.k))

    def mix(self, mother: Optimum, father: Optimum, from_mother: np.ndarray, rival: float) -> Optimum:
        """Pair each of the mother's centres with a near one of the father's, and take one of each pair."""
        if mother is father:
            return mother
        partners = pair_centres(mother.centres, father.centres)
        return self.descend(np.where(from_mother[:, None], mother.centres, father.centres[partners]), rival)

    def breed(self, mother: Optimum, father: Optimum, mutations: np.ndarray, rival: float) -> Optimum:
        """Pool both parents' centres and merge them. Each mutation, a number in [0, 1), merges one more and
        puts a centre on a row, likelier one of a wide cluster."""
        if mother is father and not len(mutations):
            return mother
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


class LocalSearchPool:
    """Runs jobs that each make one optimum, side by side."""

    def __init__(self, points: Points, k: int, threads: Threads, budget: Budget) -> None:
        self.points, self.threads, self.budget = points, threads, budget
        self._cycles = _PASSES_PER_OPTIMUM * pass_cycles(points, k)
        # Jobs that raced for the last evaluations would make the result depend on the threads.
        self._is_parallel = self._cycles > _CYCLES_WORTH_THE_GIL and budget.evaluations_left == np.inf
        own_threads = threads.alone() if budget.evaluations_left == np.inf else threads
        codes = codes_of(points)
        self._searches = ScratchPool(lambda: LocalSearch(points, k, own_threads, budget, codes))

    def run(self, jobs: Sequence[Callable[[LocalSearch], Optimum]]) -> list[Optimum]:
        """Once the budget is spent, no job but the first is begun."""

        def run_one(job: Callable[[LocalSearch], Optimum]) -> Optimum | None:
            if job is not jobs[0] and self.budget.spent:
                return None
            optimum = job(search := self._searches.borrow())
            self._searches.give_back(search)
            return optimum

        optima = self.threads.map(run_one, jobs, self._cycles * len(jobs) * self._is_parallel)
        return [optimum for optimum in optima if optimum]


def survivors(optima: list[Optimum], count: int) -> list[Optimum]:
    """The best, in order and without clones."""
    ranked = sorted(optima, key=lambda optimum: optimum.error)
    pairs = pairwise(ranked)
    return [ranked[0], *(later for earlier, later in pairs if later.error > earlier.error * (1 + 1e-9))][
        :count
    ]
