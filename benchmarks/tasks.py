"""What `shapes` runs: each public function, through Python, the command and the SAS runner."""

import io
import tempfile
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

import julei as jl
from benchmarks.jobs import Lazy, same
from benchmarks.measure import oblique
from julei.cli.app import run as run_command
from julei.measure.metrics import MetricName
from julei.measure.scaling import Scale
from julei.measure.similarities import Measure
from julei.sas import run as run_sas

distance, ruptures, ckmeans = Lazy("scipy.spatial.distance"), Lazy("ruptures"), Lazy("ckmeans")
cluster, metrics, preprocessing, discriminant = (
    Lazy(f"sklearn.{name}")
    for name in ("cluster", "metrics", "preprocessing", "discriminant_analysis")
)
fastcluster, skfuzzy = Lazy("fastcluster"), Lazy("skfuzzy")
FOLDER, NUMBERS, K = tempfile.TemporaryDirectory(), count(), 8


@dataclass
class Task:
    name: str
    rows: int
    run: Callable
    peer: Callable | None = None
    prepare: Callable = same  # Turns a table of that shape into what both are given.
    power: float = 1  # How the time should grow with the rows
    variables: int = 10
    is_peer_slow: bool = False


def one(function, *arguments, **keywords):
    """A function of the table alone, on one thread."""
    return lambda x: function(x, *arguments, threads=1, **keywords)


def then(first, second):
    return lambda x: second(first(x))


def positive(x):
    return x - x.min(axis=0) + 1


def above_middle(x):
    return x > np.median(x, axis=0)


def with_gaps(x):
    return np.where(np.random.default_rng(7).random(x.shape) < 0.02, np.nan, x)


def frame_of(x):
    return pd.DataFrame(x).add_prefix("x")


def distances(name, **options):
    """Where SciPy lacks the metric, it takes the nearest that it has, and converts."""

    def peer(x):
        if name in ("gower", "lance", "matching"):
            nearest = {"gower": "cityblock", "lance": "canberra", "matching": "hamming"}[name]
            return distance.pdist(x / np.ptp(x, axis=0), nearest) / x.shape[1]
        if name == "oblique":
            return oblique(x)
        if name in ("abs_cosine", "abs_correlation", "sine", "correlation_sine"):
            d = distance.pdist(x, "correlation" if "correlation" in name else "cosine")
            return np.minimum(d, 2 - d) if name.startswith("abs_") else np.sqrt(d * (2 - d))
        return distance.pdist(x, name, **options)

    run, prepare = one(jl.distances, name, **options), above_middle if name == "jaccard" else same
    return Task(f"distances {name} {options or ''}".strip(), 2000, run, peer, prepare, 2)


def similarities(name):
    peers = {"correlation": np.corrcoef, "cosine": lambda x: metrics.pairwise.cosine_similarity(x)}
    prepare = above_middle if name == "jaccard" else positive
    return Task(
        f"similarities {name}", 2000, one(jl.similarities, name), peers.get(name), prepare, 2
    )


def standardize(name):
    peers = {"zscore": "scale", "range": "minmax_scale", "max": "maxabs_scale"}
    peer = (peers | {"robust": "robust_scale"}).get(name)
    return Task(
        f"standardize {name}",
        200_000,
        lambda x: jl.standardize(x, name),
        peer and (lambda x: getattr(preprocessing, peer)(x)),
        positive,
    )


def of_variables(name, run, peer=None):
    """The shape's rows are the variables here."""
    return Task(name, 300, run, peer, lambda x: x.T.copy(), 3, variables=500)


MEASURES = [
    *(distances(name) for name in get_args(MetricName) if name != "minkowski"),
    distances("minkowski", p=3),
    distances("minkowski", p=1.7),
    Task(
        "distances with gaps",
        2000,
        one(jl.distances, missing="pairwise"),
        lambda x: metrics.pairwise.nan_euclidean_distances(x),
        with_gaps,
        2,
    ),
    Task(
        "distances from_matrix",
        2000,
        jl.Distances.from_matrix,
        None,
        lambda x: jl.distances(x).square,
        2,
    ),
    Task(
        "distances square",
        2000,
        lambda d: d.square,
        lambda d: distance.squareform(d.condensed),
        jl.distances,
        2,
    ),
    *map(similarities, get_args(Measure)),
    Task(
        "distances of variables",
        100_000,
        one(jl.distances, of="variables"),
        lambda x: distance.pdist(x.T.copy(), "correlation"),
        variables=30,
    ),
    of_variables(
        "similarities of variables",
        one(jl.similarities, of="variables"),
        lambda x: np.corrcoef(x.T),
    ),
    Task(
        "similarities of variables, with gaps",
        300,
        one(jl.similarities, of="variables", missing="pairwise"),
        lambda x: pd.DataFrame(x).corr(),
        lambda x: with_gaps(x.T),
        2,
        variables=500,
    ),
    *map(standardize, get_args(Scale)),
    of_variables("varclus", one(jl.varclus, max_k=K)),
    of_variables(
        "varclus centroid, tables",
        then(one(jl.varclus, max_k=K, centroid=True), lambda r: r.tables()),
    ),
]


