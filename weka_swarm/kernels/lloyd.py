"""Exact k-means that looks again only at rows whose nearest centre may have changed.

Each row keeps two margins: by how much its own centre is nearer than any other, and than any but the
runner-up. Each cluster keeps its `loss`: the most that moving centres have taken from such a margin since the
start. A margin is stored with the loss of its day added, so a row is safe while that sum exceeds the loss.
A row that fails only the first test is settled by two distances. A centre too far from a cluster to matter
adds nothing to its loss, so a local change stays local. (Hamerly 2010; Drake and Hamerly 2012; Ryšavý and
Hamerly 2016.)

The rows fall into fixed chunks, each with its own ledger, so that the sums don't depend on the thread count.
"""

from typing import NamedTuple

import numpy as np

from weka_swarm.kernels.jit import inlined, routine, section
from weka_swarm.kernels.ledger import COUNT, ERROR, TOUCHED, WEIGHT, clear, enter, settle, tally
from weka_swarm.kernels.nearest import BATCH, FAR, Panels, Ranking, distance_bounds, order_pair, pack, rank
from weka_swarm.kernels.points import Points, squared_gap
from weka_swarm.kernels.simd import (
    aligned,
    four,
    greater,
    highest,
    lanes_not_below,
    lesser,
    load,
    load_as_singles,
    lowest_bit,
    pick,
    prefetch,
    root,
    short_loop,
    singles,
)
from weka_swarm.kernels.sketch import (
    LANES,
    NORM,
    fill_tile,
    multiply,
    roughness,
    sketch_missing,
    squared_gaps,
)

LOSS, DRIFT, REACH, PEAK_ERROR, NEW_LOSS, SPARE = range(6)  # the rows of `State.clusters`
FEW_CENTRES = 32  # up to here, the filter ranks them all sooner than float64 settles a pair
_1, _2, _3 = np.arange(1, 4, dtype=np.uint64)  # an unsigned index needs no test for being negative
_NOWHERE = 2**32 - 1  # a row's cluster before the first pass
_TRUSTED_FALL = 1e-5  # a running total that falls below this share of its peak has lost too many digits


class State(NamedTuple):
    centres: np.ndarray
    targets: np.ndarray  # where `relocate` takes the centres
    ledger: np.ndarray
    chunk_ledgers: np.ndarray  # changes not yet in the ledger
    chunk_reaches: np.ndarray
    # LOSS; DRIFT in the last move; REACH, at least 2 × distance + far margin for each of its rows;
    # PEAK_ERROR since the last tally; NEW_LOSS from the last move; three SPARE rows
    clusters: np.ndarray
    labels: np.ndarray
    runners_up: np.ndarray
    margins: np.ndarray
    far_margins: np.ndarray
    panels: Panels


@inlined
def transfer(points: Points, state: State, row: int, old: int, new: int, ledger: np.ndarray) -> None:
    if old != _NOWHERE:
        enter(points, row, -1.0, state.centres, state.panels.sparse_norms, old, ledger)
    enter(points, row, 1.0, state.centres, state.panels.sparse_norms, new, ledger)
    state.labels[row] = new


@inlined
def _fetch_row(points: Points, row: int) -> None:
    d = points.dense.shape[1]
    for j in range(0, d + 7, 8):
        short_loop()
        prefetch(points.dense, row * d + j)


@section
def _check_pairs(points: Points, state: State, chunk: int, count: int, rows: np.ndarray) -> int:
    ledger, reaches, loss = state.chunk_ledgers[chunk], state.chunk_reaches[chunk], state.clusters[LOSS]
    changes = 0
    for place in range(count):
        row, ahead = rows[place], rows[np.uint64(min(place + 4, count - 1))]
        prefetch(state.runners_up, ahead)
        _fetch_row(points, ahead)
        old, other = state.labels[row], state.runners_up[row]
        far_margin = state.far_margins[row] - loss[old]
        new, other, upper, margin = order_pair(
            points, row, state.centres, state.panels.sparse_norms, old, other
        )
        if new != old:
            transfer(points, state, row, old, new, ledger)
            state.runners_up[row] = other
            state.far_margins[row] = far_margin + loss[new]
            reaches[new] = max(reaches[new], 2.0 * upper + far_margin)
            changes += 1
        state.margins[row] = min(margin, far_margin) + loss[new]
    return changes


