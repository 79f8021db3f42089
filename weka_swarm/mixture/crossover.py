"""Breed two mixtures, as SwarmKMeans breeds two sets of centres: cut them into pieces, and merge those."""

import numpy as np

from weka_swarm.mixture.em import EM
from weka_swarm.mixture.matrices import log_determinants
from weka_swarm.model import Mixture

_PIECES_PER_CLUSTER = 2


def crossed(mother: EM, father: np.ndarray) -> np.ndarray:
    """A partition with the mother's k, made of the largest pieces into which the father's labels cut hers."""
    k, estimation = mother.k, mother.estimation
    width = int(father.max()) + 1
    cells = mother.labels.astype(np.int64) * width + father
    sizes = np.bincount(cells, estimation.observations.weights, k * width)
    cores = np.arange(k) * width + sizes.reshape(k, width).argmax(axis=1)
    is_piece = sizes >= max(np.sort(sizes)[::-1][: _PIECES_PER_CLUSTER * k][-1], 1e-300)
    pieces = np.unique(np.where(is_piece[cells], cells, cores[mother.labels]), return_inverse=True)[1]
    (parts,) = estimation.from_labels(pieces, [mother.form])
    return _Components(parts.mixture).merge(k)[pieces]


class _Components:
    """Merges, again and again, the pair whose union loses the least likelihood."""

    def __init__(self, mixture: Mixture) -> None:
        self.sizes, self.means = np.exp(mixture.log_priors), mixture.means.copy()
        self.covariances, self.frequencies = mixture.covariances.copy(), np.exp(mixture.log_frequencies)
        self.costs = _cost(self.sizes, self.covariances, self.frequencies)

    def merge(self, k: int) -> np.ndarray:
        """The cluster of each component."""
        count = len(self.sizes)
        owners = np.arange(count)
        losses = np.array([self._losses(each, owners) for each in range(count)])
        for _ in range(count - k):
            kept, gone = divmod(int(losses.argmin()), count)
            union = sizes, _, covariances, frequencies = self._unions(kept, np.array([gone]))
            self.sizes[kept], self.means[kept], self.covariances[kept], self.frequencies[kept] = (
                part[0] for part in union
            )
            self.costs[kept], owners[owners == gone] = _cost(sizes, covariances, frequencies)[0], kept
            losses[kept] = losses[:, kept] = self._losses(kept, owners)
            losses[gone] = losses[:, gone] = np.inf
        return np.unique(owners, return_inverse=True)[1]

    def _losses(self, one: int, owners: np.ndarray) -> np.ndarray:
        losses, others = np.full(len(owners), np.inf), np.setdiff1d(owners, one)
        if len(others):
            sizes, _, covariances, frequencies = self._unions(one, others)
            losses[others] = _cost(sizes, covariances, frequencies) - self.costs[one] - self.costs[others]
        return losses

    def _unions(self, one: int, others: np.ndarray) -> tuple[np.ndarray, ...]:
        sizes = self.sizes[one] + self.sizes[others]
        shares = self.sizes[others] / sizes

        def blend(of_each: np.ndarray) -> np.ndarray:
            return of_each[one] + (shares * (of_each[others] - of_each[one]).T).T

        gaps = (self.means[others] - self.means[one]) * np.sqrt(shares * (1 - shares))[:, None]
        between = gaps[:, :, None] * gaps[:, None, :] if self.covariances.ndim == 3 else gaps**2
        return sizes, blend(self.means), blend(self.covariances) + between, blend(self.frequencies)


def _cost(sizes: np.ndarray, covariances: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Minus the log-likelihood of each component's rows, but for a constant."""
    entropies = -(frequencies * np.log(frequencies + 1e-300)).sum(axis=1)
    return sizes * (entropies + (log_determinants(covariances) / 2 if covariances.size else 0.0))
