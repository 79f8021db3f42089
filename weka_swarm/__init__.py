"""Swarm and evolutionary k-means clusterers for WEKA and scikit-learn."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Imported on first use: WEKA's worker process starts twice as fast without scikit-learn.
_HOMES = {
    "AGNESKMeans": "estimators",
    "FastKMeans": "estimators",
    "GeneticKMeans": "estimators",
    "IABCKMeans": "estimators",
    "PSOKMeans": "estimators",
    "SwarmEM": "estimators",
    "SwarmKMeans": "estimators",
    "start_jvm": "bridge.jvm",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