@section
def _rank_again(
    points: Points, state: State, chunk: int, count: int, is_first: bool, ranking: Ranking
) -> int:
    ledger, reaches, loss = state.chunk_ledgers[chunk], state.chunk_reaches[chunk], state.clusters[LOSS]
    rank(points, state.centres, state.panels, len(state.centres), count, ranking)
    rows, nearest, changes = ranking.rows, ranking.nearest, 0
    for place in range(count):
        short_loop()
        row, new, margin = rows[place], nearest[place], ranking.margins[place]
        state.runners_up[row], state.margins[row] = ranking.runner_up[place], margin + loss[new]
        if len(state.centres) > FEW_CENTRES:
            margin = ranking.far_margins[place]
            state.far_margins[row] = margin + loss[new]
        if 2.0 * ranking.upper[place] + margin > reaches[new]:
            reaches[new] = 2.0 * ranking.upper[place] + margin
        rows[np.uint64(changes)], nearest[np.uint64(changes)] = row, new
        changes += is_first | (new != state.labels[row])
    for place in range(changes):
        row = rows[place]
        if not is_first:
            _fetch_row(points, rows[np.uint64(min(place + 4, changes - 1))])
        transfer(points, state, row, _NOWHERE if is_first else state.labels[row], nearest[place], ledger)
    return changes


@section
def _list_doubtful(state: State, row: int, end: int, doubtful: np.ndarray) -> tuple[int, int]:
    """Go on from `row` until a batch is nearly full. Returns where it stopped, and the count of rows."""
    labels, loss, count = state.labels, state.clusters[LOSS], 0
    while row < end and count <= BATCH - 64:
        stop, bits = min(row + 64, end), 0
        for first in range(row, stop - 3, 4):
            at = np.uint64(first)
            losses = four(
                loss[labels[at]], loss[labels[at + _1]], loss[labels[at + _2]], loss[labels[at + _3]]
            )
            bits |= lanes_not_below(losses, load(state.margins, first)) << (first - row)
        for last in range(stop - ((stop - row) & 3), stop):
            short_loop()
            bits |= (not loss[labels[last]] < state.margins[last]) << (last - row)
        while bits:
            doubtful[np.uint64(count)] = row + lowest_bit(bits)
            bits &= bits - 1
            count += 1
        row = stop
    return row, count


