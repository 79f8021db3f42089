"""How to look at a table's columns: skewed ones through logarithms, unrelated nominal ones not at all."""

import math

import numpy as np

from weka_swarm.auto.unimodal import has_two_peaks, unrounded, valley_depths
from weka_swarm.model import View
from weka_swarm.table import Attribute, Table

NARROW = 3  # attributes, among which rows are dense enough to show a cluster's shape
_LEAST_SKEWNESS, _LEAST_SKEWNESS_WITH_CLUSTERS = 1.0, 0.3
FEWEST_VALUES = 10  # a column with fewer is a count or a code, whose shape says little
_WIDTHS = 2.0 ** np.arange(-7, 3)  # times the distance from a column's short end to its median
_SIGNIFICANCE = 0.001
_DOUBT, _DOUBTFUL_VALLEY = 0.05, 3.0  # a numeric attribute gets the benefit of the doubt
_FEWEST_TESTED_ROWS, _MOST_TESTED_LABELS = 100, 1000  # among fewer rows, real relations look like chance


def related_attributes(table: Table) -> np.ndarray:
    """All but the attributes that are independent of every other. A nominal one of those divides the rows
    neatly, and says nothing else about them. If nothing that varies would be left, all stay."""
    from scipy.special import chdtrc  # slow to import

    counts, everything = table.label_counts, np.arange(len(table.attributes))
    can_test = table.n_rows >= _FEWEST_TESTED_ROWS and counts.sum() <= _MOST_TESTED_LABELS
    if not can_test or (not counts.any() and len(counts) <= NARROW):
        return everything
    # The squared canonical correlations of two attributes add up to a χ² over the number of rows.
    bases = [_basis(table.column(index), count) for index, count in enumerate(counts)]
    widths = np.array([basis.shape[1] for basis in bases])
    owners = np.eye(len(bases))[np.repeat(everything, widths)]
    stacked = np.hstack(bases)
    statistics = (table.n_rows - 1) * owners.T @ (stacked.T @ stacked) ** 2 @ owners
    freedoms = np.outer(widths, widths)
    chances = np.where(freedoms > 0, chdtrc(np.maximum(freedoms, 1), statistics), 1.0)
    np.fill_diagonal(chances, 1.0)
    # Against one other attribute, or a little against many.
    np.fill_diagonal(statistics, 0.0)
    overall = chdtrc(np.maximum(widths * (widths.sum() - widths), 1), statistics.sum(axis=1))
    chances = np.minimum(chances.min(axis=1) * len(bases), overall)
    is_kept = (counts == 0) | (chances < _SIGNIFICANCE)
    # Where some attribute plainly shows clusters, many of mere noise would drown it.
    if np.count_nonzero(counts == 0) > NARROW and has_two_peaks(
        smooth := unrounded(table, np.random.default_rng(0))
    ):
        is_kept &= (chances < _DOUBT) | (valley_depths(smooth) > _DOUBTFUL_VALLEY)
    return everything[is_kept] if widths[is_kept].any() else everything


def _basis(values: np.ndarray, n_labels: int) -> np.ndarray:
    """Orthonormal columns that tell an attribute's labels apart, or a number's quartiles."""
    is_known = ~np.isnan(values)
    if not n_labels and is_known.any():
        edges = np.quantile(values[is_known], [0.25, 0.5, 0.75])
        values = np.where(
            is_known, np.searchsorted(edges, values) + np.searchsorted(edges, values, "right"), np.nan
        )
    groups = np.unique(np.nan_to_num(values, nan=-1), return_inverse=True)[1]
    indicators = np.eye(groups.max() + 1)[groups][:, 1:]
    return np.linalg.qr(indicators - indicators.mean(axis=0))[0] if indicators.size else indicators