def segment(name, rows, power, peer=None, **options):
    run = then(one(jl.segment, K, **options), lambda result: result.losses)
    return Task(f"segment {name}", rows, run, peer, power=power, variables=4, is_peer_slow=True)


def first_column(x):
    return x[:, 0].copy()


ORDERED = [
    segment(
        "squared",
        15_000,
        1.7,
        lambda x: ruptures.KernelCPD("linear", min_size=1).fit(x).predict(K - 1),
    ),
    segment("min_size", 15_000, 1.7, min_size=30),
    segment("entropy", 15_000, 1.7, variable_weights="entropy"),
    segment("median", 2000, 2, cost="median"),
    segment("absolute", 2000, 2, cost="absolute"),
    segment("circular", 1000, 2, circular=True),
    segment("circular median", 365, 2, circular=True, cost="median"),
    Task("segment tables", 400, lambda x: jl.segment(x, K).tables(), power=2, variables=4),
    Task(
        "breaks",
        100_000,
        then(one(jl.breaks, K), lambda r: r.cut(K)),
        lambda x: ckmeans.ckmeans(x, K),
        first_column,
        variables=1,
    ),
    Task(
        "breaks median, tables",
        100_000,
        then(one(jl.breaks, K, cost="median"), lambda r: r.tables()),
        None,
        first_column,
        variables=1,
    ),
]


def predict(rule, peer):
    """Both sides fit their models within the time."""
    return Task(
        f"predict {rule}",
        200_000,
        lambda x: jl.Partition.from_labels(x[::5], np.arange(len(x[::5])) % K).predict(x, rule),
        lambda x: peer().fit(x[::5], np.arange(len(x[::5])) % K).predict(x),
    )


def with_spread(x):
    return x, np.linalg.norm(x[:200] - x[-200:][::-1], axis=1).mean()


def kmeans(algorithm, peer=None, **options):
    run = one(jl.kmeans, K, algorithm=algorithm, n_init=1, max_iter=30, **options)
    return Task(f"kmeans {algorithm} {options or ''}".strip(), 50_000, run, peer)


CENTERED = [
    Task(
        "kmeans default",
        50_000,
        one(jl.kmeans, K),
        lambda x: cluster.KMeans(K, tol=0, random_state=0).fit(x),
    ),
    kmeans("lloyd", lambda x: cluster.KMeans(K, max_iter=30, tol=0, random_state=0).fit(x)),
    *map(kmeans, ("sequential", "macqueen", "hartigan")),
    kmeans("lloyd", p=1),
    Task(
        "kmeans_path",
        20_000,
        one(jl.kmeans_path, 5),
        lambda x: [cluster.KMeans(k, tol=0, random_state=0).fit(x) for k in range(1, 6)],
    ),
    Task(
        "adaptive_kmeans",
        20_000,
        lambda given: jl.adaptive_kmeans(
            given[0], K, min_separation=given[1] / 4, max_radius=given[1], max_iter=20
        ),
        None,
        with_spread,
    ),
    Task("leader", 50_000, lambda given: jl.leader(given[0], given[1] / 2), None, with_spread),
    Task(
        "fuzzy_cmeans",
        20_000,
        one(jl.fuzzy_cmeans, K, n_init=1, max_iter=20, tol=0),
        lambda x: skfuzzy.cmeans(x.T, K, 2, 0, 20, seed=0),
        is_peer_slow=True,
    ),
    predict("nearest", lambda: Lazy("sklearn.neighbors").NearestCentroid()),
    predict("linear", lambda: discriminant.LinearDiscriminantAnalysis("lsqr")),
    predict("quadratic", lambda: discriminant.QuadraticDiscriminantAnalysis()),
]


