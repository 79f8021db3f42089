"""Partitions for EM to start from: those of SwarmKMeans, with the attributes scaled in several ways."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from weka_swarm.algorithms.fast import FastKMeans
from weka_swarm.auto.columns import FEWEST_VALUES
from weka_swarm.kernels.points import Points
from weka_swarm.mixture.em import Estimation
from weka_swarm.mixture.matrices import deinterleave, whiteners_of
from weka_swarm.mixture.maximisation import Form
from weka_swarm.search import Algorithm, Problem, solve
from weka_swarm.space.cells import with_dense
from weka_swarm.space.scalings import scale_by_deviation

_MOST_EXTRA_PIECES = 16
_WILD = 30  # times the span of an attribute's middle 90%, beyond it
_TWO_PEAKS = 0.2  # of the variance, at most, lies within them; a uniform attribute's halves hold 0.25
_LEAST_PEAK = 0.05  # of the rows
_SAME = 0.95  # of the rows of each cluster
_BUDGET_SHARE = 0.15  # of what is left, for one start
_PIECES_PER_CLUSTER, _ROWS_PER_PIECE, _PIECE_ITERATIONS = 4, 8, 5
_SECONDS_PER_CELL = 1.5e-7  # of whitening, on a slow machine


class Starts:
    """Of the rows of an estimation, given as points that are scaled by range."""

    def __init__(
        self, problem: Problem, estimation: Estimation, by_range: Points, k: int, is_wide: bool
    ) -> None:
        self.problem, self.estimation, self.by_range, self.is_wide = problem, estimation, by_range, is_wide
        observations, encoding = estimation.observations, problem.space.encoding
        self._is_dense = ~encoding.is_sparse[observations.gaussian_attributes]
        self._attributes = observations.gaussian_attributes[self._is_dense]
        self._columns = encoding.first_columns[self._attributes]
        self._can_whiten = len(self._columns) > 0 and problem.space.table.attribute_weights is None
        self._n_pieces = min(
            _PIECES_PER_CLUSTER * k, k + _MOST_EXTRA_PIECES, len(by_range.weights) // _ROWS_PER_PIECE
        )

    def partitions(self, search: Algorithm, k: int, scalings: tuple[str, ...]) -> dict[str, np.ndarray]:
        """Labels under each of these scalings; under the first even if the budget is spent."""
        if k == 1:
            return {scalings[0]: np.zeros(len(self.by_range.weights), np.uint32)}
        found: dict[str, np.ndarray] = {}
        for scaling in scalings:
            if (not found or self._can_afford_a_start) and (points := getattr(self, scaling)):
                found[scaling] = self.partition(replace(search, n_clusters=k), points)
        return found

    @property
    def _can_afford_a_start(self) -> bool:
        """Rescaling the rows cannot be interrupted."""
        budget = self.problem.budget
        return not budget.spent and budget.seconds_left > _SECONDS_PER_CELL * self.by_range.dense.size

    def partition(self, search: Algorithm, points: Points) -> np.ndarray:
        return solve(search, self.problem, points, _BUDGET_SHARE).labels

    @cached_property
    def by_deviation(self) -> Points:
        return scale_by_deviation(self.problem.space, self.by_range)

    @cached_property
    def whitened(self) -> Points:
        """Without correlation. Wild values have no say in the scale, so they lie very far out."""
        if not self._can_whiten:
            return self.by_range
        values, weights = self.by_range.dense[:, self._columns], self.estimation.observations.weights
        low, high = np.quantile(values, [0.05, 0.95], axis=0, weights=weights, method="inverted_cdf")
        reach = np.where(high > low, _WILD * (high - low), np.inf)
        is_tame = ((values > low - reach) & (values < high + reach)).all(axis=1)
        tame = self.estimation.reweighted(weights * is_tame) if is_tame.mean() > 0.5 else self.estimation
        return self._whitened_within(tame, np.zeros(len(weights), np.uint32), 0)

    @cached_property
    def by_pieces(self) -> Points:
        """Scaled so that small pieces of the clusters are round. Thin stripes then lie far apart."""
        if not self._can_whiten or self._n_pieces < 2:
            return self.whitened
        pieces = self.partition(FastKMeans(n_clusters=self._n_pieces), self.whitened)
        return self._whitened_within(self.estimation, pieces, _PIECE_ITERATIONS)

    @cached_property
    def by_peaks(self) -> Points | None:
        """Attributes with two peaks, if there are any, are scaled by the deviation within a peak."""
        if not self._can_whiten or self.is_wide:
            return None
        dense = self.by_deviation.dense.copy()
        shares = _variance_within_halves(dense[:, self._columns], self.by_range.weights)
        if not (has_peaks := shares < _TWO_PEAKS).any():
            return None
        dense[:, self._columns[has_peaks]] /= np.sqrt(shares[has_peaks])
        return with_dense(self.by_range, dense)

    def _whitened_within(self, estimation: Estimation, labels: np.ndarray, n_iter: int) -> Points:
        (em,) = estimation.from_labels(labels, [Form("diagonal" if self.is_wide else "shared")])
        for _ in range(self.problem.budget.allowed(n_iter)):
            em.step()
        dense, covariances = self.by_range.dense.copy(), em.mixture.covariances
        # A deviation of a half matches an evenly split nominal attribute.
        values = dense[:, self._columns] * (self.problem.space.ranges[self._attributes] / 2)
        if self.is_wide:
            dense[:, self._columns] = values / np.sqrt(np.average(covariances, 0, em.sizes)[self._is_dense])
        else:
            covariance = covariances[:1, self._is_dense][:, :, self._is_dense]
            whitener = np.triu(deinterleave(whiteners_of(covariance)[0], 1)[0])
            dense[:, self._columns] = np.einsum("ij,jk->ik", values, whitener)  # BLAS would start threads
        return with_dense(self.by_range, dense, zoom=math.ldexp(1.0, -math.frexp(np.abs(dense).max())[1]))


def _variance_within_halves(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of each column's variance that its best cut in two leaves. 1 for a count or a code."""
    order = values.argsort(axis=0)
    values, weights = np.take_along_axis(values, order, 0), (weights / weights.sum())[order]
    values -= (values * weights).sum(axis=0)
    below, sums = weights.cumsum(axis=0), (values * weights).cumsum(axis=0)
    is_cut = np.minimum(below, 1 - below) > _LEAST_PEAK
    between = (is_cut * sums**2 / np.where(is_cut, below * (1 - below), 1.0)).max(axis=0)
    within = 1 - between / np.maximum((values**2 * weights).sum(axis=0), 1e-300)
    is_measured = np.count_nonzero(np.diff(values, axis=0), axis=0) + 1 >= FEWEST_VALUES
    return np.where(is_measured, np.maximum(within, 1e-4), 1.0)


def distinct(partitions: list[np.ndarray]) -> list[np.ndarray]:
    """Without those whose clusters are all nearly the same as an earlier one's."""
    kept: list[np.ndarray] = []
    for labels in partitions:
        if not any(_is_same(labels, earlier) for earlier in kept):
            kept.append(labels)
    return kept


def _is_same(labels: np.ndarray, others: np.ndarray) -> bool:
    k = int(max(labels.max(), others.max())) + 1
    overlaps = np.bincount(labels.astype(np.int64) * k + others, minlength=k * k).reshape(k, k)
    sizes = np.maximum(overlaps.sum(axis=0), overlaps.sum(axis=1, keepdims=True))
    return bool((overlaps >= _SAME * sizes).any(axis=0).all())
