"""The one driver of every algorithm: budgets, cancelling, best so far, history, stop reason."""

import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from weka_swarm.engine import Assessor, KMeans, distinct_rows, partition
from weka_swarm.kernels.ledger import ERROR, WEIGHT
from weka_swarm.model import Mixture, Model
from weka_swarm.options import Option, option, options_of
from weka_swarm.prediction import predict
from weka_swarm.space import Encoding, Space
from weka_swarm.table import Table
from weka_swarm.threads import Threads, never

_FINISHING_GRACE = 1.25  # times max_time, until which the best so far is still polished


@dataclass(frozen=True)
class Citation:
    authors: tuple[str, ...]
    title: str
    journal: str = ""
    year: str = ""
    volume: str = ""
    number: str = ""
    pages: str = ""
    doi: str = ""


class Candidate(NamedTuple):
    objective: float
    solution: Any  # centres, a KMeans run, or what the algorithm's own `finish` expects


# Yields the best candidate of each cycle. It may return why it stopped before `max_iter`.
Cycles = Generator[Candidate, None, str | None]


class Outcome(NamedTuple):
    centres: np.ndarray
    labels: np.ndarray
    ledger: np.ndarray
    objective: float
    mixture: Mixture | None = None

    @classmethod
    def of(cls, kmeans: KMeans, objective: float) -> "Outcome":
        if kmeans.has_empty_cluster:  # rows that differ by less than rounding
            kmeans = partition(kmeans.points, kmeans.centres[kmeans.sizes > 0], kmeans.threads)
        return cls(kmeans.centres, kmeans.labels, kmeans.state.ledger, objective)


class Problem:
    """What an algorithm works on, and where it leaves what it has to report."""

    def __init__(self, space: Space, k: int, algorithm: "Algorithm", started: float) -> None:
        self.space, self.points, self.threads = space, space.points, space.threads
        self.k = k  # the number of clusters; for an algorithm that learns it, the greatest
        self.details: list[tuple[str, str]] = []
        self.notes: list[str] = []
        self.extras: dict[str, Any] = {}  # further attributes of the fitted estimator
        self.evaluations = 0  # besides those that `assess` counts
        self._algorithm, self._started = algorithm, started

    @cached_property
    def rng(self) -> np.random.Generator:
        seed = self._algorithm.random_state
        return np.random.default_rng(None if seed is None else int(seed) % 2**32)

    @cached_property
    def assess(self) -> Assessor:
        return Assessor(self.points, self.k, self.threads)

    @property
    def n_evaluations(self) -> int:
        return self.evaluations + (self.assess.n_evaluations if "assess" in vars(self) else 0)

    def kmeans(self, centres: np.ndarray) -> KMeans:
        return partition(self.points, centres, self.threads)

    def converged_kmeans(self, centres: np.ndarray) -> KMeans:
        kmeans = self.kmeans(centres).converge(is_late=self.must_finish)
        self.evaluations += kmeans.n_evaluations
        return kmeans

    def kmeans_cycles(self, centres: np.ndarray, max_iter: int) -> Cycles:
        """A cycle for each k-means iteration. The run itself is the solution: later steps improve it."""
        kmeans = self.kmeans(centres)
        self.evaluations += 1
        has_budget = self._algorithm.max_time is not None or self._algorithm.max_evaluations is not None
        while (steps_left := max_iter + 1 - kmeans.n_evaluations) > 0:
            errors, has_converged = kmeans.advance(1 if has_budget else steps_left)
            self.evaluations += len(errors)
            for error in errors:
                yield Candidate(error, kmeans)
            if has_converged:
                return "converged"
        return "max_iter"

    def is_out_of_time(self, grace: float = 1.0) -> bool:
        max_time = self._algorithm.max_time
        return max_time is not None and time.perf_counter() - self._started >= max_time * grace

    def must_finish(self) -> bool:
        return self.is_out_of_time(_FINISHING_GRACE)

    def spent_budget(self) -> str | None:
        max_evaluations = self._algorithm.max_evaluations
        if max_evaluations is not None and self.n_evaluations >= max_evaluations:
            return "max_evaluations"
        return "max_time" if self.is_out_of_time() else None


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """Options, and a generator that yields once per cycle. The defaults are WEKA's."""

    citation: ClassVar[Citation]
    seeded: ClassVar[bool] = True
    density_based: ClassVar[bool] = False

    n_clusters: int | None = option(2, "The number of clusters.", flag="N", minimum=1)
    random_state: int | None = option(1, "The seed of the random numbers.", flag="S", optional=int)
    max_iter: int = option(500, "The greatest number of iterations.", flag="I", minimum=1)
    max_time: float | None = option(
        None, "Stop searching after this many seconds, and finish the best so far.", minimum=0, optional=float
    )
    max_evaluations: int | None = option(
        None, "Stop after the cycle that reaches this many evaluated solutions.", minimum=1, optional=int
    )
    n_jobs: int | None = option(
        None,
        "The number of threads; all usable cores if unset, 0 or -1.",
        flag="num-slots",
        minimum=-1,
        optional=int,
    )
    normalize: bool = option(True, "Scale each numeric attribute to the range 0 to 1.", flag="dont-normalize")

    def __post_init__(self) -> None:
        for declared in _options(type(self)):
            if (value := getattr(self, declared.name)) is not declared.default:
                declared.check(value)

    @property
    def objective_name(self) -> str:
        return "sum of squared errors"

    @property
    def maximises(self) -> bool:
        return False

    def most_clusters(self, space: Space) -> int:
        assert self.n_clusters is not None, "an algorithm that learns k overrides this"
        return self.n_clusters

    def cycles(self, problem: Problem) -> Cycles:
        raise NotImplementedError

    def finish(self, problem: Problem, best: Candidate) -> Outcome:
        """Turn the best candidate into the result. By default, centres are run to k-means convergence."""
        is_run = isinstance(best.solution, KMeans)
        kmeans = (best.solution if is_run else problem.converged_kmeans(best.solution)).fill_empty_clusters()
        return Outcome.of(kmeans, kmeans.error)


