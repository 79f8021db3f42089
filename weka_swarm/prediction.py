"""Apply a model to rows. Java does the same from a saved model, and a test holds the two together."""

import numpy as np

from weka_swarm.engine import partition
from weka_swarm.mixture.expectation import Expectation, expect
from weka_swarm.mixture.observations import Observations
from weka_swarm.model import Mixture, Model
from weka_swarm.space import Encoding
from weka_swarm.table import Table
from weka_swarm.threads import Threads


def predict(model: Model, encoding: Encoding, table: Table, threads: Threads) -> np.ndarray:
    if model.mixture:
        return weigh(model.mixture, encoding, table, threads).labels.view(np.int32)
    return partition(
        encoding.encode(table, threads), encoding.from_model(model.centres), threads
    ).labels.view(np.int32)


def weigh(mixture: Mixture, encoding: Encoding, table: Table, threads: Threads) -> Expectation:
    is_full = mixture.covariances.ndim == 3
    observations = Observations(
        table.cells, np.ones(table.n_rows), encoding, mixture.gaussian_attributes, is_full
    )
    return expect(mixture, observations, threads, with_moments=False)
