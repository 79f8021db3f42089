"""Refuse tables that cannot be clustered, naming the cause. Messages count rows from 1."""

import numpy as np

from weka_swarm.errors import InputError
from weka_swarm.table import SparseRows, Table

LARGEST = 1e150  # leaves room to square a difference and to add many such squares
SMALLEST_RANGE = 1e-150
_MOST_ONE_HOT_CELLS = 200_000_000


def checked_weights(table: Table) -> np.ndarray:
    if table.n_rows == 0:
        raise InputError("The data has no rows.")
    if len(table.attributes) == 0:
        raise InputError("The data has no numeric, date or nominal attribute to cluster on.")
    if table.weights is None:
        return np.ones(table.n_rows)
    weights = np.array(table.weights, np.float64)
    check_weights(weights)
    if not weights.any():
        raise InputError("All rows have a weight of zero.")
    return weights


def check_weights(weights: np.ndarray, first_row: int = 0) -> None:
    is_legal = (weights >= 0) & (weights <= LARGEST)
    if not is_legal.all():
        row = int(np.argmin(is_legal))
        fault = "a negative weight" if weights[row] < 0 else "a weight that is not a number or is too large"
        raise InputError(f"Row {first_row + row + 1} has {fault}: {weights[row]:g}.")


def check_cells(table: Table, first_row: int = 0) -> None:
    """Name the first cell that is infinite or too large, if there is one."""
    cells = table.cells
    values = cells.values if isinstance(cells, SparseRows) else cells
    is_illegal = np.abs(values) > LARGEST
    if not is_illegal.any():
        return
    place = int(np.argmax(is_illegal))
    if isinstance(cells, SparseRows):
        row, attribute = int(np.searchsorted(cells.starts, place, "right")) - 1, cells.columns[place]
    else:
        row, attribute = divmod(place, cells.shape[1])
    value = values.flat[place]
    where = f"Attribute '{table.attributes[attribute].name}' in row {first_row + row + 1}"
    if np.isinf(value):
        raise InputError(f"{where} is {'-' if value < 0 else ''}Infinity.")
    raise InputError(f"{where} is too large: {value:g}. Squares overflow beyond ±{LARGEST:g}.")


def check_range(table: Table, lows: np.ndarray, highs: np.ndarray) -> None:
    if np.count_nonzero(np.maximum(highs, -lows) > LARGEST):
        check_cells(table)


def checked_attribute_weights(table: Table) -> np.ndarray:
    weights = np.array([attribute.weight for attribute in table.attributes])
    is_legal = (weights >= 0) & (weights <= LARGEST)
    if not is_legal.all():
        attribute = table.attributes[int(np.argmin(is_legal))]
        raise InputError(
            f"Attribute '{attribute.name}' has the weight {attribute.weight:g}; it must be 0 or more."
        )
    if not weights.any():
        raise InputError("All attributes have a weight of zero.")
    return weights


def check_one_hot(table: Table) -> None:
    if table.n_rows * int(table.label_counts.sum()) > _MOST_ONE_HOT_CELLS:
        attribute = table.attributes[int(table.label_counts.argmax())]
        raise InputError(
            f"The cosine distance needs a column for each label, and these are too many: "
            f"'{attribute.name}' has {len(attribute.labels)}. Leave it out, or use the Euclidean distance."
        )


def checked_extent(table: Table, ranges: np.ndarray, total_weight: float) -> float:
    """The widest range. The weighted sum of squared distances must neither overflow nor vanish."""
    widest = int(ranges.argmax())
    extent = float(ranges[widest])
    if extent * extent * len(ranges) * float(total_weight) > 1e306:
        fault = f"{extent:g}: the sum of its squares overflows"
    elif 0 < extent < SMALLEST_RANGE:
        fault = f"only {extent:g}: its squares vanish"
    else:
        return extent
    raise InputError(f"Attribute '{table.attributes[widest].name}' spans {fault}. Rescale it.")
