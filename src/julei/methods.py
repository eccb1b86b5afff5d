"""The table of methods: what the command, the estimators and the figures know about each one.

This module imports no method, so that `julei --help` can list them all at once. A method's
function is imported when it is first asked for.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
lazy import inspect
lazy from pkgutil import resolve_name

from julei.text.wording import Phrase


class Method(NamedTuple):
    name: str  # The name of its subcommand
    source: str  # Where its function is, as "module:function"
    description: Phrase  # One line
    example: str  # The arguments of a typical command, on a table in examples/
    result: str = ""  # The name of the class that the function returns
    figure: str | None = None  # The default figure. None means the first that suits the result.
    cut: tuple[str, ...] = ()  # The keywords of the result's `cut`, if it has one
    # A method that fits a single k names another, whose cuts are compared when no k is given.
    cuts_from: str | None = None
    shows_cuts: bool = False  # Those cuts are this method's own fits, so the report shows them.
    is_family: bool = False  # `choose-k --family` offers it.
    takes_matrix: bool = False  # It accepts distances or similarities in place of a table.
    is_sequence: bool = False  # The order of the rows matters.
    has_steps: bool = False  # `steps` shows its working.
    has_clusters: bool = True  # It ends in a partition, which can be ordered and named.
    runs_on_dask: bool = False
    dask_needs: tuple[str, object] | None = None  # A keyword that Dask requires, and a usual value
    rare: tuple[str, ...] = ()  # Its own keywords that few people need. Help lists them last.

    @property
    def function(self) -> Callable[..., Any]:
        return resolve_name(self.source)

    @property
    def keywords(self) -> Mapping[str, inspect.Parameter]:
        """The function's parameters after the data."""
        return dict(list(inspect.signature(self.function).parameters.items())[1:])

    @property
    def for_each_k(self) -> Method:
        """The method whose result can be cut at each k: this one, unless it names another."""
        return METHODS[self.cuts_from] if self.cuts_from else self


_TABLE = (
    Method(
        "hierarchical",
        "julei:hierarchical",
        Phrase("Build a tree by merging the closest clusters, step by step."),
        "us_arrests.csv --scale zscore -k 4 -o tree.png",
        result="Tree",
        has_steps=True,
        figure="dendrogram",
        cut=("k", "height", "min_size"),
        is_family=True,
        takes_matrix=True,
        runs_on_dask=True,
        dask_needs=("precluster", 1000),
        rare=("beta", "neighbors", "radius", "dim", "mode", "penalty", "trim", "rmsstd"),
    ),
    Method(
        "kmeans",
        "julei:kmeans",
        Phrase("Split the rows into k clusters around centres."),
        "us_arrests.csv --scale zscore -k 4 -o groups.csv",
        result="CenteredPartition",
        has_steps=True,
        figure="scatter",
        cuts_from="kmeans-path",
        shows_cuts=True,
        is_family=True,
        runs_on_dask=True,
    ),
    Method(
        "kmeans-path",
        "julei:kmeans_path",
        Phrase("Run k-means for each k, to find the elbow of the loss."),
        "us_arrests.csv --scale zscore --max-k 8 -o elbow.png",
        result="KMeansPath",
        figure="criteria",
        cut=("k",),
    ),
    Method(
        "adaptive-kmeans",
        "julei:adaptive_kmeans",
        Phrase("Run k-means that merges close clusters and starts new ones."),
        "us_arrests.csv --scale zscore -k 4",
        result="AdaptivePartition",
        figure="scatter",
    ),
    Method(
        "leader",
        "julei:leader",
        Phrase("Cluster in one pass, joining rows within a radius."),
        "us_arrests.csv --scale zscore --radius 2.5",
        result="LeaderPartition",
        has_steps=True,
        figure="scatter",
        takes_matrix=True,
    ),
    Method(
        "segment",
        "julei:segment",
        Phrase("Cut a sequence into the best segments (Fisher's method)."),
        "nile.csv -k 2 -o segments.png",
        result="Segmentation",
        has_steps=True,
        figure="segments",
        cut=("k",),
        is_family=True,
        is_sequence=True,
    ),
    Method(
        "breaks",
        "julei:breaks",
        Phrase("Split one variable into the best classes (Fisher-Jenks)."),
        "us_arrests.csv --columns Murder -k 3",
        result="Breaks",
        has_steps=True,
        figure="segments",
        cut=("k",),
        is_family=True,
    ),
    Method(
        "fuzzy-equivalence",
        "julei:fuzzy_equivalence",
        Phrase("Cluster by the λ-cuts of a fuzzy equivalence relation."),
        "us_arrests.csv --scale range -k 4",
        result="FuzzyTree",
        has_steps=True,
        figure="dendrogram",
        cut=("k", "level"),
        is_family=True,
        takes_matrix=True,
    ),
    Method(
        "fuzzy-cmeans",
        "julei:fuzzy_cmeans",
        Phrase("Give each row a degree of membership in each of k clusters."),
        "us_arrests.csv --scale zscore -k 3 -o memberships.csv",
        result="FuzzyPartition",
        figure="scatter",
        cuts_from="kmeans-path",
        runs_on_dask=True,
    ),
    Method(
        "spanning-tree",
        "julei:spanning_tree",
        Phrase("Cluster by cutting edges of the minimum spanning tree."),
        "us_cities.csv --input distances -k 3",
        result="SpanningTree",
        figure="scatter",
        cut=("k", "height", "min_size", "inconsistency"),
        takes_matrix=True,
    ),
    Method(
        "varclus",
        "julei:varclus",
        Phrase("Split the variables into clusters, like SAS's PROC VARCLUS."),
        "us_arrests.csv --max-k 2",
        result="VariableClusters",
        takes_matrix=True,
        rare=("max_search",),
    ),
    Method(
        "components",
        "julei:components",
        Phrase("Sum up the variables in principal components, and rank the rows."),
        "us_arrests.csv -n 2 --rotation varimax -o scores.csv",
        result="Components",
        figure="scree",
    ),
    Method(
        "compare",
        "julei:compare",
        Phrase("Compare the trees and clusters of several linkages."),
        "us_arrests.csv --scale zscore -k 4 --methods ward,average",
        result="Comparison",
        has_clusters=False,
        figure="dendrogram",
        cuts_from="hierarchical",
        takes_matrix=True,
    ),
    Method(
        "evaluate",
        "julei:evaluate",
        Phrase("Score given classes by R², pseudo F and the silhouette."),
        "groups.csv --labels cluster --scale zscore",
        result="Evaluation",
        figure="silhouette",
    ),
    Method(
        "describe",
        "julei.assess.describe:describe_classes",
        Phrase("Describe given classes by mean ± SD, ANOVA and χ²."),
        "groups.csv --labels cluster -o description.xlsx",
        result="Description",
        has_clusters=False,
    ),
    Method(
        "distances",
        "julei:distances",
        Phrase("Compute the distances between rows, or between variables."),
        "us_arrests.csv --metric cityblock -o distances.csv",
        result="Distances",
        has_clusters=False,
        figure="heatmap",
    ),
    Method(
        "similarities",
        "julei:similarities",
        Phrase("Compute the similarities of rows, or of variables."),
        "us_arrests.csv --of variables --measure correlation",
        result="Similarities",
        has_clusters=False,
        figure="heatmap",
    ),
)
METHODS = {method.name: method for method in _TABLE}


def default_figure(result: object) -> str | None:
    """The default figure of the method that returns this class of result, if it names one."""
    name = type(result).__name__
    return next((method.figure for method in METHODS.values() if method.result == name), None)
