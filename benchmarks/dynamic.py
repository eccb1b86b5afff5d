"""The k-means family, against scikit-learn, its Intel extension, faiss and R.

`python -m benchmarks.dynamic` prints the losses of the default call on real tables instead.
"""

import subprocess
import time
from dataclasses import replace
from functools import partial
from io import StringIO

import numpy as np

from benchmarks import r
from benchmarks.jobs import Contender, Job, Lazy, blobs, heavy_tails, noise

jl, pd, faiss = Lazy("julei"), Lazy("pandas"), Lazy("faiss")
cluster, intel, datasets = (
    Lazy("sklearn.cluster"),
    Lazy("sklearnex.cluster"),
    Lazy("sklearn.datasets"),
)
ROUNDS = 50


def overlapping(n, v):
    return blobs(n, v, 1.5)


def from_first_rows(x, k, **options):
    return jl.kmeans(x, k, **{"algorithm": "lloyd", "init": x[:k], "max_iter": ROUNDS, **options})


def fitted(module, k, **options):
    def run(x):
        return module.KMeans(k, init=x[:k], n_init=1, max_iter=ROUNDS, tol=0, **options).fit(x)

    return Contender(run, lambda model: model.labels_)


def with_faiss(k):
    """It works in float32, and is handed float32."""

    def run(x):
        model = faiss.Kmeans(x.shape[1], k, niter=ROUNDS, max_points_per_centroid=len(x))
        model.train(x, init_centroids=x[:k])
        return model.assign(x)[1]

    return Contender(run, lambda labels: labels + 0.0, lambda x: x.astype(np.float32))


def same_labels(ours, theirs):
    """Exactly, unless they come as floats, which marks a peer that rounds to float32."""
    return (ours == theirs).mean() >= (0.9 if theirs.dtype.kind == "f" else 1)


def lloyd(n, v, k):
    return Job(
        f"kmeans lloyd {n:,} × {v}, k {k}",
        partial(overlapping, n, v),
        Contender(lambda x: from_first_rows(x, k), lambda result: result.labels),
        {
            "scikit-learn": fitted(cluster, k),
            "scikit-learn elkan": fitted(cluster, k, algorithm="elkan"),
            "scikit-learn-intelex": fitted(intel, k),
            "faiss": with_faiss(k),
        },
        2,
        same_labels,
    )


def against_r(algorithm, name, answer, r_answer, agree):
    call = f"suppressWarnings(kmeans(x, x[1:16, ], iter.max = 1000, algorithm = '{name}'))"
    peer = r.contender(call, r_answer, "x <- as.matrix(x)")
    return Job(
        f"kmeans {algorithm} 200,000 × 8, k 16",
        partial(overlapping, 200_000, 8),
        Contender(lambda x: from_first_rows(x, 16, algorithm=algorithm, max_iter=1000), answer),
        {"R kmeans": replace(peer, seconds=lambda numbers: float(numbers[0]))},
        2,
        agree,
    )


def medians(n, v, k):
    return Job(
        f"kmeans medians {n:,} × {v}, k {k}",
        partial(overlapping, n, v),
        Contender(lambda x: from_first_rows(x, k, p=1), lambda result: result.k),
        {"p = 2": Contender(lambda x: from_first_rows(x, k), lambda result: result.k)},
        1 / 3,
    )


def seeding(init, shape, v):
    return Job(
        f"kmeans seeds {init} 200,000 × {v} {shape.__name__}",
        partial(shape, 200_000, v),
        Contender(lambda x: jl.kmeans(x, 10, init=init, max_iter=0), lambda result: result.k),
    )


def circle(n, v):
    """Every row is as far from the middle as any, which is hardest for the farthest pair."""
    points = noise(n, v)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