@section
def assign(points: Points, state: State, chunk: int, is_first: bool, ranking: Ranking) -> int:
    """Give each row of the chunk to its nearest centre. Returns how many changed cluster."""
    n, d = points.dense.shape
    n_chunks, loss, pairs = len(state.chunk_ledgers), state.clusters[LOSS], ranking.nearest
    row, end, changes = n * chunk // n_chunks, n * (chunk + 1) // n_chunks, 0
    while row < end:
        if is_first:
            count = min(BATCH if d < 64 else BATCH // 8, end - row)  # wide rows should stay in cache
            for place in range(count):
                ranking.rows[place] = row + place
            row += count
            sketch_missing(points, ranking.rows, count, ranking.nearest, ranking.upper)
        else:
            row, count = _list_doubtful(state, row, end, ranking.rows)
        if len(state.centres) > FEW_CENTRES and not is_first:
            n_doubtful, count, n_pairs = count, 0, 0
            for place in range(n_doubtful):
                short_loop()
                suspect = ranking.rows[place]
                # Written to both lists and counted in one, because a branch would be mispredicted.
                is_pair = state.far_margins[suspect] > loss[state.labels[suspect]]
                ranking.rows[np.uint64(count)] = pairs[np.uint64(n_pairs)] = suspect
                n_pairs += is_pair
                count += not is_pair
            changes += _check_pairs(points, state, chunk, n_pairs, pairs)
        if count:
            changes += _rank_again(points, state, chunk, count, is_first, ranking)
    return changes


@routine
def collect(points: Points, state: State) -> float:
    """Bring the chunks' changes into the ledger. Returns the SSE."""
    ledger, clusters = state.ledger, state.clusters
    error = peak = 0.0
    needs_tally = False
    for c in range(len(state.centres)):
        weight_before = ledger[c, WEIGHT]
        for chunk in range(len(state.chunk_ledgers)):
            changes = state.chunk_ledgers[chunk]
            clusters[REACH, c] = max(clusters[REACH, c], state.chunk_reaches[chunk, c])
            state.chunk_reaches[chunk, c] = 0.0
            if changes[c, TOUCHED]:
                settle(points, state.centres, c, changes)
                for j in range(ledger.shape[1]):
                    ledger[c, j] += changes[c, j]
                clear(changes, c)
        # An empty cluster needs the farthest rows, which only a tally finds.
        needs_tally |= ledger[c, COUNT] == 0 or ledger[c, WEIGHT] < _TRUSTED_FALL * weight_before
        clusters[PEAK_ERROR, c] = max(clusters[PEAK_ERROR, c], ledger[c, ERROR])
        error += ledger[c, ERROR]
        peak += clusters[PEAK_ERROR, c]
    if needs_tally or error < _TRUSTED_FALL * peak:
        tally(points, state.labels, state.centres, state.panels.sparse_norms, ledger)
        error = 0.0
        for c in range(len(state.centres)):
            clusters[PEAK_ERROR, c] = ledger[c, ERROR]
            error += ledger[c, ERROR]
    return error


@section
def _note_losses(points: Points, state: State, first: int, ranking: Ranking) -> None:
    """Raise each NEW_LOSS to what a tile of moved centres, `ranking.rows` from `first` on, can take."""
    clusters, sketches, d = state.clusters, state.panels.sketches, points.dense.shape[1]
    movers, tile, rough = ranking.rows, aligned(ranking.tile), singles(roughness(d))
    zoom = points.zoom * (1.0 + 1e-6)  # float32 must not round down
    fill_tile(sketches, movers, first, tile)
    for lane in range(LANES):
        short_loop()
        ranking.upper[lane], ranking.margins[lane] = (
            clusters[DRIFT, movers[first + lane]],
            movers[first + lane],
        )
    for c in range(len(state.centres)):
        own_drift, reach = clusters[DRIFT, c] * zoom + 1e-37, clusters[REACH, c] * zoom + 1e-37
        losses = singles(0.0)
        if c % 4 == 0:
            multiply(tile, d, sketches, c, ranking.products)
        for lane in range(0, LANES, 8):
            squares = squared_gaps(load(ranking.products, c * LANES + lane), tile, lane, sketches, c)
            norms = load(tile, NORM * LANES + lane)
            apart = distance_bounds(lesser(squares, singles(FAR)), norms, 0, 0)[0]
            apart = apart - rough * (root(norms) * singles(2.0) + apart)
            loss = lesser(
                singles(reach) - apart, singles(own_drift) + load_as_singles(ranking.upper, lane, zoom)
            )
            offsets = load_as_singles(ranking.margins, lane, 1.0) - singles(c)  # 0 for the centre itself
            losses = greater(pick(singles(0.0), offsets * offsets, loss, losses), losses)
        clusters[NEW_LOSS, c] = max(clusters[NEW_LOSS, c], highest(losses) * (1.0 + 1e-6) / points.zoom)


@section
def relocate(points: Points, state: State, is_first: bool, ranking: Ranking) -> None:
    """Move the centres to `state.targets`, keeping the ledger and the margins true."""
    centres, ledger, clusters, width = state.centres, state.ledger, state.clusters, points.width
    k, n_movers, greatest_drift = len(centres), 0, 0.0
    for c in range(k):
        squared_drift = squared_gap(state.targets, c * width, centres, c * width, width)
        if squared_drift or is_first:
            weight, pull = ledger[c, WEIGHT], 0.0
            for j in range(width):
                step = state.targets[c, j] - centres[c, j]
                pull += step * ledger[c, j]
                ledger[c, j] -= weight * step
                centres[c, j] = state.targets[c, j]
            ledger[c, ERROR] += weight * squared_drift - 2.0 * pull
            clusters[PEAK_ERROR, c] = max(clusters[PEAK_ERROR, c], ledger[c, ERROR])
            ranking.rows[np.uint64(n_movers)] = c
            n_movers += 1
        clusters[DRIFT, c] = clusters[NEW_LOSS, c] = np.sqrt(squared_drift)
        clusters[REACH, c] += 2.0 * clusters[DRIFT, c]
        greatest_drift = max(greatest_drift, clusters[DRIFT, c])
        if is_first:
            clear(ledger, c)
            for field in range(SPARE):
                clusters[field, c] = 0.0
    pack(points, centres, n_movers, state.panels, ranking)
    for place in range(n_movers, n_movers + LANES):
        ranking.rows[np.uint64(place)] = ranking.rows[0]
    measures_movers = not is_first and 8 * n_movers < len(state.labels)  # else it costs more than it spares
    for first in range(0, n_movers if measures_movers else 0, LANES):
        _note_losses(points, state, first, ranking)
    for c in range(k):
        short_loop()
        clusters[NEW_LOSS, c] += 0.0 if measures_movers or is_first else greatest_drift
        clusters[REACH, c] -= clusters[NEW_LOSS, c]
        clusters[LOSS, c] = (clusters[LOSS, c] + clusters[NEW_LOSS, c]) * (1.0 + 1e-14)
