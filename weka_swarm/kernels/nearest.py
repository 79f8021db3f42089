"""Find the nearest centre of each row: a filter on sketches, and exact arithmetic where that leaves a doubt.

The filter takes a tile of rows against all centres, as a matrix product would. It keeps each row's three
lowest distances. If they differ by more than rounding can explain, float64 would give the same answer.
"""

from typing import NamedTuple

import numpy as np

from weka_swarm.kernels.jit import helper, inlined, kernel_part
from weka_swarm.kernels.points import Points, sparse_norm, squared_distance
from weka_swarm.kernels.simd import (
    Vector,
    aligned_empty,
    as_read_only,
    greater,
    lesser,
    load,
    multiply_add,
    prefetch,
    root,
    round_up,
    short_loop,
    singles,
    stack_array,
    store,
)
from weka_swarm.kernels.simd_words import lowest_three, store_as_doubles, with_bits
from weka_swarm.kernels.sketch import (
    AT_ONCE,
    GROUP,
    LANES,
    NORM,
    blank_sketches,
    fill_tile,
    make_sketches,
    multiply,
    new_tile,
    relative_error,
    squared_gaps,
)
from weka_swarm.ties import TIE_FACTOR

BATCH = 512  # rows ranked in one call
FAR = 1e30  # the filter tells no greater squared distance from this
_CACHED_WORDS = 100_000  # fewer stay in a core's own cache
SAFETY = 1e-9  # the share by which exact bounds are widened: more than rounding and than TIE_FACTOR
_PADDING = 2 * LANES  # rows after a batch: they fill its last tile, and the next, which is fetched ahead
_WORDS_PER_CACHE_LINE = 16
_NO_SPARSE_PARTS, _NO_SQUARES = np.empty((0, 0, 8), np.float32), np.empty((0, LANES), np.float32)


class PackedCentres(NamedTuple):
    """Centres, laid out for the filter."""

    moved: np.ndarray  # the centres that `pack` is to lay out, at first all; and room to fill a last tile
    sketches: np.ndarray
    sparse: np.ndarray  # float32, k / 8 × sparse columns × 8: -2 × zoom × each coordinate
    sparse_norms: np.ndarray


class Ranking(NamedTuple):
    """A batch of rows, and the answer for each. Every thread has its own."""

    rows: np.ndarray
    nearest: np.ndarray
    runner_up: np.ndarray  # the second nearest or, within rounding, one as near
    upper: np.ndarray  # at least the distance to the nearest
    margins: np.ndarray  # at most by how much any other is farther
    far_margins: np.ndarray  # the same for any but the runner-up
    tile: np.ndarray  # the sketches that are being compared with all centres
    products: np.ndarray  # int32, centres × LANES: of those and the centres' sketches
    sparse_squares: np.ndarray  # float32, centres × LANES: the squared distances of the sparse parts


