"""Measure populations of candidate solutions."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from weka_swarm.budget import Budget
from weka_swarm.engine.codes import codes_of, new_tables
from weka_swarm.engine.cost import pass_cycles
from weka_swarm.engine.kmeans import checked_centres
from weka_swarm.kernels.assessment import CLUSTERS, SILHOUETTES, assess
from weka_swarm.kernels.codes import Codes, assess_codes
from weka_swarm.kernels.nearest import new_packed_centres, new_ranking
from weka_swarm.kernels.points import Points
from weka_swarm.kernels.totals import Totals
from weka_swarm.kernels.transposed import transpose_rows
from weka_swarm.threads import ScratchPool, Threads, spans

_CYCLES_PER_CALL = 30_000_000  # short enough to stop in time
_MOST_TRANSPOSED_COLUMNS = 48  # beyond this, reading a second copy of the rows costs more than it saves
_NOTHING, _ALL_CENTRES = np.empty((0, 0, 0)), np.empty(0, np.int64)


class Assessment(NamedTuple):
    """Of each solution, with every row given to its nearest centre."""

    means: np.ndarray  # solutions × centres × columns: where a k-means step leads; empty without CLUSTERS
    totals: Totals  # solutions × centres

    @property
    def squared_errors(self) -> np.ndarray:
        return np.add.reduce(self.totals.errors, axis=1)

    @property
    def distance_sums(self) -> np.ndarray:
        return np.add.reduce(self.totals.distances, axis=1)


class Assessor:
    """Assesses solutions of up to k centres, and charges the budget for them.

    One that the budget does not cover is not measured: its errors are infinite, and it is its own mean.
    """

    def __init__(self, points: Points, k: int, threads: Threads, budget: Budget | None = None) -> None:
        self.points, self.k, self.threads, self.budget = points, k, threads, budget or Budget()
        self._is_first_call = True
        self._cycles = pass_cycles(points, k) / 2
        self._scratch = ScratchPool(self._new_scratch)

    @cached_property
    def _codes(self) -> Codes | None:
        return codes_of(self.points)

    @cached_property
    def _blocks(self) -> np.ndarray:
        is_narrow = self.points.width == self.points.dense.shape[1] <= _MOST_TRANSPOSED_COLUMNS
        return transpose_rows(self.points.dense, self.points.weights) if is_narrow else _NOTHING

    def _new_scratch(self) -> tuple:
        tables = self._codes and new_tables(self._codes, self.k)
        return new_packed_centres(self.points, self.k), new_ranking(self.points, self.k), tables

    def __call__(
        self, solutions: np.ndarray, lengths: np.ndarray = _ALL_CENTRES, wanted: int = CLUSTERS
    ) -> Assessment:
        """`lengths` counts each solution's centres in use. `wanted` holds the kernel's bits."""
        solutions = checked_centres(solutions, ("solutions", "centres", self.points.width))
        count, k, _ = solutions.shape
        if k > self.k:
            raise ValueError(f"A solution may have at most {self.k} centres, not {k}.")
        if len(lengths):
            lengths = np.array(lengths, np.int64)
            if lengths.shape != (count,) or np.count_nonzero((lengths < 1) | (lengths > k)):
                raise ValueError(f"Expected a length from 1 to {k} for each of {count} solutions.")
        return self.unchecked(solutions, lengths, wanted)

    def unchecked(
        self, solutions: np.ndarray, lengths: np.ndarray = _ALL_CENTRES, wanted: int = CLUSTERS
    ) -> Assessment:
        """For callers that vouch for their arrays: on small data the checks take a tenth of the time."""
        budget, (count, k, width) = self.budget, solutions.shape
        # A search needs one measured solution, and its result must be measured too.
        required = count if budget.is_finishing else min(count, self._is_first_call)
        allowed, self._is_first_call = max(required, budget.allowed(count)), False
        means = np.zeros(solutions.shape) if wanted & CLUSTERS else _NOTHING
        result = Assessment(means, Totals.zeros(count, k, width=width if wanted & CLUSTERS else 0))
        cycles = self._cycles * allowed
        n_calls = min(allowed, self.threads.worth(cycles) * (1 + int(cycles // _CYCLES_PER_CALL)))
        if n_calls == 1:  # on small data, sharing the work out would cost as much as doing it
            self.threads.check()
            self._measure(solutions, lengths, wanted, result, 0, allowed)
        else:

            def in_time(span: tuple[int, int]) -> None:
                if span[0] >= max(required, 1) and budget.seconds_left <= 0:
                    _skip(solutions, result, *span)
                else:
                    self._measure(solutions, lengths, wanted, result, *span)

            self.threads.map(in_time, spans(allowed, n_calls), cycles)
        if allowed < count:
            _skip(solutions, result, allowed, count)
        return result

    def _measure(
        self,
        solutions: np.ndarray,
        lengths: np.ndarray,
        wanted: int,
        result: Assessment,
        first: int,
        end: int,
    ) -> None:
        points, means, ledger = self.points, result.means, result.totals.ledger
        packed, ranking, tables = scratch = self._scratch.borrow()
        if tables and not wanted & SILHOUETTES:
            assess_codes(points, self._codes, solutions, lengths, first, end, means, ledger, tables)
        else:
            assess(
                points, self._blocks, solutions, lengths, first, end, wanted, means, ledger, packed, ranking
            )
        self._scratch.give_back(scratch)
        self.budget.charge(end - first)


def _skip(solutions: np.ndarray, result: Assessment, first: int, end: int) -> None:
    result.totals.errors[first:end] = result.totals.distances[first:end] = np.inf
    if len(result.means):
        result.means[first:end] = solutions[first:end]
