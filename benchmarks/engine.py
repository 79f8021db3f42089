"""FastKMeans against scikit-learn, scikit-learn-intelex and faiss, from the same start to convergence."""

import argparse
import itertools
import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import faiss
import numpy as np
import sklearn.cluster
import sklearnex.cluster
from common import best_time, blobs, geometric_mean, print_header, print_row, timed
from threadpoolctl import threadpool_limits

from weka_swarm import FastKMeans

MAX_ITER = 300
LONG_RUN = 2e11  # rows × (columns + 8) × k × iterations, beyond which the peers must first pass a trial
TRIAL_ITERATIONS = 5
TRIAL_MARGIN = 1.6


def contestants(rows: np.ndarray, k: int, threads: int) -> list[Callable[[int], Any]]:
    """Ours and the three peers, each as a function of the greatest number of iterations."""
    start = rows[np.random.default_rng(1).choice(len(rows), k, replace=False)]
    settings = {"init": start, "n_init": 1, "tol": 0}
    single_rows, single_start = rows.astype(np.float32), start.astype(np.float32)  # not charged to faiss
    all_rows = {"max_points_per_centroid": len(rows), "min_points_per_centroid": 1}
    return [
        lambda limit: FastKMeans(k, init=start, max_iter=limit, n_jobs=threads).fit(rows),
        lambda limit: sklearn.cluster.KMeans(k, max_iter=limit, **settings).fit(rows),
        lambda limit: sklearnex.cluster.KMeans(k, max_iter=limit, n_jobs=threads, **settings).fit(rows),
        lambda limit: faiss.Kmeans(rows.shape[1], k, niter=limit + 1, **all_rows).train(
            single_rows, init_centroids=single_start
        ),
    ]


def to_convergence(rows: np.ndarray, k: int, threads: int) -> tuple[int, list[float], bool]:
    """Our iterations; the times of ours and of each peer; whether scikit-learn is at our SSE."""
    ours, *peers = contestants(rows, k, threads)
    seconds, model = best_time(partial(ours, MAX_ITER))
    iterations = model.n_iter_
    limits = [MAX_ITER, MAX_ITER, iterations]  # faiss is told how many iterations convergence takes
    if len(rows) * (rows.shape[1] + 8) * k * iterations < LONG_RUN:
        times, results = zip(*map(best_time, map(partial, peers, limits)), strict=True)
    else:
        # All of a peer's iterations cost alike, so one that trails clearly in the trial cannot win.
        trials, results = zip(*(timed(peer, TRIAL_ITERATIONS) for peer in peers), strict=True)
        steps = [trial - timed(peer, 1)[0] for peer, trial in zip(peers, trials, strict=True)]
        times = [
            timed(peer, limit)[0] if step <= TRIAL_MARGIN * min(steps) else np.inf
            for peer, limit, step in zip(peers, limits, steps, strict=True)
        ]
        model = ours(TRIAL_ITERATIONS)
    return iterations, [seconds, *times], abs(model.inertia_ / results[0].inertia_ - 1) < 1e-9


def from_own_seeds(rows: np.ndarray, k: int, threads: int) -> tuple[int, list[float], None]:
    """Greedy k-means++ and one iteration. faiss has no greedy seeding."""
    models = [
        FastKMeans(k, max_iter=1, n_jobs=threads),
        sklearn.cluster.KMeans(k, max_iter=1, n_init=1),
        sklearnex.cluster.KMeans(k, max_iter=1, n_init=1, n_jobs=threads),
    ]
    return 1, [*(best_time(partial(model.fit, rows))[0] for model in models), np.inf], None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000, 30_000, 1_000_000])
    parser.add_argument("--columns", type=int, nargs="+", default=[2, 16, 256])
    parser.add_argument("--clusters", type=int, nargs="+", default=[2, 16, 256])
    parser.add_argument(
        "--spacing", type=float, default=6.0, help="between neighbouring clusters, in deviations"
    )
    parser.add_argument("--seeding", action="store_true", help="time k-means++ instead")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    faiss.omp_set_num_threads(arguments.threads)
    measure = from_own_seeds if arguments.seeding else to_convergence
    measure(blobs(100, 2, 2), 2, 1)

    peers = "scikit-learn", "intelex", "faiss"
    print_header("Rows", "Columns", "k", "Iterations", "Ours, s", *peers, "Speed-up", "Same SSE")
    ratios = []
    with threadpool_limits(arguments.threads):
        for n, d, k in itertools.product(arguments.rows, arguments.columns, arguments.clusters):
            iterations, times, is_same = measure(blobs(n, d, k, arguments.spacing), k, arguments.threads)
            ratios.append(min(times[1:]) / times[0])
            cells = [seconds if seconds < np.inf else "not run" for seconds in times]
            print_row(
                f"{n:,}", d, k, iterations, *cells, ratios[-1], {True: "yes", False: "no", None: ""}[is_same]
            )
    print(f"\nOver the fastest peer: least {min(ratios):.2f}, geometric mean {geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
