"""Distance matrices, against SciPy's pdist and R's daisy."""

import numpy as np

from benchmarks import r
from benchmarks.jobs import Contender, Job, Lazy, duplicates, noise

jl, pd, distance = Lazy("julei"), Lazy("pandas"), Lazy("scipy.spatial.distance")
pairwise = Lazy("sklearn.metrics.pairwise")
N, V = 5_000, 50


def sample(condensed):
    return np.array(condensed[::1009])


def against_scipy(metric, scipy_metric=None, then=lambda d: d, binary=False, **options):
    """`then` turns SciPy's nearest metric into ours, and is timed with it."""
    return Job(
        f"distances {metric}{''.join(f' {name} = {value}' for name, value in options.items())}",
        lambda: noise(N, V) > 0 if binary else noise(N, V),
        Contender(lambda x: jl.distances(x, metric, **options).condensed, sample),
        {
            "SciPy pdist": Contender(
                lambda x: then(distance.pdist(x, scipy_metric or metric, **options)), sample
            )
        },
        2,
    )


def oblique(x):
    values, vectors = np.linalg.eigh(np.atleast_2d(np.corrcoef(x.T)))
    return distance.pdist(x @ (vectors * np.sqrt(values.clip(0)) / len(values)))


def mixed():
    x = noise(N, V)
    frame = pd.DataFrame(x[:, :30]).add_prefix("x")
    for j in range(30, V):
        frame[f"x{j}"] = np.array(list("abcd"))[np.digitize(x[:, j], [-1, 0, 1])]
    return frame


PLAIN = (
    "euclidean sqeuclidean cityblock chebyshev seuclidean mahalanobis canberra cosine correlation"
)
JOBS = [
    *map(against_scipy, PLAIN.split()),
    against_scipy("minkowski", p=3),
    against_scipy("minkowski", p=1.7),
    against_scipy("lance", "canberra", lambda d: d / V),
    against_scipy("matching", "hamming", binary=True),
    against_scipy("jaccard", binary=True),
    against_scipy("abs_cosine", "cosine", lambda d: np.minimum(d, 2 - d)),
    against_scipy("abs_correlation", "correlation", lambda d: np.minimum(d, 2 - d)),
    against_scipy("sine", "cosine", lambda d: np.sqrt(d * (2 - d))),
    against_scipy("correlation_sine", "correlation", lambda d: np.sqrt(d * (2 - d))),
    Job(
        "distances oblique",
        lambda: noise(N, V),
        Contender(lambda x: jl.distances(x, "oblique").condensed, sample),
        {"SciPy pdist": Contender(oblique, sample)},
        2,
    ),
    Job(
        "similarities of 1,000 variables on 10,000 rows",
        lambda: noise(10_000, 1_000),
        Contender(lambda x: jl.similarities(x, of="variables").square),
        {"NumPy corrcoef": Contender(lambda x: np.corrcoef(x.T))},
    ),
    Job(
        "similarities of 1,000 variables, 300 of them distinct",
        lambda: np.ascontiguousarray(duplicates(1_000, 10_000).T),
        Contender(lambda x: jl.similarities(x, of="variables").square),
        {"NumPy corrcoef": Contender(lambda x: np.corrcoef(x.T))},
    ),
    Job(
        "similarities cosine",
        lambda: noise(N, V),
        Contender(lambda x: jl.similarities(x, "cosine").square.ravel(), sample),
        {"scikit-learn": Contender(lambda x: pairwise.cosine_similarity(x).ravel(), sample)},
    ),
    Job(
        "distances of 30 variables on 100,000 rows",
        lambda: noise(100_000, 30),
        Contender(lambda x: jl.distances(x, "correlation", of="variables").condensed),
        {"SciPy pdist": Contender(lambda x: distance.pdist(x.T.copy(), "correlation"))},
    ),
    Job(
        "distances gower",
        mixed,
        Contender(lambda x: jl.distances(x, "gower").condensed, sample),
        {
            "R daisy": r.contender(
                "cluster::daisy(x, 'gower')", "result[seq(1, length(result), 1009)]"
            )
        },
        2,
    ),
]
