"""One run of exact k-means."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from weka_swarm.budget import Budget
from weka_swarm.engine.codes import new_tables
from weka_swarm.engine.cost import pass_cycles
from weka_swarm.kernels.codes import Codes, start_from_codes
from weka_swarm.kernels.descent import CLAIMS, FROM_NOTHING, HARTIGAN, TO_MEANS, TO_TARGETS, descend
from weka_swarm.kernels.ledger import find_means
from weka_swarm.kernels.nearest import new_packed_centres, new_ranking
from weka_swarm.kernels.points import Points
from weka_swarm.kernels.state import FEW_CENTRES, N_FIGURES, State
from weka_swarm.kernels.totals import Totals
from weka_swarm.threads import Threads

_MOST_CHUNKS = 32
_FEWEST_ROWS_PER_CHUNK = 256
_CYCLES_PER_CHUNK = 200_000
_CYCLES_PER_CALL = 100_000_000
MOST_STEPS = 10_000


class KMeans:
    """k centres and, from `start` on, every row's nearest among them. Each pass over the rows is charged."""

    def __init__(
        self,
        points: Points,
        k: int,
        threads: Threads,
        budget: Budget | None = None,
        codes: Codes | None = None,
    ) -> None:
        self.points, self.threads, self.budget = points, threads, budget or Budget()
        n = len(points.weights)
        self._pass_cycles = pass_cycles(points, k)
        # The chunks' ledgers together stay smaller than the rows.
        room = (points.dense.size + len(points.values)) // (k * points.width)
        wanted = min(_MOST_CHUNKS, n // _FEWEST_ROWS_PER_CHUNK, self._pass_cycles // _CYCLES_PER_CHUNK, room)
        n_chunks = 1 << max(0, int(wanted).bit_length() - 1)
        ledgers = Totals.zeros(n_chunks + 1, k, width=points.width).ledger
        self.state = State(
            centres=np.zeros((k, points.width)),
            targets=np.empty((k, points.width)),
            ledger=ledgers[0],
            chunk_ledgers=ledgers[1:],
            chunk_reaches=np.zeros((n_chunks, k)),
            by_cluster=np.zeros((N_FIGURES, k)),
            labels=np.empty(n, np.uint32),
            runners_up=np.empty(n, np.uint32),
            margins=np.empty(n),
            far_margins=np.empty(n if k > FEW_CENTRES else 0),
            packed=new_packed_centres(points, k),
        )
        self.totals = Totals(self.state.ledger)
        self._rankings = [new_ranking(points, k)]  # one for each thread
        self._coded = codes and (codes, new_tables(codes, k))
        self.error = np.inf
        self.n_evaluations = 0  # assignments of all rows

    @property
    def centres(self) -> np.ndarray:
        return self.state.centres

    @property
    def labels(self) -> np.ndarray:
        return self.state.labels

    @property
    def sizes(self) -> np.ndarray:
        return self.totals.weights

    @property
    def errors(self) -> np.ndarray:
        return self.totals.errors

    @property
    def means(self) -> np.ndarray:
        """Where the next step leads."""
        means = np.empty_like(self.centres)
        find_means(self.points, self.centres, len(means), self.state.ledger.copy(), means)
        return means

    @property
    def has_empty_cluster(self) -> bool:
        return 0 in self.totals.counts.tolist()

    def start(self, centres: np.ndarray) -> "KMeans":
        """Begin from these centres; again and again, in the same memory."""
        self.state.targets[:] = centres
        if self._coded:
            self.threads.check()
            self.error = start_from_codes(self.points, self.state, self._rankings[0], *self._coded)
            self._charge(1)
        else:
            self._run(FROM_NOTHING, 1)
        return self

    def descend(self, target: float = np.inf, patience: float = np.inf) -> "KMeans":
        """Go on to where no single row's move lowers the error.

        Gives up once `patience` more steps like the last would still leave the error above the target.
        """
        last = self.n_evaluations + MOST_STEPS
        while self.n_evaluations < last and (steps := self.budget.allowed(MOST_STEPS)):
            if self._run(HARTIGAN, steps, target, patience)[1]:
                break
        return self

    def step(self) -> bool:
        """One of Lloyd's iterations. Returns whether it has converged."""
        return self.advance(1)[1]

    def advance(self, max_steps: int, start: np.ndarray | None = None) -> tuple[list[float], bool]:
        """As many of Lloyd's iterations as take a moment: their errors, and whether it has converged.

        On small data, a `start` that is given here saves a tenth of the time.
        """
        if start is None:
            errors, is_settled = self._run(TO_MEANS, max_steps)
        else:
            self.state.targets[:] = start
            (_, *errors), is_settled = self._run(FROM_NOTHING, 1 + max_steps)
        return errors, is_settled and not self.has_empty_cluster

    def converge(self, max_steps: int = MOST_STEPS) -> "KMeans":
        """Lloyd's iterations until no row moves, or the budget is spent."""
        last = self.n_evaluations + max_steps
        while (steps := self.budget.allowed(last - self.n_evaluations)) and not self.advance(steps)[1]:
            pass
        return self

    def move_to(self, centres: np.ndarray) -> None:
        self.state.targets[:] = centres
        self._run(TO_TARGETS, 1)

    def fill_empty_clusters(self) -> "KMeans":
        """Move each centre that has no row onto a far row, and no other centre."""
        for _ in range(len(self.centres)):
            if not self.has_empty_cluster:
                break
            self.move_to(np.where(self.totals.counts[:, None] == 0, self.means, self.centres))
        return self

    def _run(
        self, mode: int, max_steps: int, target: float = np.inf, patience: float = np.inf
    ) -> tuple[list[float], bool]:
        # A descent that moves rows needs several steps in one call to notice that it has slowed down.
        most_steps = 1 + 8 * (mode == HARTIGAN) + int(_CYCLES_PER_CALL / self._pass_cycles)
        errors = np.empty(1 + min(max_steps, most_steps, 256))
        errors[0], counters = self.error, np.zeros(CLAIMS + _MOST_CHUNKS, np.int64)
        # Later steps look at few rows, but still keep a woken thread busy.
        cycles = self._pass_cycles * min(len(errors) - 1, 3)
        n_threads = min(self.threads.worth(cycles), len(self.state.chunk_ledgers))
        shared = self.points, self.state, mode, float(target), float(patience), errors, counters, n_threads
        if n_threads == 1:
            self.threads.check()
            steps, is_done = descend(*shared, self._rankings[0])
        else:
            self._rankings += [
                new_ranking(self.points, len(self.centres)) for _ in range(len(self._rankings), n_threads)
            ]
            steps, is_done = max(
                self.threads.map(partial(descend, *shared), self._rankings[:n_threads], cycles)
            )
        self._charge(steps)
        self.error = float(errors[steps])
        return errors[1 : steps + 1].tolist(), is_done

    def _charge(self, steps: int) -> None:
        self.n_evaluations += steps
        self.budget.charge(steps)


def partition(points: Points, centres: np.ndarray, threads: Threads, budget: Budget | None = None) -> KMeans:
    centres = checked_centres(centres, ("centres", points.width))
    return KMeans(points, len(centres), threads, budget).start(centres)


def checked_centres(centres: ArrayLike, shape: tuple[str | int, ...]) -> np.ndarray:
    """As the kernels need them, which check nothing. The shape has names for all sizes but the last."""
    array = np.ascontiguousarray(centres, np.float64)
    if array.ndim != len(shape) or array.shape[-1] != shape[-1] or not array.shape[-2]:
        raise ValueError(f"Expected an array of {' × '.join(map(str, shape))} columns, not of {array.shape}.")
    if np.count_nonzero(np.isfinite(array)) < array.size:
        raise ValueError("A centre has a coordinate that is NaN or infinite.")
    return array if array.flags.behaved else array.copy()
