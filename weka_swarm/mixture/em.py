"""One run of expectation-maximisation."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from weka_swarm.budget import Budget
from weka_swarm.mixture.expectation import Moments, expect
from weka_swarm.mixture.matrices import deinterleave, whiteners_of
from weka_swarm.mixture.maximisation import Form, Prior, maximise
from weka_swarm.mixture.observations import Observations
from weka_swarm.model import Mixture
from weka_swarm.threads import Threads

_TINY = 0.02  # of the mean size of the clusters


@dataclass(frozen=True)
class Estimation:
    """What the runs on one set of rows have in common."""

    observations: Observations
    prior: Prior
    threads: Threads
    budget: Budget

    def from_labels(self, labels: np.ndarray, forms: list[Form]) -> list["EM"]:
        """A run of each form, from the mixture that describes a partition."""
        observations, k, g = self.observations, int(labels.max()) + 1, len(self.prior.medians)
        mixture = Mixture(
            log_priors=np.zeros(k),
            gaussian_attributes=observations.gaussian_attributes,
            means=np.tile(self.prior.medians, (k, 1)),
            covariances=np.ones((k, g)),
            log_frequencies=np.zeros((k, observations.n_label_features)),
        )
        # A first pass finds the means. Moments about them suffer least from rounding.
        mixture = maximise(
            mixture, self._moments(mixture, labels), observations, self.prior, Form("diagonal")
        )
        is_full = any(form.covariance != "diagonal" for form in forms)
        moments = self._moments(with_matrices(mixture) if is_full else mixture, labels)
        return [EM(self, maximise(mixture, moments, observations, self.prior, form), form) for form in forms]

    def reweighted(self, weights: np.ndarray) -> "Estimation":
        return replace(self, observations=self.observations.reweighted(weights))

    def _moments(self, mixture: Mixture, labels: np.ndarray) -> Moments:
        moments = expect(mixture, self.observations, self.threads, with_moments=True, labels=labels).moments
        assert moments
        return moments


class EM:
    """A mixture, with each row's most probable component and the mean log-likelihood."""

    def __init__(self, estimation: Estimation, mixture: Mixture, form: Form) -> None:
        self.estimation, self.form = estimation, form
        self.n_iter, self.gain = 0, math.inf
        self._is_blocked = self._keeps_labels = False
        self._adopt(mixture)

    @property
    def k(self) -> int:
        return len(self.mixture.log_priors)

    @property
    def sizes(self) -> np.ndarray:
        return self._moments.sizes

    @property
    def n_parameters(self) -> int:
        observations, (k, g) = self.estimation.observations, self.mixture.means.shape
        return k * (1 + g + observations.n_free_frequencies) - 1 + self.form.n_parameters(k, g)

    @property
    def bic(self) -> float:
        n = self.estimation.observations.total_weight
        return self.n_parameters * math.log(n) - 2 * n * self.likelihood

    @property
    def entropy(self) -> float:
        """The mean entropy of a row's memberships: 0 if every row's cluster is certain."""
        return self._mean(self._entropies)

    @property
    def information(self) -> float:
        """The mutual information of rows and clusters: high if the clusters are clear, and of like size."""
        return -float(np.exp(self.mixture.log_priors) @ self.mixture.log_priors) - self.entropy

    @property
    def variances(self) -> np.ndarray:
        covariances = self.mixture.covariances
        return covariances.diagonal(0, 1, 2) if covariances.ndim == 3 else covariances

    @property
    def separation(self) -> float:
        """The least Mahalanobis distance from one component to another's mean."""
        means, whiteners = self.mixture.means, deinterleave(whiteners_of(self.mixture.covariances)[0], self.k)
        least = math.inf
        for c, whitener in enumerate(whiteners):
            gaps = np.delete(means, c, axis=0) - means[c]
            white = np.einsum("ci,ij->cj", gaps, np.triu(whitener)) if len(whitener) > 1 else gaps * whitener
            least = np.min((white**2).sum(axis=1), initial=least)
        return math.sqrt(least)

    @property
    def is_tiny(self) -> np.ndarray:
        """Of each component."""
        return self.sizes < _TINY * self.estimation.observations.total_weight / self.k

    @cached_property
    def kurtosis(self) -> float:
        """Of the rows around their clusters' means, as a mean over the dense attributes: 3 if Gaussian."""
        observations = self.estimation.observations
        means, variances = (
            part[:, observations.is_dense][self.labels] for part in (self.mixture.means, self.variances)
        )
        squares = (observations.values - means) ** 2 / variances
        weights = np.where(np.isnan(squares), 0.0, observations.weights[:, None])
        total, second, fourth = (np.nansum(weights * squares**power, axis=0) for power in range(3))
        varies = second > 1e-9 * total
        return float(np.mean((total * fourth)[varies] / second[varies] ** 2)) if varies.any() else 3.0

    def memberships(self) -> np.ndarray:
        """k × rows."""
        estimation = self.estimation
        return expect(
            self.mixture, estimation.observations, estimation.threads, with_log_joints=True
        ).memberships

    def stop_reason(self, tolerance: float) -> str | None:
        if self._is_blocked:
            return "a cluster would vanish"
        # A small cluster adds little to the mean likelihood, so it must meet the tolerance in proportion.
        sizes = self.sizes.tolist()
        tolerance *= max(min(sizes) * len(sizes) / sum(sizes), _TINY)
        if self._keeps_labels:  # what is left is slow work on the covariances among a row's gaps
            tolerance *= max(self.estimation.observations.most_gaps**2, 1)
        return "converged" if abs(self.gain) < tolerance else None

    def step(self) -> None:
        """One iteration, unless that would leave a cluster without rows."""
        before, likelihood, labels, had_empty = (
            self.mixture,
            self.likelihood,
            self.labels,
            self.has_empty_cluster,
        )
        estimation = self.estimation
        self._adopt(maximise(before, self._moments, estimation.observations, estimation.prior, self.form))
        self._is_blocked = self.has_empty_cluster and not had_empty
        if self._is_blocked:
            self._adopt(before)
        self.n_iter, self.gain = self.n_iter + 1, self.likelihood - likelihood
        self._keeps_labels = np.array_equal(labels, self.labels)

    def drop_empty_components(self) -> None:
        mixture, kept = self.mixture, np.unique(self.labels)
        log_priors = mixture.log_priors[kept] - np.logaddexp.reduce(mixture.log_priors[kept])
        parts = (part[kept] for part in (mixture.means, mixture.covariances, mixture.log_frequencies))
        self._adopt(Mixture(log_priors, mixture.gaussian_attributes, *parts))

    def _adopt(self, mixture: Mixture) -> None:
        estimation = self.estimation
        expectation = expect(mixture, estimation.observations, estimation.threads, with_moments=True)
        estimation.budget.charge(1)
        self.labels, self.log_densities, self._entropies, _, moments = expectation
        assert moments
        self.mixture, self._moments, self.likelihood = mixture, moments, self._mean(self.log_densities)
        self.__dict__.pop("kurtosis", None)
        self.has_empty_cluster = int(np.count_nonzero(np.bincount(self.labels))) < self.k

    def _mean(self, of_rows: np.ndarray) -> float:
        observations = self.estimation.observations
        return float(np.add.reduce(of_rows * observations.weights)) / observations.total_weight


def with_matrices(mixture: Mixture) -> Mixture:
    """The same mixture, with diagonal covariances written out."""
    if mixture.covariance_form == "full":
        return mixture
    return replace(mixture, covariances=mixture.covariances[:, :, None] * np.eye(mixture.means.shape[1]))