def new_packed_centres(points: Points, k: int) -> PackedCentres:
    d = points.dense.shape[1]
    sparse = np.zeros((-(-k // 8), points.width - d, 8), np.float32) if points.width > d else _NO_SPARSE_PARTS
    return PackedCentres(np.arange(k + LANES, dtype=np.uint32), blank_sketches(k, d), sparse, np.empty(k))


def new_ranking(points: Points, k: int) -> Ranking:
    indices, distances = np.empty((3, BATCH + _PADDING), np.uint32), np.empty((3, BATCH + _PADDING))
    has_sparse = points.width > points.dense.shape[1]
    return Ranking(
        rows=indices[0],
        nearest=indices[1],
        runner_up=indices[2],
        upper=distances[0],
        margins=distances[1],
        far_margins=distances[2],
        tile=new_tile(points.sketches),
        products=aligned_empty((round_up(k, AT_ONCE), LANES), np.int32),
        sparse_squares=np.empty((k, LANES), np.float32) if has_sparse else _NO_SQUARES,
    )


@inlined
def pack(points: Points, centres: np.ndarray, count: int, packed: PackedCentres) -> None:
    """Lay out the centres that the first `count` of `packed.moved` name."""
    d, factor = points.dense.shape[1], -2.0 * points.zoom
    for first in range(0, count, GROUP):
        group = packed.moved[first:]
        make_sketches(points, as_read_only(centres), group, min(GROUP, count - first), packed.sketches)
    for place in range(count):
        c = packed.moved[place]
        if points.width > d:
            target, sparse_part = packed.sparse[np.uint64(c >> 3), :, np.uint64(c & 7)], centres[c, d:]
            for j in range(points.width - d):
                target[j] = factor * sparse_part[j]
        packed.sparse_norms[c] = sparse_norm(points, centres, c)


@kernel_part
def _measure_sparse_parts(
    points: Points, packed: PackedCentres, k: int, first: int, ranking: Ranking, norms: np.ndarray
) -> int:
    """Fill `ranking.sparse_squares`, and `norms` with the rows' own. Returns the most entries of a row."""
    zoom, most_entries, eight_products = points.zoom, 0, stack_array(8, np.float32)
    for lane in range(LANES):
        row = ranking.rows[np.uint64(first + lane)]
        start, end, norm = np.uint64(points.starts[row]), np.uint64(points.starts[row + 1]), 0.0
        for base in range(0, k, 8):
            offset = base * packed.sparse.shape[1] - 8 * points.dense.shape[1]
            products, norm = singles(0.0), 0.0
            for entry in range(start, end):
                short_loop()
                value = points.values[entry] * zoom
                column = load(packed.sparse, offset + 8 * points.columns[entry])
                products, norm = multiply_add(singles(value), column, products), norm + value * value
            store(eight_products, 0, products)
            for c in range(base, min(base + 8, k)):
                short_loop()
                both_norms = norm + packed.sparse_norms[c] * zoom * zoom
                ranking.sparse_squares[c, lane] = both_norms + eight_products[c & 7]
        norms[lane], most_entries = norm, max(most_entries, points.starts[row + 1] - points.starts[row])
    return most_entries


@inlined
def distance_bounds(squares: Vector, norms: Vector, terms: int, tag_mask: int) -> tuple[Vector, Vector]:
    """Below and above the distance between two sketches, from its square as float32 computes it.

    Rounding changes a square D² by at most r (|x| + |c|)² ≤ r (2 |x| + D)² ≤ 5 r (|x|² + D²), where r grows
    with the sparse terms; and a tag changes it by `tag_mask` units in the last place.
    """
    rounding = 5.5 * (terms + 5) * 2.0**-24
    absolute = multiply_add(norms, singles(rounding), singles(1e-30))
    shrinkage, zero = singles(max(1.0 - rounding - (tag_mask + 8) * 2.0**-23, 0.0)), singles(0.0)
    below = root(greater(squares * shrinkage - absolute, zero))
    return below, root((greater(squares, zero) + absolute) / shrinkage)


@kernel_part
def _filter(points: Points, packed: PackedCentres, k: int, count: int, ranking: Ranking) -> None:
    d, sketches, unzoom = points.dense.shape[1], points.sketches, 1.0 / points.zoom
    tile, products = ranking.tile, ranking.products
    sparse_squares, sparse_norms = ranking.sparse_squares, stack_array(LANES, np.float32)
    # A centre's index is kept as a tag in the lowest bits of its squared distance, those of the mask.
    has_sparse, mask, longest = points.width > d, 0, 0.0
    for c in range(k):
        short_loop()
        mask |= c
        norm = packed.sketches[c, NORM] + packed.sparse_norms[c] * points.zoom * points.zoom
        longest = max(longest, norm) if norm < FAR else np.inf
    error_share, most_slack = singles(relative_error(d)), singles(3.0 * np.sqrt(longest))
    n_multiplications = -(-k // AT_ONCE)
    fetched_at_once = -(-LANES // n_multiplications) if sketches.size > _CACHED_WORDS else 0
    for first in range(0, count, LANES):
        fill_tile(sketches, ranking.rows, first, tile)
        ahead = first + LANES
        for c in range(0, k, AT_ONCE):
            # Between the products, so that the next tile's rows arrive meanwhile.
            for _ in range(min(fetched_at_once, first + 2 * LANES - ahead)):
                short_loop()
                start = np.int64(ranking.rows[np.uint64(ahead)]) * sketches.shape[1]
                for word in range(0, sketches.shape[1] + _WORDS_PER_CACHE_LINE - 1, _WORDS_PER_CACHE_LINE):
                    short_loop()
                    prefetch(sketches, start + word)
                ahead += 1
            multiply(tile, d, packed.sketches, c, products)
        terms = _measure_sparse_parts(points, packed, k, first, ranking, sparse_norms) if has_sparse else 0
        far = with_bits(singles(FAR), ~mask, 0)
        low = high = (far, far, far)
        for c in range(k):
            short_loop()
            a = squared_gaps(load(products, c * LANES), tile, 0, packed.sketches, c)
            b = squared_gaps(load(products, c * LANES + 8), tile, 8, packed.sketches, c)
            if has_sparse:
                a, b = a + load(sparse_squares, c * LANES), b + load(sparse_squares, c * LANES + 8)
            low, high = lowest_three(low, with_bits(a, ~mask, c)), lowest_three(high, with_bits(b, ~mask, c))

        for lane in range(0, LANES, 8):
            short_loop()
            lowest, place = high if lane else low, first + lane
            squared_lengths = load(tile, NORM * LANES + lane)
            if has_sparse:
                squared_lengths = squared_lengths + load(sparse_norms, lane)
            nearest = distance_bounds(lowest[0], squared_lengths, terms, mask)[1]
            second = distance_bounds(lowest[1], squared_lengths, terms, mask)[0]
            third = distance_bounds(lowest[2], squared_lengths, terms, mask)[0]
            # The sketches' distance is off by at most that share of |x| + |c| ≤ 2 |x| + D. If all
            # centres are near the origin, the row's part shifts all distances alike: margins need less.
            slack = root(squared_lengths) * singles(2.0)
            bar = multiply_add(error_share, lesser(slack + nearest, most_slack), nearest)
            second = second - error_share * lesser(slack + second, most_slack)
            third = third - error_share * lesser(slack + third, most_slack)
            store(ranking.nearest, place, with_bits(lowest[0], mask, 0))
            store(ranking.runner_up, place, with_bits(lowest[1], mask, 0))
            store_as_doubles(
                ranking.upper, place, multiply_add(error_share, slack + nearest, nearest), unzoom
            )
            store_as_doubles(ranking.margins, place, second - bar, unzoom)
            store_as_doubles(ranking.far_margins, place, third - bar, unzoom)


@inlined
def order_pair(
    points: Points, row: int, centres: np.ndarray, sparse_norms: np.ndarray, a: int, b: int
) -> tuple[int, int, float, float]:
    """The nearer of two centres, the other, an upper bound for the first's distance, and its margin."""
    low, high = min(a, b), max(a, b)
    to_low = squared_distance(points, row, centres, sparse_norms, low)
    to_high = squared_distance(points, row, centres, sparse_norms, high)
    nearer = high if to_high < to_low * TIE_FACTOR else low
    upper = np.sqrt(min(to_low, to_high)) * (1.0 + SAFETY)
    return nearer, low + high - nearer, upper, np.sqrt(max(to_low, to_high)) * (1.0 - SAFETY) - upper


@helper
def rank_exactly(
    points: Points, centres: np.ndarray, sparse_norms: np.ndarray, k: int, place: int, ranking: Ranking
) -> None:
    first, second, third = np.inf, np.inf, np.inf
    nearest, runner_up = 0, 0
    for c in range(k):
        distance = squared_distance(points, ranking.rows[place], centres, sparse_norms, c)
        if distance < first * TIE_FACTOR:
            first, second, third = distance, first, second
            nearest, runner_up = c, nearest
        elif distance < second:
            second, third, runner_up = distance, second, c
        elif distance < third:
            third = distance
    upper = np.sqrt(first) * (1.0 + SAFETY)
    ranking.nearest[place], ranking.runner_up[place], ranking.upper[place] = nearest, runner_up, upper
    ranking.margins[place] = np.sqrt(second) * (1.0 - SAFETY) - upper
    ranking.far_margins[place] = np.sqrt(third) * (1.0 - SAFETY) - upper


@helper
def rank(
    points: Points, centres: np.ndarray, packed: PackedCentres, k: int, count: int, ranking: Ranking
) -> None:
    """Answer for the first `count` of `ranking.rows`: at least one, and all sketched."""
    for place in range(count, count + _PADDING):
        ranking.rows[np.uint64(place)] = ranking.rows[0]
    _filter(points, packed, k, count, ranking)
    for place in range(count):
        if ranking.margins[place] > 0.0:
            continue
        if ranking.far_margins[place] > 0.0:
            row, a, b = ranking.rows[place], ranking.nearest[place], ranking.runner_up[place]
            a, b, upper, margin = order_pair(points, row, centres, packed.sparse_norms, a, b)
            ranking.nearest[place], ranking.runner_up[place], ranking.upper[place] = a, b, upper
            ranking.margins[place] = min(margin, ranking.far_margins[place])
        else:
            rank_exactly(points, centres, packed.sparse_norms, k, place, ranking)
