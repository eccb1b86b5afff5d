"""What `shapes` runs on results: figures, every output format, saved models and the estimators."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np

import julei as jl
from benchmarks.jobs import Lazy
from benchmarks.tasks import FOLDER, K, Task, cluster, frame_of, one, preprocessing, then

estimators, hierarchy = Lazy("julei.estimators"), Lazy("scipy.cluster.hierarchy")
figures, joblib, skfuzzy = Lazy("matplotlib.figure"), Lazy("joblib"), Lazy("skfuzzy")


def tree_of(x):
    return jl.hierarchical(frame_of(x))


def partition_of(x):
    return jl.Partition.from_labels(frame_of(x), np.arange(len(x)) % K)


def afresh(task):
    """On a copy of the result, without what the last run left cached in it."""
    return replace(task, run=then(replace, task.run))


def saving(name, rows, prepare, peer=None, power=1, **options):
    path = Path(FOLDER.name, f"out.{name.split()[0]}")
    title = " ".join(["save", name, *options.values()])
    return afresh(
        Task(title, rows, lambda it: jl.save(it, path, k=K, **options), peer, prepare, power)
    )


def scipys_dendrogram(tree):
    """With as many leaves and pixels as Julei's, but no cut or title."""
    figure = figures.Figure((10.6, 4.5), layout="constrained")
    hierarchy.dendrogram(tree.linkage, 60, "lastp", ax=figure.add_subplot())
    figure.savefig(io.BytesIO(), dpi=300)


def labelled(partition):
    return partition.space.coordinates.table.source.assign(cluster=partition.labels + 1)


def saved_model(x):
    path = Path(FOLDER.name, f"{len(x)}.json")
    jl.save(partition_of(x[::5]), path)
    return path, frame_of(x)


FILES = [
    saving("png", 3000, tree_of, scipys_dendrogram, figure="dendrogram"),
    *(saving(format, 3000, tree_of, figure="dendrogram") for format in ("svg", "pdf")),
    *(
        saving(format, 20_000, partition_of, figure=figure)
        for figure in ("scatter", "heatmap", "profile")
        for format in ("png", "svg", "pdf")[: 1 if figure == "profile" else 3]
    ),
    saving("png", 20_000, partition_of, figure="scatter-3d"),
    saving("png", 3000, partition_of, power=2, figure="silhouette"),
    saving("png", 3000, tree_of, figure="criteria"),
    *(
        saving(format, 5000, lambda x: jl.segment(x, K), figure="segments")
        for format in ("png", "svg")
    ),
    saving("html of a tree", 3000, tree_of),
    saving("html of a partition", 20_000, partition_of),
    saving("html of a sequence", 5000, lambda x: jl.segment(x, K)),
    saving(
        "xlsx",
        3000,
        partition_of,
        lambda it: labelled(it).to_excel(io.BytesIO(), engine="xlsxwriter"),
    ),
    saving("csv", 10_000, partition_of, lambda it: labelled(it).to_csv(io.BytesIO())),
    saving("nwk", 5000, tree_of),
    saving("json", 50_000, partition_of),
    Task("load, predict", 100_000, lambda it: jl.load(it[0]).predict(it[1]), None, saved_model),
]

TABLES = [
    afresh(Task("tree history", 5000, lambda tree: tree.history, None, tree_of)),
    afresh(
        Task(
            "tree cut",
            5000,
            lambda tree: tree.cut(K).labels,
            lambda tree: hierarchy.fcluster(tree.linkage, K, "maxclust"),
            tree_of,
        )
    ),
    afresh(Task("tree cophenetic", 3000, lambda it: it.cophenetic_correlation, None, tree_of, 2)),
    afresh(Task("tree printed", 5000, repr, None, tree_of)),
    afresh(Task("partition printed", 100_000, repr, None, partition_of)),
    afresh(Task("partition tables", 100_000, lambda it: it.tables(), None, partition_of)),
    afresh(Task("choose_k of a tree", 5000, jl.choose_k, None, tree_of)),
    afresh(Task("choose_k of a path", 10_000, jl.choose_k, None, one(jl.kmeans_path, 4))),
    afresh(Task("choose_k of a sequence", 5000, jl.choose_k, None, one(jl.segment, K))),
]


def fitted_pair(x):
    models = estimators.KMeans(K, threads=1), cluster.KMeans(K, random_state=0)
    return [model.fit(x[:: max(1, len(x) // 300)]) for model in models], x


def of_fitted(method):
    ours, theirs = (lambda it, side=side: getattr(it[0][side], method)(it[1]) for side in range(2))
    return Task(f"estimator KMeans.{method}", 100_000, ours, theirs, fitted_pair)


ESTIMATORS = [
    Task(
        "estimator Hierarchical",
        3000,
        lambda x: estimators.Hierarchical(K, threads=1).fit(x),
        lambda x: cluster.AgglomerativeClustering(K).fit(x),
        power=2,
        is_peer_slow=True,
    ),
    Task(
        "estimator KMeans",
        50_000,
        lambda x: estimators.KMeans(K, algorithm="lloyd", n_init=1, max_iter=30, threads=1).fit(x),
        lambda x: cluster.KMeans(K, max_iter=30, tol=0, random_state=0).fit(x),
    ),
    *map(of_fitted, ("predict", "transform", "score")),
    Task(
        "estimator FuzzyCMeans",
        20_000,
        lambda x: estimators.FuzzyCMeans(K, n_init=1, max_iter=20, tol=0, threads=1).fit(x),
        lambda x: skfuzzy.cmeans(x.T, K, 2, 0, 20, seed=0),
        is_peer_slow=True,
    ),
    Task(
        "estimator Breaks",
        20_000,
        lambda x: estimators.Breaks(4, threads=1).fit_transform(x),
        lambda x: preprocessing.KBinsDiscretizer(
            4, encode="ordinal", strategy="kmeans"
        ).fit_transform(x),
        variables=3,
    ),
]

TASKS = [*FILES, *TABLES, *ESTIMATORS]
