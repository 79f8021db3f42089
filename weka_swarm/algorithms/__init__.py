"""The registry. A new algorithm is one file and one line here."""

from collections.abc import Iterator

import numpy as np

from weka_swarm.algorithms.agnes import AGNESKMeans
from weka_swarm.algorithms.bee_colony import IABCKMeans
from weka_swarm.algorithms.fast import FastKMeans
from weka_swarm.algorithms.genetic import GeneticKMeans
from weka_swarm.algorithms.particle_swarm import PSOKMeans
from weka_swarm.algorithms.swarm import SwarmKMeans
from weka_swarm.algorithms.swarm_auto import SwarmAuto
from weka_swarm.algorithms.swarm_em import SwarmEM
from weka_swarm.algorithms.swarm_graph import SwarmGraph
from weka_swarm.engine.distances import distances_to
from weka_swarm.prediction import predict
from weka_swarm.search import Algorithm, fit
from weka_swarm.space import Space
from weka_swarm.table import Attribute, Table
from weka_swarm.threads import Threads

ALGORITHMS: dict[str, type[Algorithm]] = {
    algorithm.__name__: algorithm
    for algorithm in (
        FastKMeans,
        IABCKMeans,
        GeneticKMeans,
        PSOKMeans,
        AGNESKMeans,
        SwarmKMeans,
        SwarmEM,
        SwarmGraph,
        SwarmAuto,
    )
}


def warm_up() -> None:
    """Compile every kernel, or load it from the disk cache."""
    for algorithm, table in _small_jobs():
        predict(fit(algorithm, table).model, table, Threads(1))
    distances_to(Space(Table.of_numbers(np.eye(2)), False).points, np.eye(2))


def _small_jobs() -> Iterator[tuple[Algorithm, Table]]:
    """Together they take every way through the kernels."""
    cells = np.random.default_rng(0).random((2000, 8))
    narrow, wide = Table.of_numbers(cells[:60, :2]), Table.of_numbers(cells[:60])
    with_gaps = Table.of_numbers(np.where(cells < 0.1, np.nan, cells)[:60, :3])
    labels = Table([Attribute(name, "nominal", "01234567") for name in "abcdefgh"], np.floor(8 * cells))
    for algorithm in ALGORITHMS.values():
        for table in (narrow, wide, with_gaps):
            yield algorithm(n_clusters=3, max_iter=2), table
    yield GeneticKMeans(max_iter=2), narrow
    yield FastKMeans(n_clusters=3, max_iter=2), labels
    yield IABCKMeans(n_clusters=40, max_iter=1), labels
    yield PSOKMeans(max_iter=1), labels
    yield SwarmKMeans(population_size=1, generations=0), labels
