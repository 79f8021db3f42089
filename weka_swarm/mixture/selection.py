"""Which of several runs of EM, with one number of components, gives the best clusters."""

import math
from dataclasses import dataclass, replace

import numpy as np

from weka_swarm.mixture.em import EM, Estimation
from weka_swarm.mixture.maximisation import Form

_TOLERANCE = 1e-3  # of the mean log-likelihood, while runs are compared
_PATIENCE = 20  # a run is given up if that many iterations like its last would not catch the leader
_CLARITY = 2.0  # the worth of a lower entropy, in log-likelihood
_LEAST_OVERLAP = 0.02  # of two components that may be one cluster
_MOST_PAIRS = 3
_WORST_SHARES = (0.02, 0.3)  # of the rows: a small group that was overlooked, or a halo around a core
_HEAVY_TAILS = 4.5  # a kurtosis halfway from Gauss' to Laplace's
_CONCENTRIC, _APART = 1.0, 3.5  # separations; the halves of one Gaussian are 2.65 apart
_SMALL = 0.2  # of the mean size: such a cluster may be a clump in a tail
_MOST_REASSIGNED = 0.1  # share of the rows that freeing the volumes may move


def quick_iterations(k: int) -> int:
    """Enough to judge a run by. Among many components, the later ones matter less than the start."""
    return 3 + 60 // k


def bic_price(estimation: Estimation) -> float:
    n = max(estimation.observations.total_weight, 1.0)
    return math.log(n) / (2 * n)


