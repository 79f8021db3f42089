"""Take many k-means steps in one call, on several threads.

Each thread makes the same call. The first to arrive leads: it moves the centres, and opens a step in the
shared counters. Then all claim chunks of rows. So the leader waits only for chunks that are being worked on,
and finishes alone if nobody else comes.
"""

import numpy as np

from weka_swarm.kernels import atomic
from weka_swarm.kernels.hartigan import move_rows
from weka_swarm.kernels.jit import inlined, kernel
from weka_swarm.kernels.ledger import find_means
from weka_swarm.kernels.lloyd import assign
from weka_swarm.kernels.nearest import Ranking
from weka_swarm.kernels.points import Points
from weka_swarm.kernels.relocation import relocate
from weka_swarm.kernels.state import State, collect

# The modes: where the centres go in each step.
FROM_NOTHING = 0  # to the targets, forgetting the past; and then to the means
TO_TARGETS = 1
TO_MEANS = 2  # Lloyd's step
HARTIGAN = 3  # to the means and, once that is slow, single rows move too
# The shared counters. From CLAIMS on, each chunk has the last step in which it was claimed.
_ARRIVALS, _OPEN_STEP, _CHANGES, _CHUNKS_DONE, CLAIMS = range(5)
_CLOSED = 2**62
_MOST_SPINS = 50_000  # about a millisecond, after which a waiting thread leaves
_SLOW = 1e-3  # single moves begin when a step gains less than this share of the error


@inlined
def _await_step(counters: np.ndarray, last: int) -> int:
    for _ in range(_MOST_SPINS):
        step = atomic.read(counters, _OPEN_STEP)
        if step > last:
            return step
        atomic.pause()
    return _CLOSED


@kernel
def descend(
    points: Points,
    state: State,
    mode: int,
    target: float,
    patience: float,
    errors: np.ndarray,
    counters: np.ndarray,
    n_threads: int,
    ranking: Ranking,
) -> tuple[int, bool]:
    """Take steps, and write the error after each behind `errors[0]`, the present one.

    The leader returns the steps taken, and whether it is done: at a local optimum, or given up.
    """
    thread, n_chunks = atomic.add(counters, _ARRIVALS, 1), len(state.chunk_ledgers)
    step, changes, is_slow, is_done = 0, 1, False, False
    while step + 1 < len(errors) and not is_done:
        if thread > 0:
            step = _await_step(counters, step)
            if step == _CLOSED:
                break
        else:
            if is_slow:
                if move_rows(points, state) + changes == 0:
                    is_done = True
                    break
                collect(points, state)
            if mode >= TO_MEANS or step > 0:
                find_means(points, state.centres, len(state.centres), state.ledger, state.targets)
            relocate(points, state, mode == FROM_NOTHING and step == 0, ranking)
            step, counters[_CHANGES] = step + 1, 0
            atomic.raise_to(counters, _OPEN_STEP, step)

        is_first = mode == FROM_NOTHING and step == 1
        for turn in range(n_chunks):
            chunk = (thread * n_chunks // n_threads + turn) % n_chunks  # first those in this core's cache
            if atomic.raise_to(counters, CLAIMS + chunk, step) < step:
                atomic.add(counters, _CHANGES, assign(points, state, chunk, is_first, ranking))
                atomic.add(counters, _CHUNKS_DONE, 1)

        if thread == 0:
            while atomic.read(counters, _CHUNKS_DONE) < step * n_chunks:
                atomic.pause()
            changes, errors[step] = counters[_CHANGES], collect(points, state)
            gain = errors[step - 1] - errors[step]
            if mode == HARTIGAN:
                is_done = is_slow and errors[step] - target > patience * gain
                is_slow |= changes == 0 or gain < _SLOW * errors[step]
            else:
                is_done = changes == 0
    if thread > 0:
        return 0, False
    atomic.raise_to(counters, _OPEN_STEP, _CLOSED)
    return step, is_done
