"""The driver, budgets, and algorithms that run other algorithms."""

import inspect
import itertools
import time
from dataclasses import dataclass

import numpy as np
import plain
import pytest
from sklearn.datasets import make_blobs

from weka_swarm import budget
from weka_swarm.algorithms import ALGORITHMS, AGNESKMeans, FastKMeans, IABCKMeans, SwarmKMeans
from weka_swarm.engine import random_solutions
from weka_swarm.errors import Cancelled, InputError
from weka_swarm.options import options_of
from weka_swarm.search import Algorithm, Candidate, PopulationSearch, fit, solve

BLOBS, CLASSES = make_blobs(600, 3, centers=5, center_box=(-40, 40), random_state=1)
UNIFORM = plain.table_of(np.random.default_rng(0).random((2000, 6)))


@dataclass(frozen=True, kw_only=True)
class BestK(Algorithm):
    """The k, up to n_clusters, with the best ratio of Calinski and Harabasz."""

    maximises = True

    def cycles(self, problem):
        n, total = len(problem.points.weights), solve(SwarmKMeans(n_clusters=1), problem).objective
        for k in range(2, problem.k + 1):
            found = solve(SwarmKMeans(n_clusters=k), problem)
            ratio = (total - found.objective) / (k - 1) / (found.objective / (n - k))
            yield Candidate(ratio, found.centres)


def test_a_short_algorithm_runs_another_for_several_k():
    assert len(inspect.getsource(BestK).splitlines()) < 25
    result = fit(BestK(n_clusters=9), plain.table_of(BLOBS))
    assert plain.accuracy(result.labels, CLASSES) == 1
    assert (len(result.model.centres), result.model.n_iter, result.model.notes) == (5, 8, ())
    alone = fit(SwarmKMeans(n_clusters=9), plain.table_of(BLOBS)).model.n_evaluations
    assert result.model.n_evaluations > 2 * alone


def test_stop_reaches_into_a_sub_search():
    polls = itertools.count()
    with pytest.raises(Cancelled):
        fit(BestK(n_clusters=9), UNIFORM, lambda: next(polls) > 50)
    assert next(polls) < 60


def test_a_sub_search_takes_other_rows_and_keeps_to_its_own_budget():
    problem = plain.problem_on(BLOBS, 5)
    other = plain.table_of([[0, 0], [2, 0], [1000, 1], [1002, 1]])
    assert solve(SwarmKMeans(normalize=False), problem, other).objective == 4
    before, points = problem.budget.n_evaluations, plain.problem_on(BLOBS[:, :2] * 7, 5).points
    found = solve(IABCKMeans(n_clusters=5, max_evaluations=200), problem, points)
    assert 200 <= problem.budget.n_evaluations - before <= 250
    assert found.centres.shape == (5, 2)
    assert plain.accuracy(found.labels, CLASSES) > 0.75


def variants():
    """Each algorithm as it comes, and with a population far beyond the budget."""
    for algorithm in [*ALGORITHMS.values(), BestK]:
        yield pytest.param(algorithm, {}, id=algorithm.__name__)
        for option in options_of(algorithm):
            if option.name.endswith("_size") or option.name == "n_init":
                yield pytest.param(algorithm, {option.name: 700}, id=f"{algorithm.__name__}-{option.name}")
            if option.name == "n_clusters" and option.optional:
                yield pytest.param(algorithm, {option.name: None}, id=f"{algorithm.__name__}-any-k")


@pytest.mark.parametrize(("algorithm", "options"), list(variants()))
def test_no_algorithm_spends_a_quarter_more_evaluations_than_it_may(algorithm, options):
    for limit, k in [(100, 40), (137, 3), (400, 12)]:
        one, two = (
            fit(algorithm(**{"n_clusters": k, **options}, max_evaluations=limit, n_jobs=n_jobs), UNIFORM)
            for n_jobs in (1, 2)
        )
        assert one.model.n_evaluations <= 1.25 * limit
        assert np.isfinite(one.model.history).all()
        assert np.array_equal(one.labels, two.labels)


def test_the_count_is_of_the_passes_that_were_made():
    @dataclass(frozen=True, kw_only=True)
    class Thrice(Algorithm):
        def cycles(self, problem):
            for _ in range(3):
                solutions = random_solutions(problem.points, 7, problem.k, problem.rng)
                yield Candidate(problem.assess(solutions).squared_errors[0], solutions[0])

    assert fit(Thrice(), UNIFORM).model.history_evaluations.tolist() == [7, 14, 21]


@pytest.fixture
def slow_clock(monkeypatch):
    """Each look at the clock takes a millisecond, whatever the machine does."""
    looks = itertools.count()
    clock = type(time)("time")
    clock.perf_counter = lambda: next(looks) / 1000
    monkeypatch.setattr(budget, "time", clock)
    return clock


def test_agnes_gives_up_a_tree_that_it_has_no_time_for(slow_clock):
    rows, classes = make_blobs(30_000, 20, centers=4, random_state=0)
    result = fit(AGNESKMeans(n_clusters=4, max_time=0.05), plain.table_of(rows))
    assert slow_clock.perf_counter() <= 0.05 * 1.25
    assert "too short to link all rows" in result.model.notes[0]
    assert plain.accuracy(result.labels, classes) == 1


@pytest.mark.parametrize("name", ["IABCKMeans", "GeneticKMeans", "PSOKMeans", "SwarmKMeans"])
def test_every_population_search_stops_on_patience(name):
    hasty, patient = (
        fit(ALGORITHMS[name](n_clusters=5, patience=patience), plain.table_of(BLOBS)).model
        for patience in (2, 25)
    )
    assert hasty.stop_reason == "stalled"
    assert hasty.n_iter + 20 <= patient.n_iter


@pytest.mark.parametrize(
    ("objectives", "history"),
    [([5, 7, 3, 4, 4, 4, 1], [5, 5, 3, 3, 3, 3]), ([np.nan, 2, np.nan], [np.nan, 2, 2])],
)
def test_the_history_is_the_best_so_far(objectives, history):
    @dataclass(frozen=True, kw_only=True)
    class Scripted(PopulationSearch):
        def cycles(self, problem):
            yield from (Candidate(objective, BLOBS[:2]) for objective in objectives)

    np.testing.assert_array_equal(fit(Scripted(patience=3), plain.table_of(BLOBS)).model.history, history)


def test_an_algorithm_that_yields_nothing_is_told_so():
    class Silent(Algorithm):
        def cycles(self, problem):
            yield from ()

    with pytest.raises(InputError, match="must yield at least one"):
        fit(Silent(), UNIFORM)


def test_the_best_centres_are_safe_from_later_changes():
    class Restless(Algorithm):
        def cycles(self, problem):
            centres = np.array([[0.05], [0.5], [0.95]])
            yield Candidate(1, centres)
            centres[:] = [[0.0], [0.1], [0.7]]
            yield Candidate(2, centres)

    rows = plain.table_of([[0], [1], [5], [5.1], [9], [10]])
    assert fit(Restless(n_clusters=3), rows).labels.tolist() == [0, 0, 1, 1, 2, 2]


def test_a_start_that_would_overflow_once_scaled_is_refused():
    table = plain.table_of(np.c_[np.arange(10) * 1e-200, np.arange(10)])
    assert len(fit(FastKMeans(init=[[1e-200, 0], [0, 5]]), table).model.sizes) == 2
    with pytest.raises(InputError, match="2 × 2 finite numbers"):
        fit(FastKMeans(init=[[1e149, 0], [0, 5]]), table)
