"""A population of solutions that change a little at a time, as the bees of a colony do."""

from collections.abc import Callable

import numpy as np

from weka_swarm.engine.assessment import Assessor
from weka_swarm.engine.cost import pass_cycles
from weka_swarm.engine.kmeans import KMeans, partition
from weka_swarm.kernels.trial import error_change

_CYCLES_WORTH_A_RUN = 400_000  # for a pass over the rows; below this, calling each run costs too much
_MOST_REMEMBERED_ROWS = 30_000_000  # of all runs together, at 16 to 24 bytes each
_TRUSTED_FALL = 1e-3  # a sum that ends below this share of its terms has lost too many digits


class Solutions:
    """Each change is measured on all rows. A solution stays as it is if the budget does not cover that."""

    def __init__(self, assess: Assessor, size: int) -> None:
        self.assess = assess
        self.centres, self.errors = np.zeros((size, assess.k, assess.points.width)), np.full(size, np.inf)
        self._means, self._has_means = np.zeros_like(self.centres), np.zeros(size, bool)

    def replace(self, members: np.ndarray, centres: np.ndarray) -> None:
        assessment = self.assess.unchecked(centres)
        means, errors = assessment.means, assessment.squared_errors
        if self.assess.budget.spent:
            members, centres, means, errors = (
                part[errors < np.inf] for part in (members, centres, means, errors)
            )
        self.centres[members], self._means[members], self.errors[members] = centres, means, errors
        self._has_means[members] = True

    def errors_of(self, members: np.ndarray, trials: np.ndarray) -> np.ndarray:
        """Each trial differs from its member in at most one coordinate."""
        return self.assess.unchecked(trials, wanted=0).squared_errors

    def accept(self, member: int, trial: np.ndarray, error: float) -> None:
        self.centres[member], self.errors[member], self._has_means[member] = trial, error, False

    def take_kmeans_step(self) -> None:
        if len(moved := (~self._has_means).nonzero()[0]):
            self.replace(moved, self.centres[moved])
        if len(moving := (self._means != self.centres).any(axis=(1, 2)).nonzero()[0]):
            self.replace(moving, self._means[moving])


class SolutionsWithRuns(Solutions):
    """Each has a k-means run, whose margins confine a change to the rows near a border."""

    def __init__(self, assess: Assessor, size: int) -> None:
        super().__init__(assess, size)
        alone = assess.threads.alone()
        self._runs = [KMeans(assess.points, assess.k, alone, assess.budget) for _ in range(size)]
        self._is_behind, self._has_converged = np.zeros(size, bool), np.zeros(size, bool)

    def replace(self, members: np.ndarray, centres: np.ndarray) -> None:
        def start(place: int) -> None:
            self._runs[members[place]].start(centres[place])
            self._copy_from_run(members[place], has_converged=False)

        if self.errors.min() == np.inf:  # a search needs one measured solution
            start(0)
            members, centres = members[1:], centres[1:]
        self._each(start, np.arange(len(members)))

    def errors_of(self, members: np.ndarray, trials: np.ndarray) -> np.ndarray:
        self._each(self._catch_up, np.unique(members[self._is_behind[members]]))
        points, errors = self.assess.points, np.full(len(members), np.inf)
        changes = (trials != self.centres[members]).reshape(len(members), -1).argmax(axis=1)
        norms = (trials[:, :, points.dense.shape[1] :] ** 2).sum(axis=2)

        def measure(place: int) -> None:
            run, (c, j) = self._runs[members[place]], divmod(int(changes[place]), points.width)
            errors[place] = run.error + error_change(points, run.state, c, j, trials[place], norms[place])
            peak = run.error + run.sizes[c] * (trials[place, c, j] - run.centres[c, j]) ** 2
            if errors[place] < _TRUSTED_FALL * peak:
                errors[place] = partition(points, trials[place], run.threads).error
            self.assess.budget.charge(1)

        self._each(measure, np.flatnonzero((self.errors[members] < np.inf) & ~self._is_behind[members]))
        return errors

    def accept(self, member: int, trial: np.ndarray, error: float) -> None:
        self.centres[member], self.errors[member], self._is_behind[member] = trial, error, True

    def take_kmeans_step(self) -> None:
        self._each(self._catch_up, np.flatnonzero(self._is_behind))
        moving = np.flatnonzero((self.errors < np.inf) & ~self._has_converged & ~self._is_behind)
        self._each(lambda member: self._copy_from_run(member, self._runs[member].step()), moving)

    def _catch_up(self, member: int) -> None:
        self._runs[member].move_to(self.centres[member])
        self._copy_from_run(member, has_converged=False)

    def _copy_from_run(self, member: int, has_converged: bool) -> None:
        self.centres[member], self.errors[member] = self._runs[member].centres, self._runs[member].error
        self._is_behind[member], self._has_converged[member] = False, has_converged

    def _each(self, evaluate: Callable[[int], None], indices: np.ndarray) -> None:
        """As far as the budget allows, side by side."""
        assess, allowed = self.assess, indices[: self.assess.budget.allowed(len(indices))].tolist()
        cycles = len(allowed) * pass_cycles(assess.points, assess.k) / 4

        def in_time(index: int) -> None:
            if assess.budget.seconds_left > 0:
                evaluate(index)

        assess.threads.map(in_time, allowed, cycles)


def new_solutions(assess: Assessor, size: int) -> Solutions:
    points = assess.points
    is_worth_runs = pass_cycles(points, assess.k) > _CYCLES_WORTH_A_RUN
    has_room = size * len(points.weights) <= _MOST_REMEMBERED_ROWS
    return (SolutionsWithRuns if is_worth_runs and has_room else Solutions)(assess, size)
