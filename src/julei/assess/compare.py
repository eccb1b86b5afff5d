"""`compare`: the linkages side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from julei.assess.evaluate import evaluation_of
from julei.compute.arrays import Floats, Ints
from julei.hierarchy.hierarchical import check_enough, tree_in
from julei.hierarchy.linkage import linkage_for
from julei.hierarchy.tree.shape import totals
from julei.hierarchy.tree.tree import Tree
from julei.measure.given import space_of
from julei.measure.keywords import Shared, SpaceKeywords, documented
from julei.text.errors import InputError, check_choice, check_count
from julei.text.result import Result
from julei.text.tables import headed_by_user
from julei.text.wording import Phrase

_USUAL = (
    "single",
    "complete",
    "average",
    "mcquitty",
    "flexible",
    "flexible_average",
    "median",
    "centroid",
    "ward",
)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    k: int
    trees: dict[str, Tree]
    table: pd.DataFrame  # A row per method
    agreement: pd.DataFrame  # The adjusted Rand index of every two methods' cuts

    def summary(self) -> list[Phrase]:
        space = next(iter(self.trees.values())).space
        return [
            Phrase(t"Linkages compared at k = {self.k:,}"),
            *space.notes(),
            Phrase(
                "Dilation is the mean height at which objects join, divided by that of average "
                "linkage. Below 1 a method contracts space, and above 1 it dilates it."
            ),
            Phrase(
                "Agreement is the adjusted Rand index: 1 for equal clusters, about 0 by chance."
            ),
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"methods": self.table.copy(), "agreement": headed_by_user(self.agreement.copy())}


def adjusted_rand(first: Ints, second: Ints, weights: Floats) -> float:
    """Hubert and Arabie's index: 1 for the same partition, and about 0 for unrelated ones."""

    def pairs_within(labels: Ints) -> float:
        sizes = np.bincount(pd.factorize(labels)[0], weights)
        return float(sizes @ (sizes - 1) / 2)

    a, b = pairs_within(first), pairs_within(second)
    both = pairs_within(first * (second.max() + 1) + second)
    expected = a * b / pairs_within(0 * first)
    return 1.0 if both == a == b else (both - expected) / ((a + b) / 2 - expected)


@documented
def compare(
    data: Any,
    k: int,
    *,
    methods: Sequence[str] | None = None,
    **keywords: Unpack[SpaceKeywords],
) -> Comparison:
    """Cluster by several linkages, and set their properties and their cuts side by side.

    Parameters
    ----------
    data
        Rows by variables, or `Distances`, or `Similarities`.
    k
        The number of clusters at which the cuts are compared.
    methods
        The linkages. By default, all of the nine that the metric allows.
    metric
        By default euclidean for rows and correlation_sine for variables.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> compare([1, 2, 6, 8, 11], 2, methods=["single", "ward"]).table["agreement"].tolist()
    [1.0, 1.0]
    """
    shared = Shared(**keywords)
    job = shared.job
    with job.running():
        space = space_of(data, shared)
        check_enough(space)
        check_count("k", k, len(space), space.objects.of)
        if methods is None:
            methods = [
                name
                for name in _USUAL
                if space.euclidean or not linkage_for(name, None, None).is_geometric
            ]
        if isinstance(methods, str) or not len(methods):
            raise InputError("`methods=` must be a list of one or more linkages.")
        for name in methods:
            check_choice("methods", name, (*_USUAL, "weighted"))
        # The flexible methods need a matrix, so a table too large for that is refused at once.
        in_turn = sorted(methods, key=lambda name: not name.startswith("flexible"))
        built = {name: tree_in(space, linkage_for(name, None, None), job) for name in in_turn}
        trees = {name: built[name] for name in methods}
        average = trees.get("average") or tree_in(space, linkage_for("average", None, None), job)
        cuts = {name: evaluation_of(tree.cut(k)) for name, tree in trees.items()}
        names = pd.Index(trees, name="method")
        labels = [each.partition.assigned for each in cuts.values()]
        agreement = np.array(
            [[adjusted_rand(a, b, space.objects.weights) for a in labels] for b in labels]
        )
        columns_shown = {
            "monotone": [tree.monotone for tree in trees.values()],
            "cophenetic_correlation": [tree.cophenetic_correlation for tree in trees.values()],
            "dilation": [_dilation(name, tree, average) for name, tree in trees.items()],
            "r2": [each.r2 for each in cuts.values()],
            "silhouette": [each.silhouette for each in cuts.values()],
            "agreement": (agreement.sum(axis=1) - 1) / (len(names) - 1 or np.nan),
        }
    table = pd.DataFrame(columns_shown, names)
    return Comparison(k, trees, table, pd.DataFrame(agreement, names, names.rename(None)))


def _dilation(method: str, tree: Tree, average: Tree) -> float:
    """For squared distances, ward, centroid and median give roots, so roots are compared."""
    has_roots = tree.space.euclidean == 2 and linkage_for(method, None, None).is_geometric
    usual = _mean_height(average, 0.5 if has_roots else 1.0)
    return _mean_height(tree) / usual if usual else np.nan


def _mean_height(tree: Tree, power: float = 1.0) -> float:
    """The mean, over all pairs of objects, of the height at which they join."""
    pairs = totals(tree.children, tree.space.objects.weights)[tree.children].prod(axis=1)
    return float(np.average(tree.heights**power, weights=pairs))
