"""The search behind SwarmEM: runs of EM from several starts and in several forms, for one k or for many."""

from dataclasses import replace

import numpy as np

from weka_swarm.algorithms.fast import FastKMeans
from weka_swarm.algorithms.mixture_starts import Starts, distinct
from weka_swarm.algorithms.swarm import SwarmKMeans
from weka_swarm.engine import CoresetSampler
from weka_swarm.mixture.crossover import crossed
from weka_swarm.mixture.em import EM, Estimation
from weka_swarm.mixture.maximisation import Form, Prior
from weka_swarm.mixture.observations import Observations
from weka_swarm.mixture.selection import Selection, bic_price, quick_iterations
from weka_swarm.mixture.weights import unit_weight
from weka_swarm.search import Problem
from weka_swarm.space.cells import subset, take_rows
from weka_swarm.space.scalings import scale_by_range

_ONE_DESCENT = SwarmKMeans(effort="fast", population_size=1, generations=0)
_QUICK = SwarmKMeans(effort="fast", population_size=3, generations=1)
_CAREFUL = SwarmKMeans(effort="fast", population_size=8, generations=6, patience=3)
_WHITENINGS = ("whitened", "by_pieces")  # these favour clumps of outliers
_SCALINGS = ("by_deviation", "by_range", *_WHITENINGS, "by_peaks")
_GENERATIONS, _MOST_MATES = 3, 4
_ROWS_PER_CLUSTER, _ROWS_PER_ATTRIBUTE = 40, 10  # the fewest in a sample
_GAUSSIAN = 3.5  # the greatest kurtosis that passes for Gauss' 3
_CLEAR = 0.1  # the entropy of two Gaussians that are 3.6 deviations apart
_SMALLER = 0.75  # of k: a single step among many is too noisy to judge growth by
_LADDER = (2, 3, 4, 6, 8, 12, 18, 27, 42, 64)
_PATIENCE = 2  # rungs without a better fit, after which the others get only a glance


