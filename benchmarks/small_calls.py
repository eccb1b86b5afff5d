"""Calls on a table of 30 × 5, where nearly all the time is overhead, as under `--by`.

    python -m benchmarks.small_calls

Each time is the median over 40 tables, on one thread, of the best of five calls.
"""

import statistics
import timeit

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import julei as jl

CALLS = {
    "`kmeans`, k = 3": lambda x: jl.kmeans(x, 3).labels,
    "scikit-learn's `KMeans`": lambda x: KMeans(3, random_state=0).fit(x).labels_,
    "scikit-learn's `KMeans`, ten starts": lambda x: KMeans(3, n_init=10, random_state=0).fit(x),
    "Ward's tree, cut at 3": lambda x: jl.hierarchical(x, "ward").cut(3).labels,
    "SciPy's `linkage` and `fcluster`": lambda x: fcluster(linkage(x, "ward"), 3, "maxclust"),
    "Ward's tree and `choose_k`": lambda x: jl.choose_k(jl.hierarchical(x, "ward")).k,
    "`segment`, cut at 3": lambda x: jl.segment(x).cut(3).labels,
    "`fuzzy_cmeans`, k = 3": lambda x: jl.fuzzy_cmeans(x, 3).labels,
}


def seconds(call, table):
    return min(timeit.repeat(lambda: call(table), number=1, repeat=5))


def main():
    tables = np.random.default_rng(0).normal(size=(40, 30, 5))
    print("| Call | Time |\n| --- | --- |")
    with threadpool_limits(1):
        for name, call in CALLS.items():
            usual = statistics.median(seconds(call, table) for table in tables)
            print(f"| {name} | {1000 * usual:.2f} ms |", flush=True)


if __name__ == "__main__":
    main()
