"""Learn the searched space from training rows."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from weka_swarm.errors import InputError
from weka_swarm.kernels.ledger import tally
from weka_swarm.kernels.points import Points
from weka_swarm.kernels.totals import Totals
from weka_swarm.space.cells import choose_sparse, parts_of, sparse_part, subset
from weka_swarm.space.centroids import means_and_modes, restore_zeros
from weka_swarm.space.checks import (
    check_cells,
    check_one_hot,
    check_range,
    checked_attribute_weights,
    checked_extent,
    checked_weights,
)
from weka_swarm.space.encoding import Encoding, to_unit_length
from weka_swarm.space.statistics import Statistics
from weka_swarm.table import Table
from weka_swarm.threads import Threads


class NoDirection(InputError):
    def __str__(self) -> str:
        return "Every row is all zeros, so the cosine distance finds no direction in them."


class Space:
    """The training rows as points. A row of weight zero counts nowhere, and is not among them.

    Nor, under the cosine distance, is a row of zeros: it has no direction. `statistics` are given where the
    table only stands for the rows that they describe.
    """

    def __init__(
        self,
        table: Table,
        normalize: bool,
        threads: Threads | None = None,
        scaling: str = "range",
        distance: str = "euclidean",
        statistics: Statistics | None = None,
    ) -> None:
        self.table, self.threads = table, threads or Threads()
        self.kept = table  # the rows that are points
        self.kept_rows: np.ndarray | None = None  # where those stand in the table, unless they are all
        weights, label_counts = checked_weights(table), table.label_counts
        if table.weights is not None and not weights.all():
            check_cells(table)
            weights = weights[self._keep(weights > 0)]
        is_sparse = choose_sparse(self.kept)
        if distance == "cosine":  # sparse labels are measured from the first, which would change the angles
            check_one_hot(table)
            is_sparse &= label_counts == 0
        parts = parts_of(self.kept, is_sparse)
        scaling = scaling if normalize else "range"
        self.statistics = statistics or Statistics.of(parts, label_counts, weights, scaling, self.threads)
        check_range(table, self.statistics.lows, self.statistics.highs)
        self.encoding, self.ranges = learn_encoding(
            table, self.statistics, is_sparse, scaling if normalize else None, distance
        )
        is_unchanged = not normalize and self.encoding.is_numeric and table.attribute_weights is None
        as_it_is = is_unchanged and self.statistics.is_complete
        self.points = self.encoding.encode_parts(parts.block, parts.entries, weights, self.threads, as_it_is)
        if self.encoding.is_cosine:
            self._take_directions()

    @property
    def cells(self) -> Any:
        return self.kept.cells

    def _keep(self, is_kept: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(is_kept)
        self.kept = self.kept.take_rows(rows)
        self.kept_rows = rows if self.kept_rows is None else self.kept_rows[rows]
        return rows

    def _take_directions(self) -> None:
        self.points, self._lengths = to_unit_length(self.points)
        if not self._lengths.any():
            raise NoDirection
        if not self._lengths.all():
            rows = self._keep(self._lengths > 0)
            self.points, self._lengths = (
                subset(self.points, rows, self.points.weights[rows]),
                self._lengths[rows],
            )

    def centroids(self, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The centres in the user's units. A direction gets the mean length of its rows."""
        encoding, k = self.encoding, len(centres)
        if encoding.is_cosine:
            weights = self.points.weights
            lengths = np.bincount(labels, weights * self._lengths, k) / np.bincount(labels, weights, k)
            centres = centres * (lengths / np.maximum(np.linalg.norm(centres, axis=1), 1e-300))[:, None]
        centroids = encoding.to_users_units(encoding.to_model(centres))
        restore_zeros(centroids, self.kept, labels, self.statistics)
        if (weights_of_attributes := self.table.attribute_weights) is not None:
            unseen = np.flatnonzero(weights_of_attributes == 0)
            centroids[:, unseen] = means_and_modes(self.kept, labels, k, unseen, encoding.fills)
        return centroids

    @cached_property
    def bounds(self) -> np.ndarray:
        """Two rows: the least and the greatest value of each column, under the Euclidean distance."""
        encoding = self.encoding
        is_nominal, extremes = (
            encoding.label_counts > 0,
            np.array([self.statistics.lows, self.statistics.highs]),
        )
        ends = np.where(is_nominal, [[0.0], [1.0]], (extremes - encoding.offsets) * encoding.scales)
        return encoding.from_model(ends.repeat(encoding.widths, axis=1))

    @cached_property
    def all_points(self) -> Points:
        """Every row of the table, those of weight zero too."""
        return self.points if self.kept_rows is None else self.encoding.encode(self.table, self.threads)

    def matrix(self) -> Any:
        """Every row of the table in this space: an array, or a scipy CSR array if some of it is sparse."""
        points = self.all_points
        if points.width == (d := points.dense.shape[1]):
            return points.dense
        from scipy import sparse  # slow to import, and no build needs it

        return sparse.hstack([sparse.csr_array(points.dense), sparse_part(points)[:, d:]], format="csr")

    def simple_kmeans_error(self, centres: np.ndarray, totals: Totals) -> float:
        """SimpleKMeans measures to each cluster's means and modes, where this space has frequencies."""
        weights, pulls = totals.weights, totals.residuals
        shifts = pulls / weights[:, None]
        # Not BLAS' dot product, whose threads would ignore n_jobs and keep spinning afterwards.
        error = np.add.reduce(totals.errors) - np.add.reduce(shifts * pulls, axis=None)
        encoding = self.encoding
        if not encoding.is_numeric and not encoding.is_cosine:
            frequencies = encoding.to_model(centres + shifts)
            modal = np.maximum.reduceat(frequencies, encoding.first_places, axis=1)
            purity = np.add.reduceat(frequencies**2, encoding.first_places, axis=1)
            excess = np.where(  # of the mismatches with the mode, in units of the squared scale
                encoding.label_counts == 1, np.minimum(modal, 1 - modal) ** 2, 2 * (1 - modal) - (1 - purity)
            )
            error += weights @ (excess * encoding.scales**2)[:, encoding.label_counts > 0].sum(axis=1)
        return max(float(error), 0.0)


