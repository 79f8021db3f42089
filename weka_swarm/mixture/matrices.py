"""Inverses and determinants that are safe beside Java.

OpenBLAS' threaded LU needs more stack than Java leaves a script that calls `jvm.start()`, and crashes it.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

_NEVER_THREADED = 32  # columns

_thread_pools = cache(ThreadpoolController)
_limiting = threading.Lock()  # the limit holds for the whole process


def inverses(matrices: np.ndarray) -> np.ndarray:
    with _on_one_thread(matrices):
        return np.linalg.inv(matrices)


def log_determinants(matrices: np.ndarray) -> np.ndarray:
    with _on_one_thread(matrices):
        return np.linalg.slogdet(matrices)[1]


@contextmanager
def _on_one_thread(matrices: np.ndarray) -> Iterator[None]:
    if matrices.shape[-1] <= _NEVER_THREADED:
        yield
    else:
        with _limiting, _thread_pools().limit(limits=1, user_api="blas"):
            yield
