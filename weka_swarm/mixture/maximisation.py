"""The M step, with the priors that keep a mixture from rewarding spurious clusters."""

import numpy as np

from weka_swarm.mixture.expectation import Expectation
from weka_swarm.mixture.matrices import log_determinants
from weka_swarm.mixture.observations import IS_MISSING, SQUARE, VALUE, Observations
from weka_swarm.model import Mixture

_TINY = 1e-12  # keeps an unregularised mixture finite
_FLOOR_SHARE = 0.05  # of the pooled variance
_RESOLUTION_ROWS = 2000


class Prior:
    """Each covariance is drawn toward the pooled one, halfway to its diagonal, as if by attributes + 3 more
    rows. Each variance gains 5% of the pooled one, and what rounding to the attribute's resolution hides
    (step² / 12). Each label is counted once more. `strength` multiplies all of these."""

    def __init__(self, observations: Observations, strength: float, ranges: np.ndarray) -> None:
        self.strength, self.ranges = strength, ranges
        steps = ranges.copy()  # a sparse attribute is mostly absent or present
        block = observations.block[:: 1 + len(observations.block) // _RESOLUTION_ROWS]
        for place, gaps in zip(np.flatnonzero(observations.is_dense), np.diff(np.sort(block.T)), strict=True):
            steps[place] = np.median(gaps[gaps > 0]) if (gaps > 0).any() else ranges[place]
        self.floors = strength * steps**2 / 12 + (_TINY * ranges) ** 2

    def flat_mixture(self, observations: Observations, k: int) -> Mixture:
        """k equal components, to measure the first moments from."""
        means = np.zeros(len(self.ranges))
        is_known = ~np.isnan(observations.block)
        means[observations.is_dense] = np.sum(observations.block, axis=0, where=is_known) / np.maximum(
            is_known.sum(axis=0), 1
        )
        covariance = np.diag(self.floors) if observations.is_full else self.floors
        return Mixture(
            log_priors=np.zeros(k),
            gaussian_attributes=observations.gaussian_attributes,
            means=np.tile(means, (k, 1)),
            covariances=np.repeat(covariance[None], k, axis=0),
            log_frequencies=np.zeros((k, observations.n_label_features)),
        )


def maximise(
    mixture: Mixture, expectation: Expectation, observations: Observations, prior: Prior, equal_volumes: bool
) -> Mixture:
    sizes = expectation.memberships @ observations.weights + _TINY
    means, is_dense = mixture.means.copy(), observations.is_dense
    shifts = expectation.moments.sums / sizes[:, None]
    means[:, is_dense] += shifts
    if observations.is_full:
        scatters = expectation.moments.squares - shifts[:, :, None] * expectation.moments.sums[:, None, :]
    else:
        scatters = np.empty(means.shape)
        scatters[:, is_dense] = expectation.moments.squares - shifts * expectation.moments.sums

    log_frequencies = mixture.log_frequencies
    if observations.features is not None:
        totals = (observations.features.T @ (expectation.memberships * observations.weights).T).T
        label_totals, sparse_totals = np.split(totals, [observations.n_label_features], axis=1)
        if label_totals.size:
            log_frequencies = _log_frequencies(label_totals, sizes, observations, prior)
        if sparse_totals.size:
            moments = sparse_totals.reshape(len(sizes), -1, 3)
            known = np.maximum(sizes[:, None] - moments[:, :, IS_MISSING], _TINY)
            means[:, ~is_dense] = moments[:, :, VALUE] / known
            scatters[:, ~is_dense] = (moments[:, :, SQUARE] / known - means[:, ~is_dense] ** 2) * sizes[
                :, None
            ]

    covariances = _covariances(scatters, sizes, prior)
    if equal_volumes and means.size:
        covariances = _equalise_volumes(covariances, sizes)
    return Mixture(
        np.log(sizes / sizes.sum()), mixture.gaussian_attributes, means, covariances, log_frequencies
    )


def _log_frequencies(
    totals: np.ndarray, sizes: np.ndarray, observations: Observations, prior: Prior
) -> np.ndarray:
    firsts, label_counts = observations.first_labels, observations.label_counts
    known = np.maximum(sizes[:, None] - totals[:, firsts], 0.0)
    counts = totals.copy()
    counts[:, firsts] = np.maximum(sizes[:, None] - np.add.reduceat(totals, firsts, axis=1), 0.0)
    extra = prior.strength + _TINY
    return np.log((counts + extra) / (known + extra * label_counts).repeat(label_counts + 1, axis=1))


def _covariances(scatters: np.ndarray, sizes: np.ndarray, prior: Prior) -> np.ndarray:
    is_full, g = scatters.ndim == 3, scatters.shape[1]
    identity = np.eye(g) if is_full else np.ones(g)
    scatters = (scatters + scatters.mT) / 2 if is_full else np.maximum(scatters, 0.0)
    pooled = scatters.sum(axis=0) / sizes.sum()
    prior_rows = prior.strength * ((g if is_full else 1) + 3)
    shrunk = (scatters + prior_rows * (pooled + pooled * identity) / 2) / _per_component(
        sizes + prior_rows, scatters
    )
    # The last term outweighs the rounding in a scatter that was measured from far away.
    rounding = _TINY * (np.abs(shrunk) + 1e-2 * prior.ranges**2)
    return shrunk + identity * (prior.strength * _FLOOR_SHARE * np.abs(pooled) + prior.floors + rounding)


def _equalise_volumes(covariances: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Scale the covariances to one determinant; each keeps its shape and direction."""
    is_full, g = covariances.ndim == 3, covariances.shape[1]
    log_volumes = (log_determinants(covariances) if is_full else np.log(covariances).sum(axis=1)) / g
    return covariances * _per_component(
        np.exp(np.average(log_volumes, weights=sizes) - log_volumes), covariances
    )


def _per_component(values: np.ndarray, like: np.ndarray) -> np.ndarray:
    return values.reshape(-1, *[1] * (like.ndim - 1))