JOBS = [
    lloyd(1_000_000, 8, 16),
    lloyd(200_000, 32, 100),
    lloyd(50_000, 128, 256),
    against_r("macqueen", "MacQueen", lambda fit: fit.labels + 1, "result$cluster", np.array_equal),
    against_r(
        "hartigan",
        "Hartigan-Wong",
        lambda fit: fit.loss,
        "result$tot.withinss",
        lambda ours, theirs: ours <= theirs[0] * 1.001,
    ),
    medians(1_000_000, 8, 16),
    medians(200_000, 32, 100),
    medians(50_000, 128, 256),
    seeding("maximin", blobs, 2),
    seeding("maximin", circle, 2),
    seeding("density", blobs, 2),
    seeding("density", blobs, 3),
]


def from_r(expression):
    script = f"write.csv(na.omit({expression}), row.names = FALSE)"
    text = subprocess.check_output(["Rscript", "-e", script], text=True)
    return pd.read_csv(StringIO(text)).to_numpy(float)


def photograph(name):
    return datasets.load_sample_image(name).astype(float)


def patches(name):
    """Every second 4 × 4 patch of a photograph."""
    windows = np.lib.stride_tricks.sliding_window_view(photograph(name), (4, 4, 3))
    return windows[::2, ::2].reshape(-1, 48)


SMALL = {
    "USArrests, scaled": lambda: from_r("scale(USArrests)"),
    "iris": lambda: from_r("iris[1:4]"),
    "wine, scaled": lambda: jl.standardize(datasets.load_wine().data),
    "breast cancer, scaled": lambda: jl.standardize(datasets.load_breast_cancer().data),
    "quakes, scaled": lambda: from_r("scale(quakes)"),
    "digits": lambda: datasets.load_digits().data,
    "EuStockMarkets": lambda: from_r("as.data.frame(EuStockMarkets)"),
    "synthetic blobs": lambda: overlapping(1000, 500),
}
LARGE = {
    "china.jpg, pixels": lambda: photograph("china.jpg").reshape(-1, 3),
    "flower.jpg, pixels": lambda: photograph("flower.jpg").reshape(-1, 3),
    "china.jpg, patches": lambda: patches("china.jpg"),
    "synthetic blobs": lambda: overlapping(200_000, 8),
    "synthetic heavy tails": lambda: heavy_tails(100_000, 8),
}


def timed(function, *arguments):
    started = time.perf_counter()
    return function(*arguments), time.perf_counter() - started


def small_losses(counts=(3, 8, 20)):
    """Julei's loss over the median of 21 runs of R's kmeans(nstart = 10), and the two times."""
    print("| Table | Shape |", *(f"k = {k} |" for k in counts), "\n" + "| --- " * 5 + "|")
    for name, load in SMALL.items():
        x, cells = load(), []
        for k in counts:
            loss = f"suppressWarnings(kmeans(x, {k}, iter.max = 100, nstart = 10))$tot.withinss"
            setup = "set.seed(1); x <- as.matrix(x)"
            total, median = r.contender(f"median(replicate(21, {loss}))", "result", setup).run(x)
            result, seconds = min(
                (timed(jl.kmeans, x, k) for _ in range(3)), key=lambda run: run[1]
            )
            times = f"{1000 * seconds:.0f} / {1000 * total / 21:.0f} ms"
            cells.append(f"{result.loss / median:.4f}, {times} |")
        print(f"| {name} | {len(x):,} × {x.shape[1]} |", *cells, flush=True)


def large_losses(counts=(8, 64)):
    """Julei's loss and time over the medians of three runs of scikit-learn's default."""
    print(
        "| Table | Shape |", *(f"k = {k}: loss, time |" for k in counts), "\n" + "| --- " * 4 + "|"
    )
    for name, load in LARGE.items():
        x, cells = load(), []
        for k in counts:
            jl.kmeans(x[:40_000], k)  # Loads what it needs.
            result, seconds = timed(jl.kmeans, x, k)
            runs = [timed(cluster.KMeans(k, random_state=seed).fit, x) for seed in range(3)]
            loss, their_seconds = np.median([(model.inertia_, t) for model, t in runs], axis=0)
            cells.append(f"{result.loss / loss:.4f}, {seconds:.2f} s / {their_seconds:.2f} s |")
        print(f"| {name} | {len(x):,} × {x.shape[1]} |", *cells, flush=True)


if __name__ == "__main__":
    small_losses()
    print()
    large_losses()
