"""The two kinds of model that SwarmAuto weighs, each fitted to one table and measured on its graph."""

from typing import NamedTuple

import numpy as np

from weka_swarm.algorithms.mixture_search import MixtureSearch
from weka_swarm.algorithms.swarm import SwarmKMeans
from weka_swarm.algorithms.swarm_em import SwarmEM
from weka_swarm.algorithms.swarm_graph import TOLL, SwarmGraph, as_clusters
from weka_swarm.auto.columns import with_codes_as_labels
from weka_swarm.auto.unimodal import has_two_peaks, normal_scores, unrounded
from weka_swarm.graph import cohesion
from weka_swarm.graph.cohesion import Partition
from weka_swarm.graph.cuts import CutSearch, as_matrix, contracted
from weka_swarm.graph.prototypes import prototypes
from weka_swarm.mixture.em import EM
from weka_swarm.model import Clusters, Union, View
from weka_swarm.prediction import predict
from weka_swarm.search import Candidate, Problem, solve
from weka_swarm.search.driver import run, subproblem
from weka_swarm.space.training import means_of
from weka_swarm.table import Table

_LEAST_COMPLETE_SHARE = 0.6
_DISTANT = 0.8  # the log-likelihood that a row gains by the parting of clusters 9 deviations apart
_NO_OVERLAP, _LITTLE_OVERLAP = 0.002, 0.02  # the mean entropy of the memberships
_TESTED_ROWS = 3000


class MixtureFit(NamedTuple):
    clusters: Clusters
    labels: np.ndarray

    @property
    def method(self) -> str:
        return "SwarmEM" if self.clusters.mixture else "SwarmKMeans"

    @property
    def k(self) -> int:
        return len(self.clusters.centres)

    def as_union(self, view: View) -> Union:
        return Union(self.clusters, np.arange(self.k, dtype=np.int32), view)


class Components(NamedTuple):
    """How many a mixture needs."""

    k: int
    labels: np.ndarray | None  # of all rows
    are_settled: bool  # they hardly overlap, so a more careful search would find the same
    are_distant: bool  # they don't overlap, and even the last gained what only parting distant ones can