def fuzzy(measure, peer_metric):
    """The peer's route to the same classes is single linkage on the nearest distance it has."""
    return Task(
        f"fuzzy_equivalence {measure}",
        4000,
        then(one(jl.fuzzy_equivalence, measure), lambda tree: tree.cut(K)),
        lambda x: fastcluster.linkage_vector(x, "single", peer_metric),
        positive,
        2,
    )


def with_labels(x):
    return x, np.arange(len(x)) % K


TREES = [
    fuzzy("max_min", "braycurtis"),
    fuzzy("euclidean", "euclidean"),
    fuzzy("cityblock", "cityblock"),
    fuzzy("correlation", "correlation"),
    Task(
        "fuzzy_equivalence tables",
        400,
        lambda x: jl.fuzzy_equivalence(x).tables(),
        None,
        positive,
        2,
    ),
    Task(
        "hierarchical",
        4000,
        one(jl.hierarchical),
        lambda x: fastcluster.linkage_vector(x, "ward"),
        power=2,
    ),
    Task(
        "spanning_tree",
        4000,
        one(jl.spanning_tree),
        lambda x: fastcluster.linkage_vector(x),
        power=2,
    ),
    Task(
        "evaluate",
        3000,
        lambda given: jl.evaluate(*given, threads=1),
        lambda given: metrics.silhouette_score(*given),
        with_labels,
        2,
    ),
    Task("compare", 600, one(jl.compare, K), power=2),
    Task("choose_k", 300, lambda x: jl.choose_k(jl.hierarchical(x)), power=2),
]


def as_file(x, names=False):
    path, frame = Path(FOLDER.name, f"{next(NUMBERS) % 2}.csv"), frame_of(x).round(6)
    frame.index = [f"site {i}" for i in range(len(x))]
    frame.to_csv(path, index=names)
    return path


def command(line, rows, power=1, prepare=same):
    name, *flags = line.split()

    def run(path):
        output = ["-o", f"{FOLDER.name}/out.csv"]
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as notes:
            if run_command([name, str(path), "--id", "none", "--threads", "1", *flags, *output]):
                raise jl.InputError(notes.getvalue())

    return Task(f"julei {line}", rows, run, None, then(prepare, as_file), power)


def sas(step, rows, power=1, prepare=frame_of):
    def run(table):
        return run_sas(f"proc {step};", {"a": table}, threads=1)

    return Task(f"sas {step.split(';')[0]}", rows, run, None, prepare, power)


def as_lines(x):
    return x.shape[1], frame_of(x).round(6).to_csv(sep=" ", header=False, index=False)


def as_tree(x):
    return run_sas("proc cluster method=ward noprint outtree=t;", {"a": frame_of(x)}).datasets["t"]


WAYS_IN = [
    Task("read", 50_000, jl.read, pd.read_csv, as_file),
    Task(
        "read with names",
        50_000,
        jl.read,
        lambda path: pd.read_csv(path, index_col=0),
        lambda x: as_file(x, names=True),
    ),
    command("kmeans -k 8 --algorithm lloyd --max-iter 5", 10_000),
    command("segment -k 5", 5000, 1.7),
    command("breaks -k 5", 20_000, prepare=lambda x: x[:, :1]),
    command("fuzzy-equivalence -k 5", 2000, 2, positive),
    command("distances", 300, 2),
    Task(
        "sas data step",
        10_000,
        lambda given: run_sas(f"data a; input x1-x{given[0]}; cards;\n{given[1]};"),
        lambda given: pd.read_csv(io.StringIO(given[1]), sep=" ", header=None),
        as_lines,
    ),
    Task(
        "sas set", 50_000, lambda table: run_sas("data b; set a a;", {"a": table}), None, frame_of
    ),
    sas("standard mean=0 std=1 out=b", 50_000),
    sas("sort; by x0", 50_000),
    sas("print", 3000),
    sas("fastclus maxc=8 maxiter=10 out=b", 20_000),
    sas("cluster method=ward pseudo ccc", 3000, 2),
    sas("cluster method=average noprint", 3000, 2),
    sas("tree nclusters=8 out=b", 3000, prepare=as_tree),
    Task(
        "sas varclus",
        200,
        lambda table: run_sas("proc varclus maxc=8;", {"a": table}),
        None,
        lambda x: frame_of(x.T),
        3,
        variables=500,
    ),
]

TASKS = [*MEASURES, *ORDERED, *CENTERED, *TREES, *WAYS_IN]
