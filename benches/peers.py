"""The leaderboard as a statistician would script it: python peers.py numpy|scipy STORE OUT.

It prints the seconds spent on resampling alone. Unlike mirrortest, it gives ranks no interval.
"""

import math
import sys
import time
from statistics import NormalDist

import numpy as np
import polars as pl
from numpy.typing import NDArray

DRAWS = 10_000
Matrix = NDArray[np.float64]


def read_cells(store: str) -> tuple[list[str], Matrix]:
    means = pl.scan_parquet(f"{store}/ratings.parquet").group_by("rater", "target").agg(pl.col("score").mean())
    cells = means.collect(engine="streaming")
    names = cells["target"].unique().sort().to_list()
    rater, target = (cells[column].cast(pl.Enum(names)).to_physical().to_numpy() for column in ["rater", "target"])
    scores = np.zeros((len(names), len(names)))
    scores[rater, target] = cells["score"].to_numpy()
    return names, scores


def expanded_tail(units: int) -> float:
    # A Cornish-Fisher t quantile, since importing scipy would double the script's time.
    z, freedom = NormalDist().inv_cdf(0.975), units - 1
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return NormalDist().cdf(-math.sqrt(units / freedom) * t)


def with_numpy(others: Matrix) -> Matrix:
    size = len(others)
    picks = np.random.default_rng(1).integers(0, size, (DRAWS, size), dtype=np.int32)
    picks += np.arange(DRAWS, dtype=np.int32)[:, None] * size
    weights = np.bincount(picks.ravel(), minlength=DRAWS * size).reshape(DRAWS, size).astype(np.float64)
    # A row per model, so that the sort runs along memory. The grid is complete, so the divisor needs no product.
    draws = others.T @ weights.T
    draws /= size - weights.T
    draws.sort(axis=1)
    tail = int(expanded_tail(size - 1) * DRAWS)
    return draws[:, [tail, DRAWS - 1 - tail]].T


def with_scipy(others: Matrix) -> Matrix:
    from scipy.stats import bootstrap

    size = len(others)
    columns = others.T[~np.eye(size, dtype=bool)].reshape(size, size - 1)
    start = time.perf_counter()
    found = bootstrap((columns,), np.mean, axis=1, n_resamples=DRAWS, batch=100, method="percentile", rng=1)
    print(time.perf_counter() - start)
    return np.array([found.confidence_interval.low, found.confidence_interval.high])


def main(peer: str, store: str, out: str) -> None:
    names, others = read_cells(store)
    own = others.diagonal().copy()
    np.fill_diagonal(others, 0)
    if peer == "scipy":
        low, high = with_scipy(others)
    else:
        start = time.perf_counter()
        low, high = with_numpy(others)
        print(time.perf_counter() - start)
    scores = others.sum(axis=0) / (len(names) - 1)
    table = pl.DataFrame({"model": names, "peer_score": scores, "low": low, "high": high, "ego": own - scores})
    table.with_columns(rank=pl.col("peer_score").rank("min", descending=True)).write_csv(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
