"""The time and the evaluations that a search may spend. Operators charge it, and stop when it is spent."""

import math
import threading
import time

from weka_swarm.threads import Threads

_FINISHING_SHARE = 0.15  # of each limit; this leaves a tenth for the passes that no result can do without
_charging = threading.Lock()


class Budget:
    """An evaluation is one pass over the rows with one solution. A sub-search's budget has a parent, whose
    limits hold too."""

    def __init__(
        self,
        max_time: float | None = None,
        max_evaluations: float | None = None,
        parent: "Budget | None" = None,
    ) -> None:
        self.max_time = math.inf if max_time is None else float(max_time)
        self.max_evaluations = math.inf if max_evaluations is None else float(max_evaluations)
        self.is_limited: bool = min(self.max_time, self.max_evaluations) < math.inf or bool(
            parent and parent.is_limited
        )
        self.n_evaluations = 0
        self.is_finishing = False
        self._parent, self._started = parent, time.perf_counter()

    def charge(self, evaluations: int) -> None:
        with _charging:
            self.n_evaluations += evaluations
        if self._parent:
            self._parent.charge(evaluations)

    @property
    def evaluations_left(self) -> float:
        own = self.max_evaluations - self.n_evaluations
        return min(own, self._parent.evaluations_left) if self._parent else own

    @property
    def seconds_left(self) -> float:
        own = self.max_time - (time.perf_counter() - self._started)
        return min(own, self._parent.seconds_left) if self._parent else own

    @property
    def spent(self) -> str | None:
        """The name of the limit that has been reached, if one has."""
        if not self.is_limited:
            return None
        if self.evaluations_left < 1:
            return "max_evaluations"
        return "max_time" if self.seconds_left <= 0 else None

    def allowed(self, evaluations: int) -> int:
        """How many of these evaluations may be made now."""
        if not self.is_limited:
            return evaluations
        return 0 if self.spent else int(min(evaluations, self.evaluations_left))

    def share(self, fraction: float) -> "Budget":
        """That part of what is left, for one stage of a search."""
        return Budget(fraction * self.seconds_left, fraction * self.evaluations_left, self)

    def timing(self, threads: Threads) -> Threads:
        """For work that has no result until its end: it is cancelled when the time is up."""
        return Threads(threads.count, lambda: threads.cancelled() or self.seconds_left <= 0)

    def begin_finishing(self) -> None:
        """The search is over, and its best solution may be polished a little beyond the limits."""
        self.is_finishing = True
        self.max_time *= 1 + _FINISHING_SHARE
        self.max_evaluations *= 1 + _FINISHING_SHARE
