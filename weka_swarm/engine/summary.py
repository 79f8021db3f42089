"""A few weighted rows that stand for many."""

import numpy as np

from weka_swarm.engine.seeding import spread_seeds
from weka_swarm.kernels.points import Points
from weka_swarm.space.cells import take_rows, with_dense
from weka_swarm.table import SparseRows
from weka_swarm.threads import Threads


def subset(points: Points, rows: np.ndarray, weights: np.ndarray) -> Points:
    part = with_dense(points, points.dense.take(rows, axis=0), weights=weights)
    if points.width == points.dense.shape[1]:
        return part
    starts, columns, values = take_rows(SparseRows(points.starts, points.columns, points.values), rows)
    return part._replace(starts=starts, columns=columns, values=values)


class Summariser:
    """Samples rows by their sensitivity to a rough clustering (Bachem, Lucic and Krause 2017).

    A far row, or one of a small group, is likelier to be drawn and then weighs less. So no cluster is
    overlooked, and the summary's SSE estimates that of all rows.
    """

    def __init__(self, points: Points, k: int, rng: np.random.Generator, threads: Threads) -> None:
        self.points, self.rng = points, rng
        seeding = spread_seeds(points, k, rng, threads)
        sizes = np.bincount(seeding.owners, points.weights, k)
        share_of_size = np.divide(1.0, sizes * np.count_nonzero(sizes), out=np.zeros(k), where=sizes > 0)
        self.sensitivities = (share_of_size + 1.0 / sizes.sum())[seeding.owners]
        if potential := seeding.potentials.sum():
            self.sensitivities += seeding.distances / potential
        self.running = np.cumsum(self.sensitivities * points.weights)

    def __call__(self, size: int) -> Points:
        return subset(self.points, *self.draw(size))

    def draw(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """At most that many rows, and their weights."""
        stride = self.running[-1] / size
        draws = self.running[:-1].searchsorted((np.arange(size) + self.rng.random(size)) * stride, "right")
        firsts = np.flatnonzero(np.diff(draws, prepend=-1))
        rows = draws[firsts]
        return rows, np.diff(firsts, append=size) * stride / self.sensitivities[rows]
