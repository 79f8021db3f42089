"""Measure solutions on rows of labels by looking their distances up.

Neighbouring columns form a group, in which the rows have only a few patterns; a row's code says which. A
table holds the distance of each pattern to each centre, so a row costs one addition for each group.
"""

from typing import NamedTuple

import numpy as np

from weka_swarm.kernels.jit import helper, inlined, kernel
from weka_swarm.kernels.ledger import DISTANCE, ERROR, WEIGHT, find_means, note_farthest
from weka_swarm.kernels.nearest import SAFETY, Ranking
from weka_swarm.kernels.points import Points, squared_gap
from weka_swarm.kernels.relocation import relocate
from weka_swarm.kernels.simd import (
    Vector,
    doubles,
    four,
    greater,
    lesser,
    line_of,
    load,
    multiply_add,
    pick,
    root,
    short_loop,
    stack_array,
    store,
    total,
    transposed,
)
from weka_swarm.kernels.sketch import sketch_rows
from weka_swarm.kernels.state import State, collect
from weka_swarm.ties import TIE_FACTOR

CENTRES_AT_ONCE = 8
ROWS_AT_ONCE = 4
_BATCH = 256  # rows that are ranked before any is added up: a store to an unknown place would stall the loads


class Codes(NamedTuple):
    codes: np.ndarray  # uint32, rows × groups; the patterns of all groups are numbered together
    weights: np.ndarray  # of the rows; those that pad them to a multiple of ROWS_AT_ONCE weigh nothing
    patterns: np.ndarray  # each one's values, from the first column of its group on
    first_columns: np.ndarray  # of each pattern's group
    widths: np.ndarray


class Tables(NamedTuple):
    """One thread's scratch space."""

    distances: np.ndarray  # centres / CENTRES_AT_ONCE × patterns × CENTRES_AT_ONCE
    weights: np.ndarray  # centres × patterns


