"""Fuzzy clustering, the silhouette and the advice on k."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.jobs import Contender, Job, Lazy, blobs

jl, skfuzzy, metrics, fastcluster = (
    Lazy("julei"),
    Lazy("skfuzzy"),
    Lazy("sklearn.metrics"),
    Lazy("fastcluster"),
)
ITERATIONS = 20


def with_memberships(x):
    """The peer starts from memberships: those that our start, the first ten rows, gives."""
    nearness = 1 / np.maximum(((x[None] - x[:10, None]) ** 2).sum(axis=2), 1e-300)
    return x.T.copy(), nearness / nearness.sum(axis=0)


def labelled(n, v):
    x = blobs(n, v)
    return x, ((x[:, None] - x[None, :20]) ** 2).sum(axis=2).argmin(axis=1)


def advice(name, fit, n, v):
    """The limit is twice the fit or a second, whichever is more."""
    return Job(
        f"choose_k after {name} {n:,} × {v}",
        partial(blobs, n, v),
        # On a copy, which has nothing cached.
        Contender(lambda result: jl.choose_k(replace(result)), lambda _: 0, fit),
        {"the fit": Contender(fit, lambda _: 0)},
    )


JOBS = [
    Job(
        "fuzzy c-means 200,000 × 8, k 10",
        partial(blobs, 200_000, 8),
        Contender(
            lambda x: jl.fuzzy_cmeans(x, 10, init=x[:10], max_iter=ITERATIONS, tol=0),
            lambda result: result.centers,
        ),
        {
            "scikit-fuzzy": Contender(
                lambda given: skfuzzy.cmeans(given[0], 10, 2, 0, ITERATIONS, init=given[1]),
                lambda result: result[0],
                with_memberships,
            )
        },
        8,
    ),
    Job(
        "silhouette 20,000 × 10",
        partial(labelled, 20_000, 10),
        Contender(lambda given: jl.evaluate(*given).silhouette),
        {"scikit-learn": Contender(lambda given: metrics.silhouette_score(*given))},
        4,
    ),
    Job(
        "fuzzy classes 20,000 × 10",
        lambda: np.abs(blobs(20_000, 10)),
        Contender(lambda x: jl.fuzzy_equivalence(x).cut(level=0.8), lambda classes: classes.k),
    ),
    advice("ward", lambda x: jl.hierarchical(x), 1_000_000, 2),
    advice("ward", lambda x: jl.hierarchical(x), 20_000, 10),
    advice("kmeans_path", lambda x: jl.kmeans_path(x, 10), 200_000, 8),
    advice("segment", lambda x: jl.segment(x[:, :1], 10), 1_000_000, 1),
]
