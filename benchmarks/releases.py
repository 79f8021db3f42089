"""This clone's k-means fits against another clone's, such as an earlier release's: the time and the result.

The two take turns, each in a process of its own, so that a busy machine slows both alike.
"""

import argparse
import json
import os
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from common import SAMPLES, best_time, blobs, geometric_mean, noisy_labels, print_header, print_row
from scipy import sparse

TURNS = 5


def cases() -> list[tuple[str, str, object, dict]]:
    """The clusterer, a name for the data, the data, and the options."""
    labels = pd.DataFrame(noisy_labels(3000, 10, 14, 6)).astype("category")
    words = sparse.random_array((1500, 3000), density=0.01, rng=0).tocsr()
    return [
        (name, f"{kind}, {rows.shape[0]:,} × {rows.shape[1]:,}", rows, {"n_clusters": k, **options})
        for name, kind, rows, k, options in [
            ("FastKMeans", "Clusters", blobs(1000, 2, 2), 2, {}),
            ("FastKMeans", "Clusters", blobs(1000, 16, 16), 16, {}),
            ("FastKMeans", "Clusters", blobs(30_000, 2, 16), 16, {}),
            ("FastKMeans", "Clusters", blobs(30_000, 16, 256), 256, {}),
            ("FastKMeans", "Clusters", blobs(10_000, 256, 16), 16, {}),
            ("FastKMeans", "Sparse", words, 10, {}),
            ("SwarmKMeans", "Clusters", blobs(1000, 3, 50), 50, {}),
            ("SwarmKMeans", "Clusters", blobs(50_000, 6, 8), 8, {}),
            ("SwarmKMeans", "Nominal", labels, 6, {"effort": "fast"}),
            ("IABCKMeans", "Clusters", blobs(150, 4, 3), 3, {}),
            ("IABCKMeans", "Clusters", blobs(2000, 16, 26), 26, {"max_iter": 50}),
            ("PSOKMeans", "Clusters", blobs(150, 4, 3), 3, {}),
            ("PSOKMeans", "Clusters", blobs(5000, 4, 5), 5, {}),
            ("PSOKMeans", "Nominal", labels, 6, {"max_iter": 10}),
            ("GeneticKMeans", "Clusters", blobs(150, 4, 3), 3, {}),
            ("GeneticKMeans", "Clusters", blobs(3000, 8, 10), 10, {}),
            ("AGNESKMeans", "Clusters", blobs(30_000, 2, 10), 10, {}),
            ("AGNESKMeans", "Clusters", blobs(5000, 16, 10), 10, {}),
        ]
    ]


def serve() -> None:
    """Answer each case's number with the seconds of a fit and a checksum of its labels."""
    import weka_swarm

    known = cases()
    for line in sys.stdin:
        name, _, rows, options = known[int(line)]
        model = getattr(weka_swarm, name)(**options, n_jobs=1, random_state=0, normalize=False)
        seconds = best_time(lambda: model.fit(rows), 0.1, 200)[0]  # noqa: B023
        print(json.dumps([seconds, zlib.crc32(model.labels_.astype(np.int64))]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    clones = [SAMPLES.parent, parser.parse_args().other.absolute()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parent}
    command = [sys.executable, "-c", "import releases; releases.serve()"]
    servers = [subprocess.Popen(command, env={**os.environ, "PYTHONPATH": str(at)}, **pipes) for at in clones]

    def ask(server: subprocess.Popen, number: int) -> list[float]:
        print(number, file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())

    print_header("Clusterer", "Data", "k", "Ours, ms", "Times the other's", "Same labels")
    ratios = []
    for number, (name, title, _, options) in enumerate(cases()):
        turns = [[ask(server, number) for server in servers] for _ in range(1 + TURNS)]
        (ours, our_labels), (theirs, their_labels) = np.min(turns[1:], axis=0)
        ratios.append(ours / theirs)
        print_row(name, title, options["n_clusters"], 1000 * ours, ratios[-1], our_labels == their_labels)
    print(f"\nGeometric mean {geometric_mean(ratios):.2f}, greatest {max(ratios):.2f}")
    for server in servers:
        server.communicate()


if __name__ == "__main__":
    main()
