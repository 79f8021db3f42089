"""How many independent rows a table with weights or copies is worth."""

import numpy as np

from weka_swarm.kernels.points import Points
from weka_swarm.space.cells import without_repeats

_FEWEST_ROWS = 100  # among few distinct rows, copies are to be expected, and do count
_CAP = 0.99  # the quantile of the weights beyond which a row does not make the others count for less


def unit_weight(points: Points) -> float:
    """The weight that counts as one row, by Kish's effective size of the distinct rows.

    Copies show how common a row is. They are no evidence that it is a cluster of its own.
    """
    weights = without_repeats(points)[1]
    cap = np.partition(weights, place := int(_CAP * (len(weights) - 1)))[place]
    shares = np.minimum(weights, cap) / cap
    return float(min(cap * (shares**2).sum() / shares.sum(), max(weights.sum() / _FEWEST_ROWS, 1.0)))
