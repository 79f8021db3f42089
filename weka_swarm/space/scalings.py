"""The same points under other scalings of the numeric attributes, whichever the user chose."""

import numpy as np

from weka_swarm.kernels.points import Points
from weka_swarm.space.cells import with_dense
from weka_swarm.space.training import Space

_LEAST_DEVIATION = 1 / 8  # of the range; else an attribute's few rare values would become the farthest rows


def scale_by_range(space: Space, points: Points) -> Points:
    """Each numeric attribute spans 1."""
    encoding = space.encoding
    is_scaled = (encoding.label_counts == 0) & (space.ranges > 0)
    factors = np.ones(points.width)
    factors[encoding.first_columns[is_scaled]] = 1.0 / space.ranges[is_scaled]
    dense_factors = factors[: len(points.origin)]
    return with_dense(
        points,
        (points.dense - points.origin) * dense_factors,
        values=points.values * factors[points.columns],
        origin=np.zeros_like(points.origin),
        zoom=1.0,
    )


def scale_by_deviation(space: Space, by_range: Points) -> Points:
    """Each dense numeric attribute varies as much as an evenly split nominal one of two labels."""
    encoding = space.encoding
    columns = encoding.first_columns[(encoding.label_counts == 0) & ~encoding.is_sparse]
    deviations = np.sqrt(np.average(by_range.dense[:, columns] ** 2, axis=0, weights=by_range.weights))
    factors = np.ones(len(by_range.origin))
    factors[columns] = 0.5 / np.maximum(deviations, _LEAST_DEVIATION)
    return with_dense(by_range, by_range.dense * factors)