@helper
def _fill_tables(coded: Codes, centres: np.ndarray, k: int, tables: Tables) -> None:
    for c in range(-(-k // CENTRES_AT_ONCE) * CENTRES_AT_ONCE):
        for code in range(len(coded.patterns)):
            distance = np.inf
            if c < k:
                part = line_of(centres[c, coded.first_columns[code] :], 0)
                distance = squared_gap(line_of(coded.patterns, code), part, coded.widths[code])
                tables.weights[c, code] = 0.0
            tables.distances[c // CENTRES_AT_ONCE, code, c % CENTRES_AT_ONCE] = distance


@inlined
def _offer(best: tuple, squares: Vector, c: int) -> tuple:
    least, nearest, second, runner_up = best
    bar = least * doubles(TIE_FACTOR)
    runner_up = pick(squares, bar, nearest, pick(squares, second, doubles(c), runner_up))
    second = lesser(greater(squares, least), second)
    return lesser(squares, least), pick(squares, bar, doubles(c), nearest), second, runner_up


@inlined
def _offer_four(best: tuple, squares: tuple, c: int) -> tuple:
    best = _offer(_offer(best, squares[0], c), squares[1], c + 1)
    return _offer(_offer(best, squares[2], c + 2), squares[3], c + 3)


@inlined
def _rank(codes: np.ndarray, row: int, k: int, table: np.ndarray) -> tuple:
    """Of four rows: the least squared distances, their centres, and the same for the runners-up.

    What a caller does not use is not computed.
    """
    n_groups, own, zero = codes.shape[1], line_of(codes, row), doubles(0.0)
    best = doubles(np.inf), zero, doubles(np.inf), zero
    for first in range(0, k, CENTRES_AT_ONCE):
        a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = zero
        lines = line_of(table, first // CENTRES_AT_ONCE * table.shape[1])
        for group in range(n_groups):
            short_loop()
            a, b = own[group] * CENTRES_AT_ONCE, own[group + n_groups] * CENTRES_AT_ONCE
            c, d = own[group + 2 * n_groups] * CENTRES_AT_ONCE, own[group + 3 * n_groups] * CENTRES_AT_ONCE
            a0, a1 = a0 + load(lines, a), a1 + load(lines, a + 4)
            b0, b1 = b0 + load(lines, b), b1 + load(lines, b + 4)
            c0, c1 = c0 + load(lines, c), c1 + load(lines, c + 4)
            d0, d1 = d0 + load(lines, d), d1 + load(lines, d + 4)
        best = _offer_four(best, transposed(a0, b0, c0, d0), first)
        best = _offer_four(best, transposed(a1, b1, c1, d1), first + 4)
    return best


@helper
def _add_rows(
    coded: Codes,
    first: int,
    end: int,
    nearest: np.ndarray,
    squares: np.ndarray,
    tables: Tables,
    ledger: np.ndarray,
) -> None:
    """`nearest` and `squares` count from the row `first`."""
    n_groups = coded.codes.shape[1]
    for place in range(np.uint64(end - first)):
        row, c, squared = np.uint64(first) + place, np.uint32(nearest[place]), squares[place]
        weight, own, sums = coded.weights[row], line_of(coded.codes, row), line_of(tables.weights, c)
        for group in range(n_groups):
            short_loop()
            sums[own[group]] += weight
        fields = (c + 1) * ledger.shape[1] + WEIGHT  # then COUNT, ERROR and TOUCHED
        store(ledger, fields, load(ledger, fields) + four(weight, 1.0, weight * squared, 1.0))
        note_farthest(ledger, c, row, squared)


@helper
def _add_patterns(coded: Codes, centres: np.ndarray, k: int, tables: Tables, ledger: np.ndarray) -> None:
    for c in range(k):
        for code in range(len(coded.patterns)):
            first, weight = coded.first_columns[code], tables.weights[c, code]
            sums, centre = line_of(ledger[c, first:], 0), line_of(centres[c, first:], 0)
            pattern = line_of(coded.patterns, code)
            for j in range(coded.widths[code] if weight else 0):
                short_loop()
                sums[j] += weight * (pattern[j] - centre[j])


@kernel
def assess_codes(
    points: Points,
    coded: Codes,
    solutions: np.ndarray,
    lengths: np.ndarray,
    first_solution: int,
    end_solution: int,
    means: np.ndarray,
    ledgers: np.ndarray,
    tables: Tables,
) -> None:
    """As `assess` does. If there are no `means`, a ledger gets only the sums of its errors and distances."""
    n, nearest, squares = (
        len(points.weights),
        stack_array(_BATCH, np.float64),
        stack_array(_BATCH, np.float64),
    )
    for index in range(first_solution, end_solution):
        centres, ledger = solutions[index], ledgers[index]
        k = lengths[index] if len(lengths) else len(centres)
        _fill_tables(coded, centres, k, tables)
        errors = distances = doubles(0.0)
        for first in range(0, n, _BATCH):
            end = min(first + _BATCH, n)
            for row in range(first, end, ROWS_AT_ONCE):
                if len(means):
                    least, labels, _, _ = _rank(coded.codes, row, k, tables.distances)
                    store(nearest, row - first, labels)
                    store(squares, row - first, least)
                else:
                    least = _rank(coded.codes, row, k, tables.distances)[0]
                errors = multiply_add(load(coded.weights, row), least, errors)
                distances = multiply_add(load(coded.weights, row), root(least), distances)
            if len(means):
                _add_rows(coded, first, end, nearest, squares, tables, ledger)
        ledger[0, DISTANCE] = total(distances)
        if len(means):
            _add_patterns(coded, centres, k, tables, ledger)
            find_means(points, centres, k, ledger, means[index])
        else:
            ledger[0, ERROR] = total(errors)


@kernel
def start_from_codes(points: Points, state: State, ranking: Ranking, coded: Codes, tables: Tables) -> float:
    """As `descend` does FROM_NOTHING. Returns the SSE."""
    n, k = len(state.labels), len(state.centres)
    ledger, reaches = state.chunk_ledgers[0], state.chunk_reaches[0]
    nearest, squares = stack_array(_BATCH, np.float64), stack_array(_BATCH, np.float64)
    runners_up = stack_array(_BATCH, np.float64)
    relocate(points, state, True, ranking)
    sketch_rows(points, np.int64(0), n)  # for the later steps
    _fill_tables(coded, state.centres, k, tables)
    for first in range(0, n, _BATCH):
        end = min(first + _BATCH, n)
        for at in range(0, end - first, ROWS_AT_ONCE):
            least, labels, second, others = _rank(coded.codes, first + at, k, tables.distances)
            upper = root(least) * doubles(1.0 + SAFETY)
            store(nearest, at, labels)
            store(squares, at, least)
            store(runners_up, at, others)
            store(ranking.upper, at, upper)
            store(ranking.margins, at, root(second) * doubles(1.0 - SAFETY) - upper)
        for place in range(np.uint64(end - first)):
            short_loop()
            row, c, margin = np.uint64(first) + place, np.uint32(nearest[place]), ranking.margins[place]
            state.labels[row], state.runners_up[row], state.margins[row] = c, runners_up[place], margin
            reaches[c] = max(reaches[c], 2.0 * ranking.upper[place] + margin)
        _add_rows(coded, first, end, nearest, squares, tables, ledger)
    for index in range(len(state.far_margins)):
        state.far_margins[index] = state.margins[index]
    _add_patterns(coded, state.centres, k, tables, ledger)
    return collect(points, state)