@dataclass(frozen=True)
class Selection:
    estimation: Estimation
    forms: list[Form]
    price: float  # of a parameter, in mean log-likelihood

    def score(self, em: EM) -> float:
        """BIC, as a penalised mean log-likelihood: the higher the better."""
        return em.likelihood - self.price * em.n_parameters

    def runs_from(self, labels: np.ndarray) -> list[EM]:
        return self.estimation.from_labels(labels, self.forms)

    def race(self, runs: list[EM], rival: EM | None = None, max_iter: int = 100) -> EM:
        """Iterate each run, the most promising first, until it converges or has no hope. Returns the best."""
        bar, budget = -math.inf if rival is None else self.score(rival), self.estimation.budget
        for em in sorted(runs, key=self._rank, reverse=True):
            while em.n_iter < max_iter and not (em.stop_reason(_TOLERANCE) or budget.spent):
                if self.score(em) + _PATIENCE * abs(em.gain) < bar:
                    break
                em.step()
            if not em.is_tiny.any() and not em.has_empty_cluster:  # see `choose`
                bar = max(bar, self.score(em) - (_CLARITY * em.entropy if rival is None else 0.0))
        return max(runs, key=self._rank)

    def choose(self, runs: list[EM]) -> EM:
        """The best score wins, unless it spends a needed cluster on outliers, or another is much clearer."""
        best = self.race(runs)
        others = [em for em in runs if not em.is_tiny.any() and not em.has_empty_cluster]
        if others and best not in others:
            other = max(others, key=self.score)
            if self._lead_without_outliers(other, best) > self.score(best) - self.score(other):
                best, runs = other, others

        def merit(em: EM) -> tuple[bool, float]:
            # A lower entropy alone would favour tiny clusters, and more information alone even ones.
            # That is wanted where tails are heavy, since the likelihood then favours a cluster in a tail.
            clarity, lower_entropy = em.information - best.information, best.entropy - em.entropy
            if lower_entropy < clarity and best.kurtosis <= _HEAVY_TAILS:
                clarity = lower_entropy
            return not em.has_empty_cluster, self.score(em) + _CLARITY * max(clarity, 0.0)

        return max(runs, key=merit)

    def distrust_tails(self, em: EM, partitions: list[np.ndarray]) -> EM:
        """The likelihood rewards cutting a cluster with heavy tails into a core and a halo.

        Where it may have done so, the partitions start again at equal volumes, at which that does not pay.
        """
        if em.form.covariance == "shared":  # its volumes are equal already
            return em
        has_heavy_tails, form = em.kurtosis > _HEAVY_TAILS, self.forms[-1]
        if not has_heavy_tails and em.separation > _CONCENTRIC:
            return em
        if em.is_tiny.any() or not has_heavy_tails:  # wild values, or clusters that cross
            partitions = [*partitions, em.labels]
        equal = replace(self, forms=[form._replace(equal_volumes=True)])
        best = equal.choose([run for labels in partitions for run in equal.runs_from(labels)])
        if best.information < em.information / 2:
            return em  # at equal volumes, a cluster has shrunk to a clump of outliers
        if not has_heavy_tails and (
            best.separation < _APART or best.sizes.min() < _SMALL * best.sizes.mean()
        ):
            return em  # the clusters do differ in spread rather than in place
        # Freeing the volumes should only move borders.
        free = self.race([EM(self.estimation, best.mixture, form)])
        reassigned = np.average(free.labels != best.labels, weights=self.estimation.observations.weights)
        return free if reassigned <= _MOST_REASSIGNED else best

    def overlapping_pairs(self, em: EM) -> list[tuple[int, int]]:
        """The few pairs of components that share the most rows, for their size."""
        if em.k == 1 or self.estimation.budget.spent:
            return []
        weights = self.estimation.observations.weights
        shares = em.memberships() * np.sqrt(weights / em.sizes[:, None].clip(1e-300))
        overlaps = np.triu(np.einsum("ai,bi->ab", shares, shares), 1).ravel()
        places = np.argsort(-overlaps, kind="stable")[:_MOST_PAIRS]
        return [divmod(int(place), em.k) for place in places if overlaps[place] >= _LEAST_OVERLAP]

    def merged(self, em: EM, kept: int, gone: int) -> EM:
        """The best fit with one component in place of these two."""
        labels = np.where(em.labels == gone, kept, em.labels)
        return self.race(self.runs_from(labels - (labels > gone)))

    def is_one_cluster(self, em: EM, one: int, other: int) -> bool:
        """Whether BIC, on the rows of these two components alone, prefers a single one."""
        pair = self._on(self.estimation.observations.weights * em.memberships()[[one, other]].sum(axis=0))
        pair = replace(pair, price=bic_price(pair.estimation))
        single = pair.race(pair.runs_from(np.zeros_like(em.labels)))
        return pair.score(single) > pair.score(pair.race(pair.runs_from((em.labels == other) * 1), single))

    def grown(self, fewer: EM, rival: EM) -> EM:
        """The best fit with one component more, for the rows that are explained worst."""
        observations, order = self.estimation.observations, np.argsort(fewer.log_densities)
        running, runs = np.cumsum(observations.weights[order]), []
        for share in _WORST_SHARES:
            worst = order[: 1 + running.searchsorted(share * running[-1])]
            owner = np.bincount(fewer.labels[worst], observations.weights[worst]).argmax()
            labels = fewer.labels.copy()
            labels[worst[labels[worst] == owner]] = fewer.k
            runs += self.runs_from(labels)
        return self.race(runs, rival, quick_iterations(rival.k))

    def regrown(self, fewer: EM, em: EM) -> EM:
        """`fewer`, grown, if em's further component is idle and the new one is not; else em."""
        observations = self.estimation.observations
        one_centre = self.price * (1 + em.mixture.means.shape[1] + observations.n_free_frequencies)
        if self.score(em) > self.score(fewer) + one_centre:
            return em
        best = self.grown(fewer, em)
        return (
            self.choose([em, best])
            if best.k == em.k and self.score(best) > self.score(em) + one_centre
            else em
        )

    def _on(self, weights: np.ndarray) -> "Selection":
        return replace(self, estimation=self.estimation.reweighted(weights))

    def _rank(self, em: EM) -> tuple[bool, float]:
        return not em.has_empty_cluster, self.score(em)

    def _lead_without_outliers(self, em: EM, with_outliers: EM) -> float:
        """Of em over the other's large clusters, on the rows of those."""
        observations, is_tiny = self.estimation.observations, with_outliers.is_tiny
        if self.estimation.budget.spent:
            return 0.0
        rest = self._on(observations.weights * ~is_tiny[with_outliers.labels])
        large = np.maximum(np.cumsum(~is_tiny) - 1, 0)[with_outliers.labels]
        own, others = (rest.score(rest.race(rest.runs_from(labels))) for labels in (em.labels, large))
        return own - others
