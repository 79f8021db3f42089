"""The neighbour graph of some points."""

from typing import Any, NamedTuple

import numpy as np

from weka_swarm.blas import blas_on_one_thread
from weka_swarm.budget import Budget
from weka_swarm.engine import CoresetSampler, distinct_rows
from weka_swarm.engine.linkage import distances_between
from weka_swarm.errors import Cancelled
from weka_swarm.kernels.graph import Graph
from weka_swarm.kernels.neighbours import pick_nearest
from weka_swarm.kernels.points import Points
from weka_swarm.space.cells import sparse_part, subset, without_repeats
from weka_swarm.threads import Threads, spans

NEIGHBOURS = 15
MOST_NODES = 10_000
_NODES_PER_CLUSTER = 20  # the fewest in a sample
_FEWEST_SAMPLED = 500
_SAMPLED_REGIONS = 30  # a sample leaves out none of this many rough clusters
_PRODUCTS_AT_ONCE = 200_000
_ONE_WAY = 0.2  # the weight of an edge that only one of its ends chose
_DENSE_SHARE = 0.7  # of the nodes; the edges of the others weigh less
_FAINT_BRIDGE, _DECIDING_BRIDGE = 0.004, 0.02  # of a node's degree
_BRIDGED_NODES = 500


class Neighbourhood(NamedTuple):
    nodes: Points  # distinct rows, each with the weight of the rows that it stands for
    rows: np.ndarray  # where they are among the points
    radii: np.ndarray  # nodes × neighbours: the distances, ascending
    graph: Graph


def neighbourhood(
    points: Points, k: int, n_neighbours: int, rng: np.random.Generator, threads: Threads, budget: Budget
) -> Neighbourhood:
    """Of all rows or of a coreset: a smaller one, if comparing its rows would take too much of the time."""
    size, fewest = MOST_NODES, max(_FEWEST_SAMPLED, _NODES_PER_CLUSTER * k)
    while True:
        rows, nodes = _distinct_nodes(points, k, max(size, fewest), rng, threads)
        timed = threads if len(rows) <= fewest or size <= fewest else budget.share(0.4).timing(threads)
        try:
            nearest, radii = nearest_neighbours(nodes, min(n_neighbours, len(rows) - 1), timed)
            return Neighbourhood(nodes, rows, radii, _graph(nodes, nearest, radii, k))
        except Cancelled:
            threads.check()
            size = len(rows) // 3


def _distinct_nodes(
    points: Points, k: int, size: int, rng: np.random.Generator, threads: Threads
) -> tuple[np.ndarray, Points]:
    rows, weights = np.arange(len(points.weights)), points.weights
    if len(rows) > size:
        rows, weights = CoresetSampler(points, max(k, _SAMPLED_REGIONS), rng, threads).draw(size)
        if len(distinct_rows(subset(points, rows, weights), k)) < k:
            rows = np.concatenate([rows, distinct_rows(points, k)])
            weights = np.concatenate([weights, points.weights[rows[len(weights) :]]])
    drawn = subset(points, rows, weights)
    firsts, weights = without_repeats(drawn)
    return rows[firsts], subset(drawn, firsts, weights)


