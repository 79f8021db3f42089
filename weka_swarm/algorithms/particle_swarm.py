"""The particle swarm hybrids.

The steps are those of the paper's section 5; docs/particle-swarm.md marks our readings.
"""

import math
from dataclasses import dataclass

import numpy as np

from weka_swarm.engine import kmeans_plus_plus, random_solutions
from weka_swarm.engine.evolution import by_chance, fitness, roulette
from weka_swarm.kernels.assessment import CLUSTERS, DISTANCES
from weka_swarm.options import option
from weka_swarm.search import Candidate, Citation, Cycles, Outcome, PopulationSearch, Problem

_MUTATION_BITS = 20
_CACHED_COORDINATES = 50_000


@dataclass(frozen=True, kw_only=True)
class PSOKMeans(PopulationSearch):
    """Use it to study or apply the particle swarm paper's method, or when far rows should pull less on the
    centres.

    Particle swarm clustering, helped by k-means and by genetic operators. Each particle is a set of centres.
    By default it minimises the sum of distances, not of their squares.
    """

    citation = Citation(
        authors=("Sun Yang", "Luo Ke"),
        title="Clustering method based on improved particle swarm optimization",
        journal="Computer Engineering and Applications",
        year="2009",
        volume="45",
        number="33",
        pages="132-134",
        doi="10.3778/j.issn.1002-8331.2009.33.043",
    )

    max_iter: int = option(50, "The number of iterations.", flag="I", minimum=1)
    swarm_size: int = option(30, "The number of particles.", minimum=2, maximum=10_000)
    objective: str = option(
        "distance", "Minimise the sum of distances, or of squared distances.", choices=("distance", "squared")
    )
    c1: float = option(1.5, "The pull toward a particle's own best position.", minimum=0, maximum=100)
    c2: float = option(2.5, "The pull toward the swarm's best position.", minimum=0, maximum=100)
    max_velocity: float = option(0.14, "The longest move, as a share of each range.", minimum=0, maximum=1)
    position_cap: float = option(
        1.0, "Moves stop at this share of each maximum; the paper has 0.85.", minimum=0, maximum=1
    )
    kmeans_start: bool = option(True, "Start one particle at a converged k-means solution.")
    kmeans_refine: bool = option(True, "After each move, take a k-means step if it lowers the objective.")
    genetic: bool = option(True, "After each iteration, breed children that replace the worst particles.")
    crossover_rate: float = option(0.68, "The probability that two parents cross.", minimum=0, maximum=1)
    mutation_rate: float = option(0.001, "The probability that a coordinate mutates.", minimum=0, maximum=1)
    replaced_share: float = option(0.2, "The share of the swarm that children replace.", minimum=0, maximum=1)

    @property
    def objective_name(self) -> str:
        return "sum of distances" if self.objective == "distance" else "sum of squared errors"

    def cycles(self, problem: Problem) -> Cycles[np.ndarray]:
        rng, (low, high) = problem.rng, problem.bounds
        ceiling = np.maximum(high - (1 - self.position_cap) * np.abs(high), low)
        speed_limit = self.max_velocity * (high - low)

        positions = random_solutions(problem.points, self.swarm_size, problem.k, rng)  # 1
        if self.kmeans_start:
            start = kmeans_plus_plus(problem.points, problem.k, rng, problem.threads, budget=problem.budget)
            positions[0] = problem.kmeans(start).converge().centres
        velocities = speed_limit * rng.uniform(-1, 1, positions.shape)
        own_best, own_best_costs = positions.copy(), self.measure(problem, positions)[0]  # 2
        swarm_best = best_of(own_best, own_best_costs, Candidate(np.inf, positions[0]))

        for iteration in range(self.max_iter):
            for batch in batches(positions):
                x, v = positions[batch], velocities[batch]
                pulls = rng.random((2, *x.shape))
                v = self.accelerate(iteration, v, own_best[batch] - x, swarm_best.solution - x, pulls)
                velocities[batch] = v = confine(v, -speed_limit, speed_limit)  # 3
                positions[batch] = confine(x + v, low, ceiling)  # 4
            costs, means = self.measure(problem, positions, self.kmeans_refine)  # 5, 6
            if self.kmeans_refine:
                keep_better(positions, costs, means, self.measure(problem, means)[0])
            keep_better(own_best, own_best_costs, positions, costs)  # 7
            swarm_best = best_of(own_best, own_best_costs, swarm_best)  # 8
            if self.genetic:
                born = self.breed(problem, positions, costs, ceiling)
                own_best[born], own_best_costs[born], velocities[born] = positions[born], costs[born], 0
                swarm_best = best_of(own_best, own_best_costs, swarm_best)
            yield swarm_best
        return None

    def measure(
        self, problem: Problem, positions: np.ndarray, with_means: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """J of each position, and perhaps the means of its clusters."""
        assessment = problem.assess.unchecked(
            positions, wanted=DISTANCES * (self.objective == "distance") + CLUSTERS * with_means
        )
        costs = assessment.distance_sums if self.objective == "distance" else assessment.squared_errors
        return costs, assessment.means

    def accelerate(
        self,
        iteration: int,
        velocities: np.ndarray,
        to_own: np.ndarray,
        to_swarm: np.ndarray,
        pulls: np.ndarray,
    ) -> np.ndarray:
        """Formula 1."""
        inertia = 0.8 - 0.2 * (1 + iteration) / self.max_iter
        return inertia * velocities + self.c1 * pulls[0] * to_own + self.c2 * pulls[1] * to_swarm

    def breed(
        self, problem: Problem, positions: np.ndarray, costs: np.ndarray, ceiling: np.ndarray
    ) -> np.ndarray:
        """Section 5.2: the best children take the places of the worst particles. Returns those places."""
        rng, (low, high) = problem.rng, problem.bounds
        children = positions[roulette(fitness(costs), rng.random(len(costs)))]
        recombine(children, self.crossover_rate, rng)
        mutate(children, self.mutation_rate, low, high, ceiling, rng)
        child_costs = self.measure(problem, children)[0]
        count = round(self.replaced_share * len(costs))
        best, worst = child_costs.argsort(kind="stable")[:count], costs.argsort(kind="stable")[::-1][:count]
        positions[worst], costs[worst] = children[best], child_costs[best]
        return worst

    def finish(self, problem: Problem, best: Candidate[np.ndarray]) -> Outcome:
        # No k-means here: means minimise squared distances, and would raise the sum of distances.
        outcome = problem.outcome(problem.kmeans(best.solution))
        return outcome._replace(objective=self.measure(problem, outcome.centres[None])[0][0])


def batches(positions: np.ndarray) -> list[slice]:
    """A few particles at a time, so that numpy's intermediate arrays stay in the cache."""
    size = 1 + _CACHED_COORDINATES // math.prod(positions.shape[1:])
    return [slice(first, first + size) for first in range(0, len(positions), size)]


def best_of(positions: np.ndarray, costs: np.ndarray, so_far: Candidate[np.ndarray]) -> Candidate[np.ndarray]:
    best = costs.argmin()
    return Candidate(costs[best], positions[best].copy()) if costs[best] < so_far.objective else so_far


def confine(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.minimum(np.maximum(values, low), high)


def keep_better(
    positions: np.ndarray, costs: np.ndarray, rivals: np.ndarray, rival_costs: np.ndarray
) -> None:
    np.copyto(positions, rivals, where=(rival_costs < costs)[:, None, None])
    np.minimum(costs, rival_costs, out=costs)


def recombine(children: np.ndarray, rate: float, rng: np.random.Generator) -> None:
    """Discrete recombination of neighbours: each child takes each coordinate from either parent."""
    pairs = children[: len(children) // 2 * 2].reshape(-1, 2, *children.shape[1:])
    crossing = by_chance(len(pairs), rate, rng)
    for batch in batches(pairs[: len(crossing)]):
        parents = pairs[crossing[batch]]
        from_mate = rng.integers(2, size=parents.shape, dtype=bool)
        pairs[crossing[batch]] = np.where(from_mate, parents[:, ::-1], parents)


def mutate(
    children: np.ndarray,
    rate: float,
    low: np.ndarray,
    high: np.ndarray,
    ceiling: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """The breeder mutation: ± ½ range Σ αᵢ 2⁻ⁱ, with each αᵢ 1 once in twenty times."""
    places = by_chance(children.size, rate, rng)
    if len(places):
        columns, draws = places % children.shape[2], rng.random((len(places), _MUTATION_BITS + 1))
        sizes = (draws[:, 1:] < 1 / _MUTATION_BITS) @ 0.5 ** np.arange(_MUTATION_BITS)
        moved = children.flat[places] + np.where(draws[:, 0] < 0.5, -0.5, 0.5) * (high - low)[columns] * sizes
        children.flat[places] = confine(moved, low[columns], ceiling[columns])
