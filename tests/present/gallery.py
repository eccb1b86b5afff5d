"""A result of every kind, for the tests that hold of them all."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import julei as jl

EXAMPLES = Path(__file__).parents[2] / "examples"
ARRESTS = jl.read(EXAMPLES / "us_arrests.csv").iloc[:24]
MIXED = ARRESTS.assign(coast=np.where(ARRESTS["UrbanPop"] > 65, "yes", "no"))
NILE = jl.read(EXAMPLES / "nile.csv").iloc[10:50]
HOSTILE = [
    "</script><script>alert(1)</script>", "=1+1", "$x^$", "<b>b</b> &amp;", "<r>x</r>", "_北京",
]  # fmt: skip

_RECIPES = {
    "tree": lambda: jl.hierarchical(ARRESTS, scale="zscore"),
    "tied": lambda: jl.hierarchical([1, 2, 3, 4, 9, 10], "flexible"),
    "of-variables": lambda: jl.hierarchical(ARRESTS, of="variables"),
    "of-distances": lambda: jl.hierarchical(jl.Distances.from_file(EXAMPLES / "us_cities.csv")),
    "mixed": lambda: jl.hierarchical(MIXED, metric="gower"),
    "ordered": lambda: jl.hierarchical(NILE, ordered=True),
    "density": lambda: jl.hierarchical(ARRESTS, "twostage", neighbors=4),
    "eml": lambda: jl.hierarchical(ARRESTS, "eml"),
    "spanning": lambda: jl.spanning_tree(ARRESTS, scale="range"),
    "fuzzy": lambda: jl.fuzzy_equivalence(ARRESTS),
    "cmeans": lambda: jl.fuzzy_cmeans(ARRESTS, 3),
    "kmeans": lambda: jl.kmeans(ARRESTS, 3, scale="zscore"),
    "path": lambda: jl.kmeans_path(ARRESTS, 5),
    "adaptive": lambda: jl.adaptive_kmeans(ARRESTS, 3, min_separation=20, max_radius=90),
    "leader": lambda: jl.leader(ARRESTS, 80),
    "segments": lambda: jl.segment(NILE, 5),
    "breaks": lambda: jl.breaks(ARRESTS["Murder"], 4),
    "varclus": lambda: jl.varclus(ARRESTS, max_k=2),
    "classes": lambda: jl.Partition.from_labels(MIXED, "coast"),
    "evaluation": lambda: jl.evaluate(MIXED, "coast"),
    "comparison": lambda: jl.compare(ARRESTS, 3, methods=["single", "ward"]),
    "advice": lambda: jl.choose_k(result("tree")),
    "distances": lambda: jl.distances(pd.concat([ARRESTS] * 3)),
    "similarities": lambda: jl.similarities(ARRESTS, of="variables"),
}
KINDS = list(_RECIPES)


@cache
def result(kind):
    return _RECIPES[kind]()


def hostile_table():
    """Names of rows and of variables that something might run or parse."""
    values = np.random.default_rng(0).normal(size=(6, 3)) + np.repeat([[0], [9]], 3, axis=0)
    return pd.DataFrame(values, pd.Index(HOSTILE, name="@id"), HOSTILE[:3])