def nearest_neighbours(points: Points, count: int, threads: Threads) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest other rows, and the distances to them."""
    n, middle = len(points.weights), np.median(points.dense[:: 1 + len(points.dense) // 200], axis=0)
    dense = ((points.dense - middle) * points.zoom).astype(np.float32)
    entries = sparse_part(points) * points.zoom if len(points.values) else None
    norms, by_attribute = np.einsum("ij,ij->i", dense, dense, dtype=float), np.ascontiguousarray(dense.T)
    if entries is not None:
        norms, by_column = norms + (entries**2).sum(axis=1), entries.T.tocsr()
    norms = (norms * (1 - (dense.shape[1] + 10) * np.finfo(np.float32).eps)).astype(np.float32)
    nearest, squares = np.zeros((n, count), np.int64), np.full((n, count), np.inf)

    def search(span: tuple[int, int]) -> None:
        products = dense[slice(*span)] @ by_attribute
        if entries is not None:
            products += (entries[slice(*span)] @ by_column).toarray()
        pick_nearest(points, span[0], products, norms, nearest, squares)

    # Few enough for the products to stay in the cache, but enough to pay for reading wide rows.
    rows_at_once = min(max(_PRODUCTS_AT_ONCE // n, dense.shape[1]), 128) or 1
    if count:
        with blas_on_one_thread():
            threads.map(search, spans(n, 1 + n // rows_at_once), n * n * (2 + dense.shape[1] / 8))
    return nearest, np.sqrt(squares)


def _graph(nodes: Points, nearest: np.ndarray, radii: np.ndarray, k: int) -> Graph:
    """An edge weighs exp(-length² / (r s)), where r and s are the distances from its ends to their middle
    neighbours (Zelnik-Manor and Perona 2004). It weighs less if it is not mutual, or if an end lies where
    rows are scarce, as noise does."""
    from scipy import sparse

    (n, count), sizes = nearest.shape, nodes.weights / nodes.weights.mean()
    if n == 1:
        return Graph(
            np.zeros(2, np.int64), np.empty(0, np.uint32), np.empty(0), np.zeros(1), np.ones(1), sizes
        )
    radii = np.maximum(radii, 1e-160)
    scales, spacings = radii[:, (count - 1) // 2], radii[:, : 1 + 2 * (count - 1) // 3].mean(axis=1)
    densities = np.clip(np.quantile(spacings, _DENSE_SHARE) / spacings, 1e-3, 1.0) ** 2
    weights = np.exp(
        -np.minimum(np.minimum(radii / scales[:, None], 1e6) * np.minimum(radii / scales[nearest], 1e6), 12)
    )
    weights *= np.minimum(densities[:, None], densities[nearest]) * np.sqrt(sizes[:, None] * sizes[nearest])
    chosen = sparse.csr_array((weights.ravel(), nearest.ravel(), np.arange(n + 1) * count), (n, n))
    chosen.sort_indices()
    edges = _ONE_WAY * (chosen + chosen.T) + (1 - 2 * _ONE_WAY) * chosen.minimum(chosen.T)
    edges = _connected(edges, nodes, k)
    degrees = edges.sum(axis=1)
    return Graph(
        edges.indptr.astype(np.int64), edges.indices.astype(np.uint32), edges.data, degrees, degrees, sizes
    )


def _connected(edges: Any, nodes: Points, k: int) -> Any:
    """Join the pieces by faint edges, the fainter the longer, so that near pieces are merged first."""
    from scipy import sparse
    from scipy.sparse import csgraph

    n, (n_pieces, pieces) = edges.shape[0], csgraph.connected_components(edges, directed=False)
    if n_pieces == 1:
        return edges
    some = np.union1d(np.arange(0, n, 1 + n // _BRIDGED_NODES), np.unique(pieces, return_index=True)[1])
    some = some[pieces[some].argsort(kind="stable")]
    firsts = np.searchsorted(pieces[some], np.arange(n_pieces + 1))
    distances = np.maximum(distances_between(nodes, some), 1e-160)
    gaps = np.minimum.reduceat(np.minimum.reduceat(distances, firsts[:-1]), firsts[:-1], axis=1)
    tree = csgraph.minimum_spanning_tree(sparse.csr_array(np.triu(gaps, 1))).tocoo()
    ends = np.empty((2, n_pieces - 1), np.int64)
    for bridge, (a, b) in enumerate(zip(tree.row, tree.col, strict=True)):
        between = distances[firsts[a] : firsts[a + 1], firsts[b] : firsts[b + 1]]
        ends[:, bridge] = some[firsts[[a, b]] + np.unravel_index(between.argmin(), between.shape)]
    typical = np.bincount(pieces, edges.sum(axis=1)) / np.bincount(pieces)
    # Where pieces must share a cluster, their distances have to outweigh the toll on small clusters.
    bridge_share = _DECIDING_BRIDGE if n_pieces > k else _FAINT_BRIDGE
    weights = bridge_share * np.minimum(typical[tree.row], typical[tree.col]) * tree.data.min() / tree.data
    bridges = sparse.csr_array((np.maximum(weights, 1e-30), tuple(ends)), (n, n))
    return (edges + bridges + bridges.T).tocsr()