class Graphs:
    """A table's neighbour graph, and its cuts."""

    def __init__(self, table: Table, options: SwarmGraph, within: Problem) -> None:
        # Rows whose gaps are filled with means would line up, and look like clusters or bridges.
        self.rows = np.arange(table.n_rows)
        if not table.is_sparse:
            complete = np.flatnonzero(~np.isnan(table.dense()).any(axis=1))
            if len(complete) >= max(_LEAST_COMPLETE_SHARE * table.n_rows, 10 * (options.n_clusters or 0)):
                self.rows = complete
        self.options, self.table = options, table
        self.problem = subproblem(options, within, table.take_rows(self.rows), 0.5)
        self.linked = options.link(self.problem)
        self._search = CutSearch(self.linked.graph, TOLL, self.problem.budget)

    def partitions(self) -> list[Partition]:
        """The given k's, or one for each k, the most cohesive first."""
        if self.options.n_clusters or self.problem.k < 3:
            return [self.best_cut(self.problem.k)]
        return self.options.partitions(self.problem, self.linked)

    def best_cut(self, k: int, start: Partition | None = None) -> Partition:
        starts, k = [start.cut.labels] if start else [], min(k, len(self.linked.rows))
        *_, cut = self.options.cuts(self.problem, self.linked, k, starts)
        return cohesion.measured(self._search, cut, self.problem.rng)

    def measured(self, labels: np.ndarray) -> Partition:
        """Another model's clusters of the table's rows, as a cut of this graph."""
        cut = self._search.cut_of(self._of_nodes(labels)[1])
        return cohesion.measured(self._search, cut, self.problem.rng)

    def closest(self, labels: np.ndarray) -> set[tuple[int, int]]:
        """Each cluster that touches another, with the one that it has the most edges to."""
        found, of_nodes = self._of_nodes(labels)
        clusters = contracted(self.linked.graph, of_nodes, len(found))
        touching = np.flatnonzero(clusters.degrees > clusters.volumes / clusters.sizes)
        pairs = np.sort([touching, as_matrix(clusters)[touching].argmax(axis=1)], axis=0)
        return set(zip(*found[pairs].tolist(), strict=True))

    def predictor(self, partition: Partition) -> tuple[Clusters, np.ndarray]:
        """Prototypes, and the cluster of each."""
        centres, owners = prototypes(
            self.linked, partition.cut.labels, self.problem.rng, self.problem.threads
        )
        return as_clusters(centres, self.problem.space.encoding), owners

    def labels(self, partition: Partition) -> np.ndarray:
        """Of all the table's rows."""
        if len(self.linked.rows) == self.table.n_rows:
            return partition.cut.labels
        parts, owners = self.predictor(partition)
        return owners[predict(parts, self.table, self.problem.threads)]

    def _of_nodes(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The clusters that have a node, and each node's place among them."""
        return np.unique(labels[self.rows[self.linked.rows]], return_inverse=True)


def fit_mixture(
    table: Table, options: SwarmEM, start: np.ndarray | None, within: Problem, is_final: bool = False
) -> MixtureFit:
    """SwarmEM's own, unless the labels of the start lead to a far better one, or are final."""
    problem, outcome, bic = subproblem(options, within, table, 0.7), None, np.inf
    space = problem.space
    if start is None or not is_final:
        outcome, bic = run(options, problem)[0], problem.extras["bic_"]
    if start is not None and (outcome is None or not within.budget.spent):
        problem = subproblem(options, within, space, 0.7)
        em = _from_labels(options.search(problem), start)
        if outcome is None or (
            not em.has_empty_cluster and em.bic < bic - 2 * _DISTANT * table.n_rows / em.k
        ):
            outcome = options.finish(problem, Candidate(em.likelihood, em))
    assert outcome is not None
    clusters = Clusters(space.encoding, space.encoding.to_model(outcome.centres), outcome.predictor)
    return MixtureFit(clusters, outcome.labels)


def fit_topics(words: Table, topics: np.ndarray, k: int, within: Problem) -> MixtureFit:
    """In place of a mixture, whose Gaussians would sort texts by length: each topic's mean direction."""
    found = solve(
        SwarmKMeans(n_clusters=k, effort="fast", normalize=False), within, Table.of_numbers(topics), 0.5
    )
    space = SwarmKMeans(normalize=False, distance="cosine").space_of(words, within.threads)
    labels = np.unique(
        found.labels if space.kept_rows is None else found.labels[space.kept_rows], return_inverse=True
    )[1]
    means = means_of(space.points, labels.astype(np.uint32), labels.max() + 1)
    clusters = as_clusters(means / np.linalg.norm(means, axis=1, keepdims=True), space.encoding)
    return MixtureFit(clusters, predict(clusters, words, within.threads))


def count_components(table: Table, most: int, start: np.ndarray | None, within: Problem) -> Components:
    options = SwarmEM(n_clusters=None)
    problem = subproblem(options, within, table, 0.5)
    problem.k = min(problem.k, most)
    search = options.search(problem)
    fits = search.fits_by_k()
    if start is not None and not search.is_sampled and not problem.budget.spent:
        em = _from_labels(search, start)
        fits[em.k] = min(em, fits.get(em.k, em), key=lambda each: each.bic)
    em = search.learn_k(fits)
    below = max((tried for tried in fits if tried < em.k), default=0)
    gain = (fits[below].bic - em.bic) / 2 / (em.k - below) if below else 0.0
    return Components(
        em.k,
        None if search.is_sampled else em.labels,
        em.entropy < _LITTLE_OVERLAP,
        gain > _DISTANT * table.n_rows / em.k and em.entropy < _NO_OVERLAP and em.k < most,
    )


def _from_labels(search: MixtureSearch, labels: np.ndarray) -> EM:
    return search.all_rows.choose(
        search.all_rows.runs_from(np.unique(labels, return_inverse=True)[1].astype(np.uint32))
    )


def is_one_cluster(table: Table, within: Problem) -> bool:
    """Whether no column has two peaks, and one Gaussian fits the normal scores better than a few do."""
    table = unrounded(with_codes_as_labels(table), within.rng)
    if has_two_peaks(table):
        return False
    if table.n_rows > _TESTED_ROWS:
        table = table.take_rows(within.rng.permutation(table.n_rows)[:_TESTED_ROWS])
    options = SwarmEM(n_clusters=None)
    problem = subproblem(options, within, normal_scores(table), 0.2)
    search = options.search(problem)
    one = search.quick_fit(1)
    return not any(
        search.quick_fit(k, one).bic < one.bic for k in (2, 4) if k <= problem.k and not problem.budget.spent
    )