class MixtureSearch:
    """Finds mixtures of a problem's table; on a sample, if there are more than twice `sample_rows`."""

    def __init__(
        self, problem: Problem, forms: list[Form], regularization: float, sample_rows: float, expected_k: int
    ) -> None:
        self.problem = problem
        space, gaussians = problem.space, gaussian_attributes(problem)
        is_diagonal = all(form.covariance == "diagonal" for form in forms)
        points, layout = scale_by_range(space, problem.points), (space.encoding, gaussians, not is_diagonal)
        unit = unit_weight(points) if regularization else min(points.weights.mean(), 1.0)
        observations = Observations(space.cells, points.weights / unit, *layout)
        prior, n = Prior(observations, regularization, space.ranges[gaussians]), observations.total_weight
        estimation = Estimation(observations, prior, problem.threads, problem.budget)
        self.all_rows = self.sample = Selection(estimation, forms, bic_price(estimation))

        size = max(sample_rows, _ROWS_PER_CLUSTER * expected_k, _ROWS_PER_ATTRIBUTE * len(gaussians))
        self.is_sampled = observations.n_rows > 2 * size
        if self.is_sampled:
            rows, weights = CoresetSampler(points, problem.k, problem.rng, problem.threads).draw(int(size))
            points, n_sampled = subset(points, rows, weights), min(len(rows), n)
            sample = Observations(
                take_rows(space.cells, rows), weights * (n_sampled / weights.sum()), *layout
            )
            # A form should win on the sample if it would on all rows: it pays their price, or Akaike's.
            price = max(self.all_rows.price, 1 / n_sampled)
            self.sample = Selection(replace(estimation, observations=sample), forms, price)
        self.starts = Starts(problem, self.sample.estimation, points, expected_k, is_diagonal)

    def fit(self, k: int, known: EM | None = None, is_cautious: bool = True) -> EM:
        """The best mixture of k components. If cautious, it distrusts the likelihood of heavy tails."""
        sample, search = self.sample, _QUICK if self.is_sampled else _CAREFUL
        partitions = self.starts.partitions(search, k, _SCALINGS)
        runs = self._runs(partitions) + ([known] if known else [])
        best = self._bred(sample.choose(runs), runs)
        fewer = None
        while pairs := sample.overlapping_pairs(best):  # each turn raises the score
            fewer, before = sample.merged(best, *pairs[0]), best
            if (best := sample.regrown(fewer, best)) is before:
                break
        if is_cautious and k > 1 and best.mixture.means.size and not self.problem.budget.spent:
            plain = [labels for scaling, labels in partitions.items() if scaling not in _WHITENINGS]
            checked = sample.distrust_tails(best, distinct(plain))
            if checked is not best:
                return checked
        if self.is_sampled and fewer and sample.score(fewer) > sample.score(best):
            # A component is idle: its cluster may be too small for the sample.
            return self.all_rows.regrown(self.on_all_rows(fewer), self.on_all_rows(best))
        return best

    def fit_from(self, labels: np.ndarray) -> EM:
        """From one partition of the sample. It is iterated only if there are forms to choose among."""
        runs = self.sample.runs_from(labels)
        return self.sample.choose(runs) if len(runs) > 1 else runs[0]

    def fit_from_kmeans(self, k: int) -> EM:
        return self.fit_from(self.starts.partition(FastKMeans(n_clusters=k), self.starts.by_range))

    def quick_fit(self, k: int, rival: EM | None = None) -> EM:
        """Good enough to judge k by. It is given up if it cannot beat the rival."""
        partitions = self.starts.partitions(_ONE_DESCENT, k, ("by_deviation", "by_pieces"))
        return self._by_own_bic.race(self._runs(partitions), rival, quick_iterations(k))

    def learn_k(self, fits: dict[int, EM] | None = None) -> EM:
        """By BIC. A simple form may tile a tilted cluster with components, and those are merged."""
        selection, fits = self._by_own_bic, dict(fits or self.fits_by_k())
        while (k := best_k(fits)) < self.problem.k and not self.problem.budget.spent:
            # k-means overlooks a small cluster beside a large one.
            grown = selection.grown(fits[k], fits[k])
            if grown.k == k or (k + 1 in fits and fits[k + 1].bic <= grown.bic):
                break
            fits[k + 1] = grown
            if best_k(fits) == k:
                break
        em = fits[best_k(fits)]
        while pair := next(
            (p for p in selection.overlapping_pairs(em) if selection.is_one_cluster(em, *p)), None
        ):
            em = selection.merged(em, *pair)
        return em

    def fits_by_k(self) -> dict[int, EM]:
        """Quick fits on a ladder of k, and then ever closer around the best."""
        fits, most, budget = {1: self.quick_fit(1)}, self.problem.k, self.problem.budget
        for k in sorted({min(rung, most) for rung in _LADDER} - {1}):
            if budget.spent:
                break
            best = best_k(fits)
            is_far = sum(tried > best for tried in fits) >= _PATIENCE
            fits[k] = self._glance(k, fits[best]) if is_far else self.quick_fit(k, fits[best])
        while not budget.spent:
            k = best_k(fits)
            below = max((tried for tried in fits if tried < k), default=k)
            above = min((tried for tried in fits if tried > k), default=k)
            if not (untried := sorted({(below + k) // 2, (k + above + 1) // 2} - fits.keys())):
                break
            fits |= {between: self.quick_fit(between, fits[k]) for between in untried}
        return fits

    def on_all_rows(self, em: EM) -> EM:
        estimation = self.all_rows.estimation
        return em if em.estimation is estimation else EM(estimation, em.mixture, em.form)

    @property
    def _by_own_bic(self) -> Selection:
        """For choosing k, where a lower price would let chance add clusters."""
        return replace(self.sample, price=bic_price(self.sample.estimation))

    def _bred(self, best: EM, runs: list[EM]) -> EM:
        """Each start gets some clusters right, and seldom all. So the best is crossed with the others."""
        sample = self.sample
        for _ in range(_GENERATIONS if best.k > 2 and not best.has_empty_cluster else 0):
            mother = best
            mates = sorted((em for em in runs if em.form == best.form), key=sample.score, reverse=True)
            for mate in distinct([em.labels for em in (best, *mates)])[1 : 1 + _MOST_MATES]:
                if not self.problem.budget.spent:
                    children = sample.estimation.from_labels(crossed(best, mate), [best.form])
                    best, runs = sample.choose([best, *children]), runs + children
            if len(distinct([mother.labels, best.labels])) == 1:
                break
        return best

    def _glance(self, k: int, rival: EM) -> EM:
        """BIC can rise with k before it falls, as on a grid of clusters."""
        labels = self.starts.partition(FastKMeans(n_clusters=k, max_iter=10), self.starts.by_deviation)
        forms = [form for form in self.sample.forms if form.covariance != "full"] or self.sample.forms
        return self._by_own_bic.race(
            self.sample.estimation.from_labels(labels, forms), rival, quick_iterations(k)
        )

    def _runs(self, partitions: dict[str, np.ndarray]) -> list[EM]:
        runs: list[EM] = []
        for labels in distinct(list(partitions.values())):
            if not (runs and self.problem.budget.spent):
                runs += self.sample.runs_from(labels)
        return runs


def gaussian_attributes(problem: Problem) -> np.ndarray:
    """The numeric attributes that are not constant."""
    return np.flatnonzero((problem.space.encoding.label_counts == 0) & (problem.space.ranges > 0))


def best_k(fits: dict[int, EM]) -> int:
    """The lowest BIC, among the fits that gain enough for their further components.

    Where clusters are not Gaussian, BIC goes on falling as ever more components tile them. So unless a fit is
    plainly Gaussian, its gain over one cluster must have grown as fast as k's cube root since a smaller fit.
    """
    accepted = [1]
    for k, em in sorted(fits.items()):
        if em.has_empty_cluster or em.bic >= fits[accepted[-1]].bic:
            continue
        if np.count_nonzero(~em.is_tiny) == 1:  # one cluster and its outliers: gains count from here
            accepted = [k]
            continue
        smaller = max((each for each in accepted if each <= _SMALLER * k), default=accepted[0])
        gain, gain_of_smaller = (fits[accepted[0]].bic - each.bic for each in (em, fits[smaller]))
        if gain > gain_of_smaller * (k / smaller) ** (1 / 3) or (
            em.entropy < _CLEAR and em.kurtosis < _GAUSSIAN
        ):
            accepted.append(k)
    return accepted[-1]
