"""Starting centres that the user gives: an array as `init`, or a file as `centres`."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from weka_swarm.errors import InputError
from weka_swarm.options import option
from weka_swarm.search.problem import Problem
from weka_swarm.space.checks import LARGEST
from weka_swarm.table import Attribute


def centres_option() -> Any:
    """For an algorithm whose option `init` accepts an array."""
    return option(
        "", "A file of starting centres, one to a row, with the data's column names and in its units."
    )


def with_centres_read(algorithm: Any, attributes: Sequence[Attribute]) -> Any:
    """The algorithm, with the rows of its file of centres as `init`."""
    if not (getattr(algorithm, "centres", "") and hasattr(algorithm, "init")):
        return algorithm
    if not np.array_equal(algorithm.init, type(algorithm).init):
        raise InputError("Options init (-init) and centres (-centres) both choose the start; give one.")
    # Found by name, as the readers lie in a higher layer, and only a build with such a file should load them.
    read = import_module("weka_swarm.files.centres").read_centres
    return replace(algorithm, centres="", init=read(algorithm.centres, attributes, algorithm.n_clusters))


def given_centres(init: Any, n_clusters: int | None, problem: Problem) -> np.ndarray:
    """In the searched space."""
    encoding = problem.space.encoding
    shape = (n_clusters, len(encoding.label_counts))
    try:
        cells = np.asarray(init, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Option init must be a name or an array of numbers: {error}") from error
    fits = cells.shape == shape
    if fits and not encoding.is_numeric:
        labels, counts = (each[..., encoding.label_counts > 0] for each in (cells, encoding.label_counts))
        if not (
            (labels % 1 == 0) & (labels >= 0) & (labels < counts) | np.isnan(labels) & (counts == 1)
        ).all():
            raise InputError("Option init must hold one of its labels for each nominal attribute.")
    numeric = slice(None) if encoding.is_numeric else encoding.label_counts == 0
    limits = LARGEST / np.maximum(encoding.scales[numeric], 1.0)  # they must be legal once scaled, too
    if not fits or not (np.abs(cells[:, numeric]) <= limits).all():
        raise InputError(f"Option init must hold {shape[0]} × {shape[1]} finite numbers.")
    return encoding.as_centres(cells[: problem.k])
