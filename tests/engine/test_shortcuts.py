"""Each fast path against the plain way to the same answer."""

import numpy as np
import plain
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from weka_swarm.engine import Assessor, KMeans, contraction, partition, random_solutions, rows_as_centres
from weka_swarm.engine.codes import codes_of
from weka_swarm.engine.solutions import Solutions, SolutionsWithRuns
from weka_swarm.engine.spanning import components, prim
from weka_swarm.kernels.assessment import CLUSTERS, DISTANCES
from weka_swarm.kernels.matching import pair_centres
from weka_swarm.space import Space
from weka_swarm.threads import Threads


@pytest.mark.parametrize("k", [1, 2, 7, 60])
def test_centres_are_paired_as_cheaply_as_by_scipy(k):
    rng = np.random.default_rng(k)
    for left, right in (rng.normal(size=(2, k, 5)), rng.integers(3, size=(2, k, 2)) * 1.0):
        costs, partners = cdist(left, right), pair_centres(left, right)
        assert sorted(partners) == list(range(k))
        assert costs[range(k), partners].sum() == pytest.approx(costs[linear_sum_assignment(costs)].sum())


@pytest.mark.parametrize("kind", plain.KINDS)
@pytest.mark.parametrize("way", [Solutions, SolutionsWithRuns])
def test_solutions_know_their_errors_through_trials_and_steps(kind, way):
    rng = np.random.default_rng(2)
    space, rows = plain.awkward_space(kind, rng)
    k, members = int(rng.choice([5, 40]) if kind != "duplicates" else 5), np.array([0, 1, 1, 2])

    def true_errors(population):
        return [space.points.weights @ plain.squared_distances(rows, one).min(axis=1) for one in population]

    solutions = way(Assessor(space.points, k, Threads(1)), 3)
    solutions.replace(np.arange(3), random_solutions(space.points, 3, k, rng))
    for _ in range(8):
        trials = solutions.centres[members]
        for trial, share in zip(trials, [1, 0.3, 0.01, 0], strict=True):
            c, j = rng.integers(k), rng.integers(rows.shape[1])
            trial[c, j] += share * (rng.uniform(rows[:, j].min(), rows[:, j].max()) - trial[c, j])
        errors = solutions.errors_of(members, trials)
        np.testing.assert_allclose(errors, true_errors(trials), rtol=1e-7)
        solutions.accept(1, trials[1], errors[1])
        before = solutions.errors.copy()
        solutions.take_kmeans_step()
        np.testing.assert_allclose(solutions.errors, true_errors(solutions.centres), rtol=1e-7)
        assert (solutions.errors <= before * (1 + 1e-9)).all()


@pytest.mark.parametrize("wanted", [DISTANCES, DISTANCES + CLUSTERS])
def test_looking_labels_up_equals_measuring_them(wanted):
    rng, counts = np.random.default_rng(0), np.array([2, 9, 3, 6, 6, 4, 10, 5])
    table = plain.table_of(rng.integers(counts, size=(2102, 8)), counts, rng.uniform(0.1, 3, 2102))
    points = Space(table, False).points
    assert codes_of(points)
    rows, lengths = points.dense, np.array([1, 8, 9, 19])
    solutions = random_solutions(points, 4, 19, rng)  # rows as centres have many ties
    solutions[1] = (solutions[1] + solutions[2]) / 2
    result = Assessor(points, 19, Threads(2))(solutions, lengths, wanted)
    for index, k in enumerate(lengths):
        squares = plain.squared_distances(rows, solutions[index, :k]).round(10)
        assert result.squared_errors[index] == pytest.approx(points.weights @ squares.min(axis=1))
        assert result.distance_sums[index] == pytest.approx(points.weights @ np.sqrt(squares.min(axis=1)))
        if wanted & CLUSTERS:
            expected = plain.means(rows, points.weights, squares.argmin(axis=1), k)
            np.testing.assert_allclose(result.means[index, :k], expected, atol=1e-12)


