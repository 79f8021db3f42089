"""What the algorithms share that end in a plain run of k-means."""

from dataclasses import dataclass

import numpy as np

from weka_swarm.engine import KMeans
from weka_swarm.search import Algorithm, Candidate, Cycles, Outcome, Problem


@dataclass(frozen=True, kw_only=True)
class Lloyd(Algorithm):
    """A cycle is one k-means iteration. The run itself is the solution: later steps improve it."""

    def iterate(self, problem: Problem, centres: np.ndarray) -> Cycles[KMeans]:
        # Steps are taken many at a time, but charged as they are reported, to keep the history true.
        kmeans, budget = KMeans(problem.points, len(centres), problem.threads), problem.budget
        budget.charge(1)
        while (steps_left := self.max_iter + 1 - max(kmeans.n_evaluations, 1)) > 0:
            start = None if kmeans.n_evaluations else centres
            errors, has_converged = kmeans.advance(1 if budget.is_limited else steps_left, start)
            for error in errors:
                budget.charge(1)
                yield Candidate(error, kmeans)
            if has_converged:
                return "converged"
        return "max_iter"

    def finish(self, problem: Problem, best: Candidate[KMeans]) -> Outcome:
        return problem.outcome(best.solution)
