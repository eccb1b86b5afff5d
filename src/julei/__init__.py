"""Julei (聚类): cluster analysis as multivariate statistics teaches it."""

# Each name is imported when it is first used, so `import julei` loads neither NumPy nor pandas.
lazy from importlib import import_module
lazy from types import ModuleType

lazy from julei.assess.choose import choose_k
lazy from julei.assess.compare import compare
lazy from julei.assess.describe import describe
lazy from julei.assess.evaluate import evaluate
lazy from julei.assess.transitions import transitions
lazy from julei.data.files.read import read
lazy from julei.dynamic.adaptive import adaptive_kmeans
lazy from julei.dynamic.kmeans import kmeans
lazy from julei.dynamic.leader import leader
lazy from julei.dynamic.path import KMeansPath, kmeans_path
lazy from julei.dynamic.starts.density import DensitySeeds
lazy from julei.fuzzy.cmeans import fuzzy_cmeans
lazy from julei.fuzzy.equivalence import FuzzyTree, fuzzy_equivalence
lazy from julei.hierarchy.hierarchical import hierarchical
lazy from julei.hierarchy.linkage import LanceWilliams
lazy from julei.hierarchy.spanning import spanning_tree
lazy from julei.hierarchy.tree.tree import Tree
lazy from julei.measure.distances import Distances, distances
lazy from julei.measure.principal.components import Components, components
lazy from julei.measure.similarities import Similarities, similarities
lazy from julei.measure.standardize import standardize
lazy from julei.ordered.breaks import breaks
lazy from julei.ordered.segment import segment
lazy from julei.ordered.segmentation import Segmentation
lazy from julei.partition.partition import Partition
lazy from julei.present import plot
lazy from julei.present.formats.models import load
lazy from julei.present.save import save
lazy from julei.text.errors import InputError
lazy from julei.text.wording import language, set_language
lazy from julei.variables.varclus import varclus
lazy from julei.working.steps import steps

__version__ = "0.1.0"

__all__ = [
    "Components",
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
    "components",
    "describe",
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
    "steps",
    "transitions",
    "varclus",
]

TYPE_CHECKING = False  # Type checkers take it as true. Importing it from `typing` costs time.
if TYPE_CHECKING:
    from julei import estimators as estimators
else:

    def __getattr__(name: str) -> ModuleType:
        if name == "estimators":  # It needs scikit-learn, so `dir` and `import *` leave it out.
            return import_module("julei.estimators")
        raise AttributeError(f"module 'julei' has no attribute {name!r}")