def learn_encoding(
    table: Table, statistics: Statistics, is_sparse: np.ndarray, scaling: str | None, distance: str
) -> tuple[Encoding, np.ndarray]:
    """The encoding of the table's attributes, and the range of each once it is scaled."""
    label_counts, lows, highs = table.label_counts, statistics.lows, statistics.highs
    offsets, scales, ranges = np.zeros(len(lows)), np.ones(len(lows)), highs - lows
    if scaling:
        origins, spreads = statistics.origins_and_spreads(scaling)
        if distance == "cosine":  # angles are seen from zero, so zero stays, and belongs to the range
            from_zero = np.maximum(highs, 0) - np.minimum(lows, 0)
            spreads = np.where((spreads > 0) & (scaling != "range"), spreads, from_zero)
        else:
            offsets = np.where(is_sparse | (label_counts > 0), 0.0, origins)
        scales = np.divide(1.0, spreads, out=np.zeros(len(lows)), where=spreads > 1e-300)
    fills, has_nominal = statistics.means, np.count_nonzero(label_counts)
    if has_nominal:
        # Rows that differ are 1 apart: in two columns, or in the one column of present or absent.
        scales[label_counts > 1], scales[label_counts == 1] = math.sqrt(0.5), 1.0
        fills, ranges[label_counts > 0] = statistics.fills(label_counts), 1.0
    if table.attribute_weights is not None:
        scales *= np.sqrt(checked_attribute_weights(table))
    ranges *= scales
    origin = (fills - offsets) * scales
    if has_nominal or np.count_nonzero(is_sparse):
        origin = np.where(label_counts > 0, 0.0, origin)[~is_sparse].repeat(
            np.maximum(label_counts, 1)[~is_sparse]
        )
    zoom = math.ldexp(
        1.0, -math.frexp(checked_extent(table, ranges, np.maximum.reduce(statistics.known_weights)))[1]
    )
    if distance == "cosine":
        origin, zoom = np.zeros(len(origin)), 1.0
    return Encoding(label_counts, is_sparse, fills, offsets, scales, origin, zoom, distance), ranges


def totals_of(points: Points, labels: np.ndarray, centres: np.ndarray) -> Totals:
    totals = Totals.zeros(len(centres), width=points.width)
    tally(points, labels, centres, (centres[:, points.dense.shape[1] :] ** 2).sum(axis=1), totals.ledger)
    return totals


def means_of(points: Points, labels: np.ndarray, k: int) -> np.ndarray:
    """The weighted mean of each of k clusters, none of them empty."""
    origins = np.zeros((k, points.width))
    origins[:, : len(points.origin)] = points.origin
    totals = totals_of(points, labels, origins)
    return origins + totals.residuals / totals.weights[:, None]
