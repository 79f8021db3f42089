"""Our own search for the lowest SSE: local optima, bred with each other. See docs/swarm-kmeans.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from weka_swarm.engine.kmeans import MOST_STEPS, KMeans, partition
from weka_swarm.engine.optima import PATIENCE, Optimum, Workshop, Workshops, survivors
from weka_swarm.engine.summary import Summariser
from weka_swarm.kernels.points import Points
from weka_swarm.options import option
from weka_swarm.search import Algorithm, Candidate, Citation, Cycles, Outcome, Problem

_MUTATION_RATE = 0.7
_MOST_MUTATIONS = 3
_MOST_PAIRED_CENTRES = 1_000  # pairing holds all k² distances
_ROWS_PER_CLUSTER = 50  # the fewest in a summary
_GROWTH = 6  # from one summary to the next


class Effort(NamedTuple):
    population: int
    merged: int  # children of each kind in a generation
    mixed: int
    generations: int
    patience: int  # generations without a better optimum
    summary: int  # its rows
    finalists: int
    encores: int  # generations among the finalists, on the first larger summary


EFFORTS = {
    "fast": Effort(
        population=4, merged=4, mixed=0, generations=2, patience=2, summary=3_000, finalists=2, encores=0
    ),
    "balanced": Effort(
        population=48, merged=2, mixed=6, generations=60, patience=30, summary=15_000, finalists=8, encores=4
    ),
    "thorough": Effort(
        population=96,
        merged=8,
        mixed=24,
        generations=100,
        patience=30,
        summary=60_000,
        finalists=16,
        encores=4,
    ),
}


@dataclass(frozen=True, kw_only=True)
class SwarmKMeans(Algorithm):
    """K-means that does not depend on a lucky start. It breeds local optima with each other, and usually
    reaches the lowest sum of squared errors known."""

    citation = Citation(
        authors=("Pasi Fränti",),
        title="Genetic algorithm with deterministic crossover for vector quantization",
        journal="Pattern Recognition Letters",
        year="2000",
        volume="21",
        number="1",
        pages="61-68",
    )

    max_iter: int = option(
        500, "The greatest number of generations; effort may allow fewer.", flag="I", minimum=1
    )
    effort: str = option("balanced", "How long to search.", choices=tuple(EFFORTS))

    def cycles(self, problem: Problem) -> Cycles:
        effort = EFFORTS[self.effort]
        search = Search(problem, effort._replace(generations=min(effort.generations, self.max_iter - 1)))
        for best in search.evolve():
            yield Candidate(best.error, search)
        return "stalled" if search.has_stalled else "max_iter"

    def finish(self, problem: Problem, best: Candidate) -> Outcome:
        search: Search = best.solution
        if search.summarise:
            problem.details.append(
                ("Rows in the searched summary", str(len(search.workshops.points.weights)))
            )
        run = search.choose()
        return Outcome.of(run, run.error)


class Search:
    """On many rows it evolves on a summary, and then races the best on ever larger ones."""

    def __init__(
        self, problem: Problem, effort: Effort, points: Points | None = None, k: int | None = None
    ) -> None:
        self.problem, self.effort = problem, effort
        self.points, self.k = points or problem.points, k or problem.k
        self.population: list[Optimum] = []
        self.has_stalled = False
        self.size = max(effort.summary, _ROWS_PER_CLUSTER * self.k)
        is_large = len(self.points.weights) > 2 * self.size
        self.summarise = Summariser(self.points, self.k, problem.rng, problem.threads) if is_large else None
        searched = self.summarise(self.size) if self.summarise else self.points
        self.workshops = Workshops(searched, self.k, problem.threads)

    def evolve(self) -> Iterator[Optimum]:
        """Yields the best optimum of the first population, and of each generation after it."""
        effort, rng = self.effort, self.problem.rng
        founders = [
            partial(Workshop.create, rng=own) for own in rng.spawn(effort.population if self.k > 1 else 1)
        ]
        self.population = survivors(self._run(self.workshops, founders), effort.population)
        yield self.population[0]
        idle_generations = 0
        for _ in range(effort.generations):
            self.has_stalled = idle_generations == effort.patience or self.k == 1
            if self.has_stalled:
                return
            record = self.population[0].error
            self.population = self._breed(self.workshops, self.population, effort.population)
            idle_generations = 0 if self.population[0].error < record * (1 - 1e-6) else idle_generations + 1
            yield self.population[0]

    def _breed(self, workshops: Workshops, parents: list[Optimum], count: int) -> list[Optimum]:
        """The best `count` among the parents and a brood of children."""
        rival = parents[-1].error if len(parents) == count else np.inf
        n_mixed = self.effort.mixed if self.k <= _MOST_PAIRED_CENTRES else 0
        plans = [
            self._plan_child(parents, rival, child < n_mixed)
            for child in range(self.effort.merged + self.effort.mixed)
        ]
        return survivors(parents + self._run(workshops, plans), count)

    def _plan_child(self, parents: list[Optimum], rival: float, is_mixed: bool) -> partial[Optimum]:
        draws = self.problem.rng.random(4 + _MOST_MUTATIONS)
        first = int(draws[0] * len(parents))
        second = (first + 1 + int(draws[1] * (len(parents) - 1))) % len(parents)
        mother, father = parents[first], parents[second]
        if is_mixed:
            from_mother = self.problem.rng.random(self.k) < 0.5
            return partial(Workshop.mix, mother=mother, father=father, from_mother=from_mother, rival=rival)
        n_mutations = 1 + int(draws[2] * min(_MOST_MUTATIONS, self.k - 1)) if draws[3] < _MUTATION_RATE else 0
        mutations = draws[4 : 4 + n_mutations]
        return partial(Workshop.breed, mother=mother, father=father, mutations=mutations, rival=rival)

    def choose(self) -> KMeans:
        """The best optimum, on all rows. A summary's favourite may be lucky, so larger ones decide."""
        problem, finalists = self.problem, self.population[: self.effort.finalists if self.summarise else 1]
        size = _GROWTH * self.size
        encores = min(self.effort.encores, self.effort.generations) if self.k > 1 else 0
        while self.summarise and 2 * size < len(self.points.weights) and not problem.spent_budget():
            workshops = Workshops(self.summarise(size), self.k, problem.threads)
            jobs = [partial(Workshop.descend, centres=finalist.centres) for finalist in finalists]
            count, finalists = len(finalists), survivors(self._run(workshops, jobs), len(finalists))
            for _ in range(encores):
                if not problem.spent_budget():
                    finalists = self._breed(workshops, finalists, count)
            finalists, size, encores = finalists[: max(2, count // 4)], _GROWTH * size, 0
        best = self._converge(finalists[0].centres, np.inf)
        for finalist in finalists[1:]:
            if not problem.spent_budget():
                best = min(best, self._converge(finalist.centres, best.error), key=lambda run: run.error)
        return best

    def _converge(self, centres: np.ndarray, rival: float) -> KMeans:
        """On all rows and all threads; given up like a child that cannot catch its rival."""
        run = partition(self.points, centres, self.problem.threads)
        for _ in range(MOST_STEPS):
            before = run.error
            if (
                run.step()
                or run.error - rival > PATIENCE * (before - run.error)
                or self.problem.must_finish()
            ):
                break
        self.problem.evaluations += run.n_evaluations
        return run.fill_empty_clusters()

    def _run(self, workshops: Workshops, jobs: list[partial[Optimum]]) -> list[Optimum]:
        before = workshops.n_evaluations
        optima = workshops.run(jobs, self.problem.is_out_of_time)
        self.problem.evaluations += workshops.n_evaluations - before
        return optima
