"""Genetic k-means that learns k. The numbers are the paper's sections; docs/genetic.md marks our readings."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from weka_swarm.engine import Assessment, random_solutions, rows_as_centres
from weka_swarm.engine.evolution import by_chance, roulette
from weka_swarm.engine.ward import count_clear_groups
from weka_swarm.kernels.assessment import CLUSTERS, SILHOUETTES
from weka_swarm.kernels.points import Points
from weka_swarm.kernels.population import measure_spacing, merge_nearest
from weka_swarm.options import option
from weka_swarm.search import Algorithm, Candidate, Citation, Cycles, Outcome, Problem

_MOST_GENES = 20_000_000  # in a population whose longest individual the user has not chosen
_USUAL_BOUND, _HIGHEST_BOUND = 10, 200  # on k, unless the user chooses one
_TINY_SHARE = 0.005  # of the rows; less among more than _USUAL_BOUND clusters
_MOST_FINALISTS = 10
_LEARNING_PACE = 4  # a long individual closes this part of its lead in a generation


class Population(NamedTuple):
    """1.1: an individual is a list of centres, of its own length."""

    centres: np.ndarray  # individuals × the greatest length × columns
    lengths: np.ndarray


Records = dict[int, tuple[float, np.ndarray]]  # by length, the greatest fitness so far and its centres


@dataclass(frozen=True, kw_only=True)
class GeneticKMeans(Algorithm):
    """Use it to study or apply the genetic paper's method, which learns the number of round clusters.

    K-means inside a genetic algorithm that learns the number of clusters. It looks for centres that are
    far apart and clusters that are tight.
    """

    citation = Citation(
        authors=("Tang Zhaoxia",),
        title="K-means Clustering Algorithm Based on Improved Genetic Algorithm",
        journal="Journal of Chengdu University (Natural Science)",
        year="2011",
        volume="30",
        number="2",
        pages="162-164",
    )

    n_clusters: int | None = option(
        None, "The number of clusters; learned if unset.", flag="N", minimum=1, optional=int
    )
    max_iter: int = option(100, "The greatest number of generations.", flag="I", minimum=1)
    max_clusters: int | None = option(
        None,
        "The most clusters to try; if unset, 10 unless there are more clear groups.",
        minimum=2,
        optional=int,
    )
    criterion: str = option(
        "paper",
        "The fitness: the paper's ratio of separation to spread, or the simplified silhouette.",
        choices=("paper", "silhouette"),
    )
    population_size: int = option(30, "The number of individuals.", minimum=2, maximum=10_000)
    crossover_rate: float = option(0.25, "The probability that an individual crosses.", minimum=0, maximum=1)
    mutation_rate: float = option(0.01, "The probability that a coordinate mutates.", minimum=0, maximum=1)
    patience: int = option(
        10, "Stop when the mean fitness has not risen for this many generations.", minimum=1
    )
    improved: bool = option(
        True, "Use the paper's improvements: learning k, the diversity gate and adaptive mutation."
    )

    @property
    def objective_name(self) -> str:
        return "separation over spread" if self.criterion == "paper" else "simplified silhouette"

    @property
    def maximises(self) -> bool:
        return True

    def most_clusters(self, points: Points) -> int:
        affordable = _MOST_GENES // (self.population_size * points.width)
        n = max(len(points.weights), points.weights.sum())  # a weight may stand for repeated rows
        highest = max(2, min(math.isqrt(int(n)), affordable, _HIGHEST_BOUND))
        return self.n_clusters or self.max_clusters or highest

    def bound_on_k(self, problem: Problem) -> int:
        """Without clear groups the fitness hardly depends on k, and chance would choose among many."""
        if self.n_clusters or self.max_clusters or problem.k <= _USUAL_BOUND:
            return problem.k
        groups = count_clear_groups(problem.points, problem.k, problem.threads, problem.budget)
        # Individuals must start longer than the truth, since merging is what mends their first centres.
        return min(problem.k, _USUAL_BOUND + 2 * max(0, groups + 1 - _USUAL_BOUND))

    def cycles(self, problem: Problem) -> Cycles[Records]:
        rng, size = problem.rng, self.population_size
        problem.k = self.bound_on_k(problem)
        learns_k = self.n_clusters is None and problem.k > 2
        lengths = rng.integers(2, problem.k + 1, size) if learns_k else np.full(size, problem.k)
        population = Population(random_solutions(problem.points, size, problem.k, rng), lengths)  # 1.2
        records: Records = {}
        best_mean, stalled = -1.0, 0
        for _ in range(self.max_iter):
            population = population._replace(centres=problem.assess.unchecked(*population).means)  # 1.3
            fitnesses, assessment = self.measure(problem, population)  # 1.4
            fittest = fitnesses.argmax()
            keep_records(records, population, fitnesses)
            yield Candidate(fitnesses[fittest], records)

            mean = fitnesses.sum() / size  # 1.9
            best_mean, stalled = (mean, 0) if mean > best_mean * 1.001 else (best_mean, stalled + 1)
            if stalled == self.patience:
                return "stalled"

            if self.improved and learns_k:
                learn_length(problem, population, assessment, population.lengths[fittest])  # 1.5
            mates = roulette(fitnesses, rng.random(size))  # 1.6
            children = cross(population, mates, self.crossover_rate, rng.random((3, size)), learns_k)  # 1.7
            is_admitted = (
                spacing(children)[1] > spacing(population)[1] if self.improved else np.full(size, True)
            )
            is_admitted[fittest] = False
            for member, child in zip(population, children, strict=True):
                member[is_admitted] = child[is_admitted]
            reach = mutation_reach(fitnesses) if self.improved else 1.0 * (np.arange(size) != fittest)
            mutate(population.centres, reach, self.mutation_rate, problem.bounds, rng)  # 1.8
        return None

    def measure(self, problem: Problem, population: Population) -> tuple[np.ndarray, Assessment]:
        """Formula 2, or the silhouette.

        Tiny clusters and those without spread count in neither. It is 0 if a cluster is empty, or if all
        but one are tiny.
        """
        wanted = CLUSTERS + SILHOUETTES * (self.criterion == "silhouette")
        assessment = problem.assess.unchecked(*population, wanted)
        sizes, separation = assessment.totals.weights, spacing(population)[0]
        spreads = assessment.totals.errors / np.maximum(sizes, 1e-300)
        is_sizeable = sizes > self.tiny_size(problem, population.lengths[:, None])
        counts = is_sizeable & (spreads > 1e-14 * separation[:, None])
        is_valid = ((sizes > 0).sum(axis=1) == population.lengths) & (is_sizeable.sum(axis=1) > 1)
        if self.criterion == "silhouette":
            silhouettes = (assessment.totals.silhouettes * counts).sum(axis=1)
            return is_valid * silhouettes / problem.points.weights.sum(), assessment
        total_spread = np.maximum(spreads.sum(axis=1, where=counts), 1e-300)
        return is_valid * separation * counts.sum(axis=1) / total_spread, assessment

    def tiny_size(self, problem: Problem, k: np.ndarray) -> np.ndarray | float:
        """While k is learned, a few far rows against all the others must not pass for the best clustering."""
        if self.n_clusters:
            return 0.0
        weights = problem.points.weights
        return np.maximum(weights.min(), _TINY_SHARE * weights.sum() * np.minimum(1, _USUAL_BOUND / k))

    def finish(self, problem: Problem, best: Candidate[Records]) -> Outcome:
        """The lengths are compared at convergence: before that, a lucky mutation can flatter any of them."""
        finalists = sorted(best.solution.values(), key=lambda record: -record[0])[:_MOST_FINALISTS]
        winner = self.converge(problem, finalists[0][1])
        for _, centres in finalists[1:]:
            if not problem.budget.spent:
                winner = max(winner, self.converge(problem, centres), key=lambda outcome: outcome.objective)
        if self.n_clusters is None:
            problem.details.append(
                ("Number of clusters learned", f"{len(winner.centres)} (of at most {problem.k})")
            )
        return winner

    def converge(self, problem: Problem, centres: np.ndarray) -> Outcome:
        outcome = problem.outcome(problem.kmeans(centres).converge())
        fitnesses, _ = self.measure(
            problem, Population(outcome.centres[None], np.array([len(outcome.centres)]))
        )
        return outcome._replace(objective=fitnesses[0])


def keep_records(records: Records, population: Population, fitnesses: np.ndarray) -> None:
    order = (-fitnesses).argsort(kind="stable")[::-1]
    fittest = dict(zip(population.lengths[order].tolist(), order.tolist(), strict=True))
    for length, index in fittest.items():
        if length not in records or fitnesses[index] >= records[length][0]:
            records[length] = fitnesses[index], population.centres[index, :length].copy()


def spacing(population: Population) -> np.ndarray:
    """Two rows: the least squared distance between centres, and the diversity of formula 3."""
    result = np.empty((2, len(population.lengths)))
    measure_spacing(*population, result)
    return result


def learn_length(problem: Problem, population: Population, assessment: Assessment, best_length: int) -> None:
    """Short individuals gain the farthest row of their largest cluster; long ones merge two centres."""
    centres, lengths = population
    short = np.flatnonzero(lengths < best_length)
    merge_nearest(centres, lengths, lengths + (best_length - lengths) // _LEARNING_PACE)
    if len(short):
        largest = assessment.totals.weights[short].argmax(axis=1)
        farthest_rows = assessment.totals.farthest_rows[short, largest]
        centres[short, lengths[short]] = rows_as_centres(problem.points, farthest_rows)
        lengths[short] += 1


def cross(
    population: Population, mates: np.ndarray, rate: float, draws: np.ndarray, any_length: bool
) -> Population:
    """Each individual's head and its mate's tail, cut between centres; at one point if k is fixed."""
    centres, lengths = population
    size, longest, _ = centres.shape
    crosses = (draws[0] < rate) & (longest > 1)
    own_cuts = 1 + (draws[1] * (lengths - 1)).astype(np.int64)
    mate_cuts = 1 + (draws[2] * (lengths[mates] - 1)).astype(np.int64) if any_length else own_cuts
    places = np.arange(longest)
    is_tail = crosses[:, None] & (places >= own_cuts[:, None])
    tail = (mates * longest)[:, None] + np.minimum(places + (mate_cuts - own_cuts)[:, None], longest - 1)
    sources = np.where(is_tail, tail, np.arange(size * longest).reshape(size, longest))
    child_lengths = np.where(crosses, np.minimum(own_cuts + lengths[mates] - mate_cuts, longest), lengths)
    return Population(centres.reshape(size * longest, -1).take(sources, axis=0), child_lengths)


def mutation_reach(fitnesses: np.ndarray) -> np.ndarray:
    """From 0 for the best individual to 1 for the worst."""
    shortfalls = fitnesses.max() - fitnesses
    return shortfalls / max(shortfalls.max(), 1e-300)


def mutate(
    centres: np.ndarray, reach: np.ndarray, rate: float, bounds: np.ndarray, rng: np.random.Generator
) -> None:
    """Formula 4: a gene moves a share |m| of the way to its upper (m ≥ 0) or lower bound."""
    genes = by_chance(centres.size, rate, rng)
    m = reach[genes // centres[0].size] * rng.uniform(-1, 1, len(genes))
    values = centres.flat[genes]
    centres.flat[genes] = values + np.abs(m) * (
        bounds[(m >= 0).astype(int), genes % centres.shape[2]] - values
    )
