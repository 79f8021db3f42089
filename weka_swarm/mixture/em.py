"""One run of expectation-maximisation."""

import math
from collections.abc import Iterator

import numpy as np

from weka_swarm.mixture.expectation import expect
from weka_swarm.mixture.maximisation import Prior, maximise
from weka_swarm.mixture.observations import Observations
from weka_swarm.model import Mixture
from weka_swarm.threads import Threads


class EM:
    """A mixture, with each row's most probable component and the mean log-likelihood."""

    def __init__(
        self,
        start: Mixture | np.ndarray,
        observations: Observations,
        prior: Prior,
        equal_volumes: bool,
        threads: Threads,
    ) -> None:
        """It starts from a mixture, or from a label for each row."""
        self.observations, self.prior, self.equal_volumes, self.threads = (
            observations,
            prior,
            equal_volumes,
            threads,
        )
        self.history: list[float] = []
        self.stop_reason = "max_iter"
        if not isinstance(start, Mixture):
            flat = prior.flat_mixture(observations, int(start.max()) + 1)
            start = maximise(
                flat, expect(flat, observations, threads, start), observations, prior, equal_volumes
            )
        self._adopt(start)

    @property
    def k(self) -> int:
        return len(self.mixture.log_priors)

    @property
    def is_whole(self) -> bool:
        """Whether every component is the most probable one for some row."""
        return bool(np.bincount(self.labels, minlength=self.k).all())

    @property
    def bic(self) -> float:
        observations, n = self.observations, self.observations.weights.sum()
        g = len(observations.gaussian_attributes)
        per_component = (
            1 + g + (g * (g + 1) // 2 if observations.is_full else g) + (observations.label_counts - 1).sum()
        )
        n_parameters = self.k * per_component - 1 - (self.k - 1) * (self.equal_volumes and g > 0)
        return n_parameters * math.log(n) - 2 * n * self.likelihood

    def iterate(self, max_iter: int, tolerance: float) -> Iterator[float]:
        """Yields the mean log-likelihood after each iteration. It stops short of losing a cluster."""
        for _ in range(max_iter):
            before, was_whole, likelihood = self.mixture, self.is_whole, self.likelihood
            self._adopt(
                maximise(before, self._expectation, self.observations, self.prior, self.equal_volumes)
            )
            if was_whole and not self.is_whole:
                self._adopt(before)
                self.stop_reason = "a cluster would vanish"
            elif abs(self.likelihood - likelihood) < tolerance:
                self.stop_reason = "converged"
            self.history.append(self.likelihood)
            yield self.likelihood
            if self.stop_reason != "max_iter":
                return

    def drop_empty_components(self) -> None:
        mixture, kept = self.mixture, np.unique(self.labels)
        log_priors = mixture.log_priors[kept] - np.logaddexp.reduce(mixture.log_priors[kept])
        parts = (part[kept] for part in (mixture.means, mixture.covariances, mixture.log_frequencies))
        self._adopt(Mixture(log_priors, mixture.gaussian_attributes, *parts))

    def _adopt(self, mixture: Mixture) -> None:
        self.mixture, self._expectation = mixture, expect(mixture, self.observations, self.threads)
        self.labels = self._expectation.labels
        weights = self.observations.weights
        self.likelihood = float((self._expectation.log_densities * weights).sum() / weights.sum())