def taming(table: Table, attributes: np.ndarray, labels: np.ndarray | None = None) -> View:
    """A logarithm for each skewed attribute that it makes more nearly Gaussian: within clusters, if given."""
    view = View.plain(attributes)
    groups = np.zeros(table.n_rows, np.int64) if labels is None else labels
    for place in np.flatnonzero(table.label_counts[attributes] == 0):
        values = table.column(attributes[place])
        is_known = ~np.isnan(values)
        view.log_origins[place], view.log_widths[place] = _logarithm(values[is_known], groups[is_known])
    return view


def _logarithm(values: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """The origin and the width; 0 and 0 for none."""
    distinct = np.unique(values)
    if len(distinct) < FEWEST_VALUES:
        return 0.0, 0.0
    extent = distinct[-1] - distinct[0]
    deviations = (values - values.mean()) / extent
    skewness = (deviations**3).mean() / (deviations**2).mean() ** 1.5
    if abs(skewness) < (_LEAST_SKEWNESS_WITH_CLUSTERS if groups.any() else _LEAST_SKEWNESS):
        return 0.0, 0.0
    origin = distinct[0] if skewness > 0 else distinct[-1]
    lengths = np.abs(values - origin) / extent
    # A narrower logarithm would tear the rows at the origin, such as zeros, from the rest.
    narrowest = np.quantile(lengths[lengths > 0], (lengths == 0).mean() / 2)
    widths = np.maximum(_WIDTHS * np.median(lengths[lengths > 0]), narrowest)
    step = np.median(np.diff(distinct)) / extent
    plain = _likelihood(lengths, np.ones(len(lengths)), groups, step)
    gains = [
        _likelihood(np.log(lengths + width), 1 / (lengths + width), groups, step) - plain for width in widths
    ]
    best = int(np.argmax(gains))
    if groups.any() and _pooled_variance(np.log(lengths + widths[best]), groups) * np.exp(
        2 * np.log(lengths + widths[best]).mean()
    ) > _pooled_variance(lengths, groups):
        return 0.0, 0.0  # it would squeeze some clusters, and spread others
    return (
        (float(origin), float(widths[best] * extent)) if gains[best] > math.log(len(values)) else (0.0, 0.0)
    )


def _pooled_variance(values: np.ndarray, groups: np.ndarray) -> float:
    means = np.bincount(groups, values) / np.maximum(np.bincount(groups), 1)
    return float(((values - means[groups]) ** 2).mean())


def _likelihood(values: np.ndarray, slopes: np.ndarray, groups: np.ndarray, step: float) -> float:
    """Of a Gaussian for each group, but for a constant. Rounding to the step keeps each variance above 0."""
    sizes = np.maximum(np.bincount(groups), 1)
    deviations = values - (np.bincount(groups, values) / sizes)[groups]
    variances = np.bincount(groups, deviations**2 + (step * slopes) ** 2 / 12) / sizes
    return float((np.log(slopes) - np.log(variances[groups] + 1e-300) / 2).sum())


def count_measured(table: Table) -> int:
    """How many attributes vary, if all of those are measurements; 0 if any is a label, a code or a count."""
    counts = np.array([len(np.unique(column[~np.isnan(column)])) for column in table.dense().T])
    varies = counts > 1
    is_coarse = (table.label_counts > 0) | (counts < FEWEST_VALUES)
    return 0 if (varies & is_coarse).any() else int(varies.sum())


def with_codes_as_labels(table: Table) -> Table:
    """A numeric attribute of few values as a nominal one: correlated ticks are groups, not a tilted cloud."""
    attributes, cells = list(table.attributes), np.array(table.dense())
    for index in np.flatnonzero(table.label_counts == 0):
        is_known = ~np.isnan(cells[:, index])
        distinct, codes = np.unique(cells[is_known, index], return_inverse=True)
        if 1 < len(distinct) < FEWEST_VALUES:
            attributes[index] = Attribute(attributes[index].name, "nominal", list(map(str, distinct)))
            cells[is_known, index] = codes
    return Table(attributes, cells)
