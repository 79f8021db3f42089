import threading
import time

import pytest

from weka_swarm.errors import Cancelled
from weka_swarm.threads import ScratchPool, Threads, spans, usable_cores

LONG = 1e9  # cycles


@pytest.mark.parametrize(("n", "count"), [(10, 3), (2, 5), (0, 1), (7, 7)])
def test_spans_cover_each_index_once_and_evenly(n, count):
    parts = [range(*span) for span in spans(n, count)]
    assert [index for part in parts for index in part] == list(range(n))
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


def test_no_count_means_all_usable_cores():
    assert {Threads(count).count for count in (None, 0, -1)} == {min(usable_cores(), 64)}


def test_items_run_side_by_side_and_keep_their_order():
    meeting = threading.Barrier(3, timeout=30)
    assert Threads(3).map(lambda item: (meeting.wait(), item)[1], range(9), LONG) == list(range(9))


@pytest.mark.parametrize(("threads", "cycles"), [(Threads(4), 100), (Threads(4).alone(), LONG)])
def test_short_or_nested_work_stays_on_the_calling_thread(threads, cycles):
    names = threads.map(lambda _: time.sleep(0.005) or threading.get_ident(), range(8), cycles)
    assert set(names) == {threading.get_ident()}


@pytest.mark.parametrize("fails_in_caller", [True, False])
def test_a_failure_is_raised_once_the_other_thread_has_stopped(fails_in_caller):
    caller, meeting, finished = threading.get_ident(), threading.Barrier(2, timeout=30), []

    def work(item):
        if item < 2:
            meeting.wait()
        if (threading.get_ident() == caller) == fails_in_caller:
            raise KeyError(item)
        time.sleep(0.05)
        finished.append(item)

    with pytest.raises(KeyError):
        Threads(2).map(work, range(1000), LONG)
    assert 1 <= len(finished) < 500


@pytest.mark.parametrize("count", [1, 3])
def test_a_cancellation_is_seen_before_each_item(count):
    begun = []
    with pytest.raises(Cancelled):
        Threads(count, lambda: len(begun) >= 5).map(begun.append, range(100), LONG)
    assert 5 <= len(begun) < 5 + count


def test_maps_inside_maps_finish_even_when_they_fill_the_pool():
    threads = Threads(64)
    sums = threads.map(lambda a: sum(threads.map(lambda b: a * b, range(70), LONG)), range(70), LONG)
    assert sums == [a * sum(range(70)) for a in range(70)]


def test_scratch_space_is_reused_but_never_shared():
    pool = ScratchPool(object)
    first, second = pool.borrow(), pool.borrow()
    assert first is not second
    pool.give_back(first)
    assert pool.borrow() is first
