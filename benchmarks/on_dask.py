"""Dask data on a cluster of worker processes on loopback, one per core.

The data is on the workers before the clock starts. The memory shown is only the client's.
"""

from functools import partial

import numpy as np

from benchmarks.dynamic import overlapping
from benchmarks.jobs import Contender, Job, Lazy

jl, da, distributed, dask_ml = map(Lazy, ("julei", "dask.array", "distributed", "dask_ml.cluster"))
N, V, K, BLOCKS, ITERATIONS = 10_000_000, 10, 20, 10, 20


def on_workers(x):
    client = distributed.Client(
        host="127.0.0.1", dashboard_address="127.0.0.1:0", threads_per_worker=1, silence_logs=50
    )
    stack = [
        da.from_delayed(client.scatter(block, hash=False), block.shape, float)
        for block in np.array_split(x, BLOCKS)
    ]
    data = da.concatenate(stack).persist()
    distributed.wait(data)
    return client, data, x[:K].copy()


def in_memory(x):
    return None, x, x[:K].copy()


def beside_memory(name, run, answer, agree):
    """The limit is 1.5 times the time in memory."""
    memory = {"Julei in memory": Contender(run, answer, in_memory)}
    ours = Contender(run, answer, on_workers)
    return Job(
        f"dask {name}, against memory", partial(overlapping, N, V), ours, memory, 0.67, agree
    )


def beside_dask_ml(name, run, theirs, agree):
    peers = {"dask-ml": Contender(theirs, loss_on_all, on_workers)}
    ours = Contender(run, lambda result: result.loss, on_workers)
    return Job(f"dask {name}, against dask-ml", partial(overlapping, N, V), ours, peers, 3, agree)


def loss_on_all(model):
    return jl.kmeans(overlapping(N, V), K, init=model.cluster_centers_, max_iter=0).loss


def from_first_rows(given):
    return jl.kmeans(given[1], K, init=given[2], algorithm="lloyd", max_iter=ITERATIONS)


def by_default(given):
    return jl.kmeans(given[1], K)


def no_worse(ours, theirs):
    return ours <= theirs * (1 + 1e-4)


JOBS = [
    beside_memory("lloyd", from_first_rows, lambda fit: np.asarray(fit.labels), np.array_equal),
    beside_memory("kmeans by default", by_default, lambda fit: fit.loss, no_worse),
    beside_memory(
        "c-means",
        lambda given: jl.fuzzy_cmeans(given[1], K, init=given[2], max_iter=10),
        lambda fit: fit.centers,
        np.allclose,
    ),
    beside_memory(
        "precluster 1,000",
        lambda given: jl.hierarchical(given[1], precluster=1000),
        lambda tree: tree.cut(K).loss,
        partial(np.isclose, rtol=0.02),
    ),
    beside_dask_ml(
        "lloyd",
        from_first_rows,
        lambda given: dask_ml.KMeans(K, init=given[2], max_iter=ITERATIONS, tol=0).fit(given[1]),
        partial(np.isclose, rtol=1e-6),
    ),
    beside_dask_ml(
        "kmeans by default",
        by_default,
        lambda given: dask_ml.KMeans(K, random_state=0).fit(given[1]),
        no_worse,
    ),
]