_options: Callable[[type], list[Option]] = cache(options_of)


@dataclass(frozen=True)
class Fit:
    model: Model
    labels: np.ndarray  # of every row of the table
    encoding: Encoding
    extras: dict[str, Any] = field(default_factory=dict)


def fit(algorithm: Algorithm, table: Table, cancelled: Callable[[], bool] = never) -> Fit:
    started = time.perf_counter()
    space = Space(table, algorithm.normalize, Threads(algorithm.n_jobs, cancelled))
    wanted = int(algorithm.most_clusters(space))
    problem = Problem(space, len(distinct_rows(space.points, wanted)), algorithm, started)
    best, history, stop_reason = _search(algorithm, problem)
    outcome = algorithm.finish(problem, best)
    if (
        algorithm.n_clusters is not None
        and (k := problem.k if outcome.mixture else len(outcome.centres)) < wanted
    ):
        rows, clusters = ("row", "is 1 cluster") if k == 1 else ("rows", f"are {k} clusters")
        problem.notes.append(f"The data has only {k} distinct {rows}, so there {clusters}, not {wanted}.")

    encoding = space.encoding
    centres = encoding.to_model(outcome.centres)
    model = Model(
        fills=encoding.fills,
        offsets=encoding.offsets,
        scales=encoding.scales,
        centres=centres,
        centroids=encoding.to_users_units(centres),
        sizes=outcome.ledger[:, WEIGHT].copy(),
        inertia=float(np.add.reduce(outcome.ledger[:, ERROR])),
        squared_error=space.simple_kmeans_error(outcome.centres, outcome.ledger),
        objective=float(outcome.objective),
        objective_name=algorithm.objective_name,
        history=np.array(history),
        n_iter=len(history),
        n_evaluations=problem.n_evaluations,
        stop_reason=stop_reason,
        details=tuple(problem.details),
        notes=tuple(problem.notes),
        mixture=outcome.mixture,
    )
    has_every_row = space.kept_rows is None
    labels = (
        outcome.labels.view(np.int32) if has_every_row else predict(model, encoding, table, space.threads)
    )
    return Fit(model, labels, encoding, problem.extras)


def _search(algorithm: Algorithm, problem: Problem) -> tuple[Candidate, list[float], str]:
    sign = -1.0 if algorithm.maximises else 1.0
    cycles = algorithm.cycles(problem)
    best = next(cycles)
    history = [best.objective]
    while not (stop_reason := problem.spent_budget()):
        problem.threads.check()
        try:
            candidate = next(cycles)
        except StopIteration as end:
            return best, history, end.value or "max_iter"
        if sign * candidate.objective <= sign * best.objective:
            best = candidate
        history.append(best.objective)
    return best, history, stop_reason
