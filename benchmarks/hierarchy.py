"""Hierarchical clustering, against fastcluster and quitefastmst. The heights must agree."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.jobs import (
    Contender,
    Job,
    Lazy,
    blobs,
    chain,
    close,
    duplicates,
    grid,
    heavy_tails,
    noise,
    same,
)

jl, fastcluster, quitefastmst = Lazy("julei"), Lazy("fastcluster"), Lazy("quitefastmst")
distance, hierarchy = Lazy("scipy.spatial.distance"), Lazy("scipy.cluster.hierarchy")
metrics = Lazy("sklearn.metrics")

METHODS = ["single", "complete", "average", "mcquitty", "ward", "centroid", "median"]
SPANNING_TREE = Contender(lambda x: quitefastmst.mst_euclid(x), lambda edges: np.sort(edges[0]))


def ours(method, **options):
    return Contender(
        lambda x: jl.hierarchical(x, method), lambda tree: tree.linkage[:, 2], **options
    )


def theirs(function, method):
    name = method.replace("mcquitty", "weighted")
    return Contender(
        lambda x: getattr(fastcluster, function)(x, name), lambda linkage: linkage[:, 2]
    )


def from_points(method, shape, n, v, target):
    peers = {}
    if method == "single":
        peers["quitefastmst"] = SPANNING_TREE
    if method in ("single", "ward", "centroid", "median") and n <= 50_000 and v < 100:
        peers["fastcluster linkage_vector"] = theirs("linkage_vector", method)
    if n <= 10_000 or (not peers and n <= 20_000):
        peers["fastcluster linkage"] = theirs("linkage", method)
    agree = ties_allowed if shape is grid and method != "single" else close
    name = f"{method} {n:,} × {v} {shape.__name__.replace('_', ' ')}"
    return Job(name, partial(shape, n, v), ours(method), peers, target, agree)


def rounded(n, v):
    """As measurements are recorded, so that many distances tie."""
    return blobs(n, v).round(1)


def many_scales(n, v):
    """One cluster in the middle takes in the rows one by one."""
    return noise(n, v) * np.exp(2 * np.random.default_rng(9).normal(size=(n, 1)))


def ties_allowed(ours, theirs):
    """On a grid, the order of tied merges changes the later heights, but not their sum by much."""
    return abs(ours.sum() / theirs.sum() - 1) < 0.15


def from_distances(method):
    return Job(
        f"{method} from 10,000 given distances",
        lambda: distance.pdist(blobs(10_000, 10)),
        ours(method, prepare=lambda condensed: jl.Distances.from_matrix(condensed)),
        {"fastcluster linkage": theirs("linkage", method)},
        1.5,
    )


def from_awkward_distances(method, shape):
    return replace(
        from_distances(method),
        name=f"{method} from the distances of a 10,000 × 2 {shape.__name__}",
        data=lambda: distance.pdist(shape(10_000, 2)),
        target=1,
        agree=ties_allowed if shape is grid and method != "single" else close,
    )


def history_and_cut(tree):
    fresh = type(tree)(tree.space, tree.children, tree.heights, tree.ties, tree.method, tree.job)
    fresh.cut(20)
    return fresh.history["height"].to_numpy()


def preclustered(n, v, m):
    return Job(
        f"ward {n:,} × {v} blobs on {m:,} preclusters",
        partial(blobs, n, v),
        Contender(lambda x: jl.hierarchical(x, precluster=m).cut(20).sizes),
    )


def cophenetic(n, v):
    def run(tree):
        return replace(tree).cophenetic_correlation

    def by_scipy(given):
        x, linkage = given
        return hierarchy.cophenet(linkage, distance.pdist(x))[0]

    return Job(
        f"cophenetic correlation {n:,} × {v}",
        partial(blobs, n, v),
        Contender(run, prepare=lambda x: jl.hierarchical(x)),
        {"SciPy": Contender(by_scipy, prepare=lambda x: (x, fastcluster.linkage(x, "ward")))},
        1,
    )


def silhouette(name, v, prepare, peer_prepare, metric):
    labels = np.random.default_rng(5).integers(10, size=8_000)
    peer = Contender(
        lambda x: metrics.silhouette_score(x, labels, metric=metric), same, peer_prepare
    )
    return Job(
        f"silhouette {name}",
        partial(noise, 8_000, v),
        Contender(lambda x: jl.evaluate(x, labels).silhouette, same, prepare),
        {"scikit-learn": peer},
        1,
    )


AWKWARD = [(chain, 2), (grid, 2), (duplicates, 5), (heavy_tails, 30), (many_scales, 12)]
JOBS = [
    from_points("ward", blobs, 20_000, 10, 10),
    from_points("ward", blobs, 50_000, 2, 100),
    from_points("ward", noise, 20_000, 10, 3),
    from_points("ward", noise, 10_000, 100, 3),
    Job(
        "ward 1,000,000 × 2 blobs",
        partial(blobs, 1_000_000, 2),
        ours("ward"),
        {"quitefastmst": SPANNING_TREE},
        0.5,
        # The peer builds another tree. Its first merge is the same, and single linkage is no
        # higher.
        lambda ward, single: close(ward[0], single[0]) and (ward >= single * (1 - 1e-9)).all(),
    ),
    *(from_points(method, blobs, 20_000, 10, 4) for method in ("average", "complete", "mcquitty")),
    *(from_points(method, blobs, 100_000, 4, 0) for method in ("average", "complete")),
    *(
        from_points(method, shape, 20_000, 10, 3)
        for method in ("centroid", "median")
        for shape in (blobs, noise)
    ),
    from_points("single", blobs, 20_000, 10, 2),
    from_points("single", blobs, 1_000_000, 2, 1),
    preclustered(10_000_000, 10, 1000),
    *map(from_distances, METHODS),
    *(
        from_awkward_distances(method, shape)
        for shape in (chain, grid)
        for method in ("single", "average", "centroid")
    ),
    cophenetic(10_000, 10),
    silhouette("8,000 × 500", 500, same, same, "euclidean"),
    silhouette(
        "from 8,000 given distances",
        10,
        lambda x: jl.Distances.from_matrix(distance.pdist(x)),
        lambda x: distance.cdist(x, x),
        "precomputed",
    ),
    *(from_points(method, blobs, 2_000, 10, 1) for method in METHODS),
    *(from_points("single", rounded, 2_000, v, 0.5) for v in (2, 10)),
    replace(
        from_points("single", rounded, 2_000, 2, 1),
        name="single 2,000 × 2 rounded, against fastcluster",
        peers={"fastcluster linkage_vector": theirs("linkage_vector", "single")},
    ),
    Job(
        "history and cut 1,000,000 × 2",
        partial(blobs, 1_000_000, 2),
        Contender(history_and_cut, prepare=lambda x: jl.hierarchical(x, "ward")),
        {"building the tree": ours("ward")},
        1,
    ),
    *(
        from_points(method, shape, 10_000, v, 0.5)
        for shape, v in AWKWARD
        for method in ("single", "average", "complete", "ward", "centroid")
    ),
]