@pytest.mark.parametrize("k", [1, 3, 9, 40])
def test_a_run_that_starts_from_codes_takes_the_same_steps(k):
    rng, counts = np.random.default_rng(k), np.array([2, 9, 3, 6, 6, 4, 10, 5])
    table = plain.table_of(rng.integers(counts, size=(2101, 8)), counts, rng.uniform(0.1, 3, 2101))
    points = Space(table, False).points
    usual, coded = (KMeans(points, k, Threads(2), codes=codes) for codes in (None, codes_of(points)))
    with_twins, rows = random_solutions(points, 2, k, rng)
    with_twins[-1] = with_twins[0]  # a tie for every row, and an empty cluster
    nearly_settled = usual.start(rows).converge(2).means  # short steps, which the margins must survive
    for start in (with_twins, nearly_settled):
        coded.start(start), usual.start(start)
        for _ in range(6):
            assert np.array_equal(coded.labels, usual.labels)
            assert coded.error == pytest.approx(usual.error, rel=1e-12)
            coded.step(), usual.step()


def test_a_third_value_in_a_late_row_rules_codes_out():
    cells = np.eye(6)[np.random.default_rng(0).integers(6, size=(3000, 4))].reshape(3000, -1)
    assert codes_of(Space(plain.table_of(cells), False).points)
    cells[-1, 3] = 0.5
    assert codes_of(Space(plain.table_of(cells), False).points) is None


@pytest.mark.parametrize("kind", plain.KINDS)
def test_the_contracted_tree_has_the_true_longest_edges(kind, monkeypatch):
    monkeypatch.setattr(contraction, "_ROWS_PER_CELL", 60)
    monkeypatch.setattr(contraction, "_LARGE", 50)
    for seed, count in enumerate([1, 4, 12]):
        points = plain.awkward_space(kind, np.random.default_rng(seed), 1500)[0].points
        trees = contraction.tree_with_true_longest_edges(points, count, Threads(2)), prim(points, Threads(1))
        ours, true = (np.sort(tree.lengths) for tree in trees)
        assert len(ours) == len(true)
        np.testing.assert_allclose(ours[-count:], true[-count:], rtol=1e-12)
        parts = [
            components(tree.ends[:, tree.lengths < true[-count] * (1 - 1e-9)], 1500)[0] for tree in trees
        ]
        assert np.array_equal(*parts)


@pytest.mark.parametrize(
    ("centres", "message"),
    [
        ([[0, 1, 2]], "× 2 columns"),
        ([0, 1], "× 2 columns"),
        (np.empty((0, 2)), "× 2"),
        ([[0, np.nan]], "NaN"),
    ],
)
def test_wrong_centres_never_reach_a_kernel(centres, message):
    points = Space(plain.table_of([[0, 0], [2, 0]]), False).points
    with pytest.raises(ValueError, match=message):
        partition(points, centres, Threads(1))
    with pytest.raises(ValueError, match=message):
        Assessor(points, 1, Threads(1))([centres])


def test_solutions_may_be_any_kind_of_array_but_not_too_long():
    assess = Assessor(Space(plain.table_of([[0, 0], [2, 0]]), False).points, 2, Threads(1))
    for solutions in ([[[1, 0]]], np.float32([[[1, 9, 0]]])[:, :, ::2], np.broadcast_to([1.0, 0], (1, 1, 2))):
        assert assess(solutions).squared_errors.tolist() == [2]
    with pytest.raises(ValueError, match="at most 2 centres"):
        assess(np.zeros((1, 3, 2)))
    with pytest.raises(ValueError, match="from 1 to 2"):
        assess(np.zeros((1, 2, 2)), [3])


@pytest.mark.parametrize("row", [-1, 2])
def test_a_row_that_does_not_exist_is_refused(row):
    with pytest.raises(IndexError, match="from 0 to 1"):
        rows_as_centres(Space(plain.table_of([[0], [1]]), False).points, [0, row])
