"""SwarmEM finds planted clusters, at any number of rows and in any units."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.mixture import GaussianMixture

from weka_swarm import SwarmEM

SEEDS = range(1)


def blobs(centres, sizes, seed, deviations=1.0):
    centres = np.asarray(centres, float)
    classes = np.repeat(np.arange(len(centres)), sizes)
    noise = np.random.default_rng(seed).normal(size=(len(classes), centres.shape[1]))
    return centres[classes] + noise * np.broadcast_to(deviations, len(centres))[classes, None], classes


def far_apart(k, width, seed, least=12):
    """Centres in random directions, the nearest two `least` apart."""
    centres = np.random.default_rng([seed, 1]).normal(size=(k, width))
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    return centres * least / distances[distances > 0].min()


def recovery(rows, classes, k, seed, weights=None):
    return ari(classes, SwarmEM(k, random_state=seed).fit(rows, sample_weight=weights).labels_)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("n", [2900, 3200, 50_000])
@pytest.mark.parametrize("centre", [[5, 0, 0, 0], [2.5] * 4])
def test_a_cluster_of_one_row_in_a_hundred_is_as_clear_as_its_true_border_makes_it(centre, n, seed):
    rows, classes = blobs([[0] * 4, centre], [n - n // 100, n // 100], seed)
    by_true_border = rows @ centre > 12.5 + np.log(99)
    assert recovery(rows, classes, 2, seed) >= ari(classes, by_true_border) - 0.06


@pytest.mark.parametrize("seed", SEEDS)
def test_far_groups_of_twenty_rows_are_found_among_many(seed):
    centres = np.vstack([far_apart(3, 5, seed), 2000 * np.eye(5)[:3]])
    rows, classes = blobs(centres, [100_000] * 3 + [20] * 3, seed)
    labels = SwarmEM(6, random_state=seed).fit_predict(rows)
    assert sorted(np.bincount(labels)) == [20] * 3 + [100_000] * 3
    assert ari(classes, labels) == 1


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("cells", [np.s_[0, 0], np.s_[0, :]])
@pytest.mark.parametrize("wild", [2147483647, -999999999, 9999])
def test_a_wild_row_leaves_the_other_clusters_as_they_are(wild, cells, normalize, seed):
    rows, _ = blobs([[0, 0, 0], [15, 0, 0], [30, 0, 15]], 200, seed)
    rows[cells] = wild
    model = SwarmEM(4, normalize=normalize, random_state=seed).fit(rows)
    sizes = np.bincount(model.labels_)
    assert sorted(sizes) == [1, 199, 200, 200]
    np.testing.assert_allclose(np.sqrt(model.covariances_[sizes > 1].diagonal(0, 1, 2)), 1, atol=0.15)


def test_the_reported_tilted_stripes():
    frame = pd.read_csv(Path(__file__).with_name("tilted-stripes.csv"))
    assert [recovery(frame[["x", "y"]], frame["class"], 2, seed) for seed in range(5)] == [1] * 5


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("k", "n", "width", "length"), [(2, 200, 2, 300), (3, 300, 2, 100), (4, 6000, 2, 150), (2, 400, 6, 60)]
)
def test_thin_parallel_stripes_in_any_direction(k, n, width, length, seed):
    rng = np.random.default_rng(seed)
    rows, classes = blobs(np.outer(range(k), np.eye(width)[0]) * 10, n // k, seed)
    rows[:, 1] = rng.uniform(0, length, len(rows))
    rotation = np.linalg.qr(rng.normal(size=(width, width)))[0]
    assert recovery(rows @ rotation, classes, k, seed) == 1


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("n", "width", "ratio"), [(600, 2, 10), (600, 2, 50), (1000, 5, 5), (8000, 20, 2)])
def test_clusters_that_differ_only_in_spread(n, width, ratio, seed):
    rows, classes = blobs(np.zeros((2, width)), n // 2, seed, [1, ratio])
    theirs = GaussianMixture(2, n_init=2, random_state=0).fit_predict(rows)
    assert recovery(rows, classes, 2, seed) >= max(ari(classes, theirs) - 0.02, 0.8)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("k", "n", "width"), [(5, 500, 50), (4, 1000, 90), (1, 300, 40), (1, 2000, 2)])
def test_bic_counts_clusters_of_many_attributes(k, n, width, seed):
    rows, _ = blobs(far_apart(k + 1, width, seed, 41)[:k], n // k, seed)
    assert SwarmEM(None, random_state=seed).fit(rows).n_clusters_ == k


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("across", "down", "size"), [(4, 4, 50), (5, 5, 100), (5, 6, 25)])
def test_bic_counts_the_clusters_of_a_grid(across, down, size, seed):
    rows, _ = blobs(10 * np.indices((across, down)).reshape(2, -1).T, size, seed)
    assert SwarmEM(None, random_state=seed).fit(rows).n_clusters_ == across * down


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("n", [600, 9000, 11_000])
def test_heavy_rows_are_no_evidence_for_more_clusters(n, seed):
    rows, _ = blobs(far_apart(3, 2, seed), n // 3, seed)
    rng, model = np.random.default_rng(seed), SwarmEM(None, random_state=seed)
    for weights in (
        np.full(len(rows), 100.0),
        rng.integers(1, 1000, len(rows)),
        50 * rng.lognormal(size=len(rows)),
    ):
        assert model.fit(rows, sample_weight=weights).n_clusters_ == 3


def planted(seed, n):
    """Far apart, but of unlike sizes, shapes and directions."""
    rng = np.random.default_rng([seed, 2])
    k, width = rng.integers(2, 8), rng.integers(2, 9)
    shares = rng.uniform(1, 6, k)
    rows, classes = blobs(np.zeros((k, width)), (n * shares / shares.sum()).astype(int), seed)
    shapes = np.linalg.qr(rng.normal(size=(k, width, width)))[0] * rng.uniform(0.3, 1.5, (k, 1, width))
    return np.einsum("nij,nj->ni", shapes[classes], rows) + far_apart(k, width, seed, 18)[classes], classes, k


@pytest.mark.parametrize("seed", range(2 * len(SEEDS)))
class TestPlantedClusters:
    @pytest.mark.parametrize("n", [290, 2900, 3200, 32_000])
    def test_on_either_side_of_the_sample_for_a_given_k(self, n, seed):
        assert recovery(*planted(seed, n), seed) == 1

    @pytest.mark.parametrize("n", [980, 9800, 10_400, 104_000])
    def test_on_either_side_of_the_sample_for_learning_k(self, n, seed):
        rows, classes, _ = planted(seed, n)
        assert recovery(rows, classes, None, seed) == 1

    def test_in_other_units(self, seed):
        rows, classes, k = planted(seed, 500)
        factors = 10.0 ** np.random.default_rng(seed).integers(-8, 9, rows.shape[1])
        for n_clusters in (k, None):
            assert recovery((rows + 1e6) * factors, classes, n_clusters, seed) == 1

    def test_with_weights_or_with_repeated_rows(self, seed):
        rows, classes, k = planted(seed, 500)
        counts = np.random.default_rng(seed).integers(1, 60, len(rows))
        for n_clusters in (k, None):
            assert recovery(rows, classes, n_clusters, seed, counts) == 1
            assert recovery(rows.repeat(counts, axis=0), classes.repeat(counts), n_clusters, seed) == 1

    @pytest.mark.parametrize("n", [500, 20_000])
    @pytest.mark.parametrize("wild", [1e4, -1e12])
    def test_with_a_wild_row(self, wild, n, seed):
        rows, classes, k = planted(seed, n)
        rows[0, seed % rows.shape[1]], classes[0] = wild, k
        assert recovery(rows, classes, k + 1, seed) == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_wild_value_in_the_only_attribute_that_parts_two_clusters(seed):
    rows, _ = blobs([[0, 0], [12, 0], [0, 12]], 200, seed)
    rows[0, 0] = 2**31
    for k in (4, None):
        assert sorted(np.bincount(SwarmEM(k, random_state=seed).fit_predict(rows))) == [1, 199, 200, 200]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_small_cluster_counts_when_k_is_learned(seed):
    rows, _ = blobs([[0, 0, 0, 0], [5, 0, 0, 0], [0, 8, 0, 0]], [3000, 30, 3000], seed)
    assert SwarmEM(None, random_state=seed).fit(rows).n_clusters_ == 3


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cluster_too_small_for_the_sample_is_found(seed):
    assert recovery(*blobs([[0, 0, 0, 0], [6, 0, 0, 0]], [49_900, 100], seed), 2, seed) > 0.9


def test_no_seed_ends_with_a_cluster_in_a_heavy_tail():
    rows, classes = load_breast_cancer(return_X_y=True)
    assert min(recovery(rows, classes, 2, seed) for seed in range(25)) > 0.55


@pytest.mark.parametrize("seed", range(3))
def test_one_attribute_with_two_peaks_is_found_among_labels_and_skewed_noise(seed):
    rng = np.random.default_rng(seed)
    classes, others = rng.random((2, 400)) < [[0.3], [0.5]]
    frame = pd.DataFrame(rng.exponential(size=(400, 6))).add_prefix("noise")
    frame["peaks"] = rng.normal(size=400) + 30 * classes
    for j in range(12):
        frame[f"label{j}"] = np.where(rng.random(400) < 0.35, others, rng.integers(4, size=400)).astype(str)
    assert recovery(frame, classes, 2, seed) == 1


@pytest.mark.parametrize("seed", [0, 3])
def test_many_clusters_of_unlike_shapes_are_found_although_no_start_has_them_all(seed):
    rng, k = np.random.default_rng(seed), 16
    classes = np.repeat(np.arange(k), 150)
    shapes = rng.normal(size=(k, 6, 6)) * np.geomspace(3, 0.1, 6)
    rows = 1.2 * rng.normal(size=(k, 6))[classes]
    rows += np.einsum("nij,nj->ni", shapes[classes], rng.normal(size=rows.shape)) / 2
    assert recovery(rows, classes, k, seed) > 0.93


@pytest.mark.parametrize("seed", range(2))
def test_distant_clusters_of_one_shape_are_kept_despite_heavy_tails(seed):
    rng, k = np.random.default_rng(seed), 10
    classes = np.repeat(np.arange(k), 120)
    students_t = rng.normal(size=(len(classes), 25)) / np.sqrt(rng.chisquare(5, (len(classes), 1)) / 5)
    mixing = np.linalg.qr(rng.normal(size=(25, 25)))[0] * np.geomspace(1, 1e-3, 25)
    assert recovery((far_apart(k, 25, seed, least=9)[classes] + students_t) @ mixing.T, classes, k, 0) > 0.95
