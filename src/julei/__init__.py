"""Julei (聚类): cluster analysis as multivariate statistics teaches it."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from julei.assess.choose import choose_k
from julei.assess.compare import compare
from julei.assess.evaluate import evaluate
from julei.data.files.read import read
from julei.dynamic.adaptive import adaptive_kmeans
from julei.dynamic.kmeans import kmeans
from julei.dynamic.leader import leader
from julei.dynamic.path import KMeansPath, kmeans_path
from julei.dynamic.starts.density import DensitySeeds
from julei.fuzzy.cmeans import fuzzy_cmeans
from julei.fuzzy.equivalence import FuzzyTree, fuzzy_equivalence
from julei.hierarchy.hierarchical import hierarchical
from julei.hierarchy.linkage import LanceWilliams
from julei.hierarchy.spanning import spanning_tree
from julei.hierarchy.tree.tree import Tree
from julei.measure.distances import Distances, distances
from julei.measure.similarities import Similarities, similarities
from julei.measure.standardize import standardize
from julei.ordered.breaks import breaks
from julei.ordered.segment import segment
from julei.ordered.segmentation import Segmentation
from julei.partition.partition import Partition
from julei.present.formats.models import load
from julei.present.save import save
from julei.text.errors import InputError
from julei.text.wording import language, set_language
from julei.variables.varclus import varclus

__version__ = "0.1.0"

__all__ = [
    "DensitySeeds",
    "Distances",
    "FuzzyTree",
    "InputError",
    "KMeansPath",
    "LanceWilliams",
    "Partition",
    "Segmentation",
    "Similarities",
    "Tree",
    "adaptive_kmeans",
    "breaks",
    "choose_k",
    "compare",
    "distances",
    "evaluate",
    "fuzzy_cmeans",
    "fuzzy_equivalence",
    "hierarchical",
    "kmeans",
    "kmeans_path",
    "language",
    "leader",
    "load",
    "plot",
    "read",
    "save",
    "segment",
    "set_language",
    "similarities",
    "spanning_tree",
    "standardize",
    "varclus",
]

if TYPE_CHECKING:
    from julei import estimators as estimators
    from julei.present import plot
else:

    def __getattr__(name: str) -> ModuleType:
        if name == "plot":  # Importing matplotlib takes longer than most analyses.
            return import_module("julei.present.plot")
        if name == "estimators":
            return import_module("julei.estimators")
        raise AttributeError(f"module 'julei' has no attribute {name!r}")
