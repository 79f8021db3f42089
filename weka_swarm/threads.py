"""Spread kernel calls over threads. No sum depends on their number, so no result does."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Generic, TypeVar

from weka_swarm.errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_A_THREAD = 600_000  # processor cycles; waking a thread costs about a third of that
_MOST_THREADS = 64


def never() -> bool:
    return False


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Keyed by process, because a fork inherits the pool but not its threads."""
    return ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="weka-swarm")


def spans(n: int, count: int) -> list[tuple[int, int]]:
    return [(n * index // count, n * (index + 1) // count) for index in range(count)]


class ScratchPool(Generic[Item]):
    """Working memory that threads borrow, so that no more is made than is used at once."""

    def __init__(self, make: Callable[[], Item]) -> None:
        self._make = make
        self._idle: list[Item] = []

    def borrow(self) -> Item:
        try:
            return self._idle.pop()
        except IndexError:
            return self._make()

    def give_back(self, item: Item) -> None:
        self._idle.append(item)


class Threads:
    def __init__(self, count: int | None = None, cancelled: Callable[[], bool] = never) -> None:
        self.count = min(count if count and count > 0 else usable_cores(), _MOST_THREADS)
        self.cancelled = cancelled

    def alone(self) -> "Threads":
        """For work that already runs on one of the threads."""
        return Threads(1, self.cancelled)

    def check(self) -> None:
        if self.cancelled():
            raise Cancelled("The build was stopped.")

    def worth(self, cycles: float) -> int:
        """How many threads a job of about that many processor cycles should get."""
        return max(1, min(self.count, int(2 * cycles / _WORTH_A_THREAD)))

    def _apply(self, function: Callable[[Item], Result], item: Item) -> Result:
        self.check()
        return function(item)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item], cycles: float) -> list[Result]:
        """Apply the function to each item, looking for a cancellation before each."""
        if self.count == 1 or cycles < _WORTH_A_THREAD:
            return [self._apply(function, item) for item in items]
        pending = list(enumerate(items))[::-1]
        results: list = [None] * len(pending)

        def work() -> None:
            try:
                while True:
                    try:
                        index, item = pending.pop()
                    except IndexError:
                        return
                    results[index] = self._apply(function, item)
            finally:
                pending.clear()  # one thread's failure ends the others' work

        n_helpers = min(self.worth(cycles), len(pending)) - 1
        helpers = [_pool(os.getpid()).submit(work) for _ in range(n_helpers)]
        try:
            work()
        finally:
            started = [helper for helper in helpers if not helper.cancel()]
            wait(started)
        for helper in started:
            helper.result()
        return results
