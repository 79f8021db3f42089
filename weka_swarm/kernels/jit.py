"""How kernels are compiled and cached."""

import gc
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba

_FOLDER = Path(__file__).parent
_config: Any = numba.config  # its settings appear only at run time


def _cache_folder() -> str:
    # numba's own check misses a change to a callee in another file, so the folder's name covers them all.
    sources = [*sorted(_FOLDER.glob("*.py")), _FOLDER.parent / "model.py"]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]
    return str(Path(_config.CACHE_DIR or _FOLDER / "__pycache__") / f"weka-swarm-{digest}")


_CACHE_FOLDER = _cache_folder()
_compile: Any = numba.njit  # its type hints lack some of the settings below

# Kernels get all their memory from the caller. Without numba's allocator (_nrt) they count no
# references, which would cost more than a distance does.
_SETTINGS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Searching the compiler's many objects for garbage would take a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def kernel(function: Callable[..., Any]) -> Any:
    """A function that Python calls."""
    users_folder, _config.CACHE_DIR = _config.CACHE_DIR, _CACHE_FOLDER
    try:
        dispatcher = _compile(cache=True, nogil=True, **_SETTINGS)(function)
    finally:
        _config.CACHE_DIR = users_folder
    dispatcher.compile = _without_collecting()(dispatcher.compile)
    return dispatcher


def _for_kernels(function: Callable[..., Any], **settings: Any) -> Any:
    """Takes every integer as an int64, where numba would compile again for each kind and each literal."""
    dispatcher = _compile(no_cpython_wrapper=True, **settings, **_SETTINGS)(function)
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kwargs: resolve(
        [numba.int64 if isinstance(arg, numba.types.Integer) else arg for arg in args], kwargs
    )
    return dispatcher


def routine(function: Callable[..., Any]) -> Any:
    """A function that only kernels call."""
    return _for_kernels(function)


def inlined(function: Callable[..., Any]) -> Any:
    """A routine so small that passing its arrays would cost more than its work."""
    return _for_kernels(function, forceinline=True)


def section(function: Callable[..., Any]) -> Any:
    """A part of one kernel, compiled only there: a routine is compiled once more in each of its callers."""
    return _compile(inline="always")(function)
