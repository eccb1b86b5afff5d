"""`steps`: check that a result can be worked by hand, and hand it to its method's file."""

from dataclasses import dataclass
from string.templatelib import Template

import pandas as pd

from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.wording import Phrase
lazy from julei.dynamic.leader import LeaderPartition
lazy from julei.dynamic.result import CenteredPartition
lazy from julei.fuzzy.equivalence import FuzzyTree
lazy from julei.hierarchy.spanning import SpanningTree
lazy from julei.hierarchy.tree.tree import Tree
lazy from julei.ordered.breaks import Breaks
lazy from julei.ordered.segmentation import Segmentation
lazy from julei.partition.partition import Partition
lazy from julei.working.fisher import fisher_steps
lazy from julei.working.fuzzy import fuzzy_steps
lazy from julei.working.kmeans import kmeans_steps
lazy from julei.working.layout import Tables, cluster_names
lazy from julei.working.leader import leader_steps
lazy from julei.working.merging import merging_steps

MOST_OBJECTS = 50  # A tree of 50 objects already has 49 matrices, with 22,000 entries.

NO_RECURRENCE = Phrase(
    "The density, twostage and eml methods do not update a matrix of distances, so they have no "
    "steps to show. Use another `method=`."
)
CIRCLE = Phrase(
    "A circle is solved from many starting rows, so no one table leads to its cuts. For Fisher's "
    "tables, leave `circular=` out."
)


@dataclass(frozen=True, eq=False, repr=False)
class Steps(Result):
    """The working of a result. A table's `attrs` hold its sentences and its marked cells."""

    result: Result
    working: dict[str, pd.DataFrame]

    def summary(self) -> list[Phrase]:
        title, *lines = self.result.summary()
        return [Phrase(t"Step by step. {title}"), *lines]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {key: table.copy() for key, table in self.working.items()}


def steps(result: Result, k: int | None = None) -> Steps:
    """The working of a result, as homework asks for it (计算过程). For up to 50 objects.

    Parameters
    ----------
    result
        That of `hierarchical`, `kmeans`, `leader`, `fuzzy_equivalence`, `segment` or `breaks`.
    k
        For `segment` and `breaks`: the number of clusters to trace back. By default, every one.

    Returns
    -------
    Steps

    Examples
    --------
    >>> from julei import hierarchical
    >>> tables = steps(hierarchical([1, 2, 6, 8, 11], "single")).tables()
    >>> list(tables), tables["D(1)"].loc["G3", "G6"].item()
    (['D(0)', 'D(1)', 'D(2)', 'D(3)'], 4.0)
    """
    if k is not None and not isinstance(result, Segmentation):
        raise InputError("Only the steps of segment and breaks depend on k. Leave `k=` out.")
    return Steps(result, _working(result, k))


def steps_to_cut(result: Segmentation, cut: Partition) -> Steps:
    """The working of one cut, under its names."""
    return Steps(result, _working(result, cut.k, cluster_names(cut)))


def _working(result: Result, k: int | None, clusters: list[str] | None = None) -> Tables:
    match result:
        case FuzzyTree():
            check_size(len(result.space), result.space.objects.of)
            return fuzzy_steps(result)
        case Tree() if result.rule is not None:
            check_size(len(result.space), result.space.objects.of)
            return merging_steps(result)
        case Segmentation(circular=True):
            raise InputError(CIRCLE)
        case Segmentation():
            objects = t"distinct values" if isinstance(result, Breaks) else t"rows"
            check_size(len(result.problem.values), objects)
            return fisher_steps(result, k, clusters)
        case CenteredPartition() if result.origin is not None:
            check_size(len(result.space), t"rows")
            return kmeans_steps(result)
        case LeaderPartition():
            check_size(len(result.space), result.space.objects.of)
            return leader_steps(result)
        case Tree() if type(result) is not SpanningTree and not result.is_given:
            raise InputError(NO_RECURRENCE)
    raise InputError(
        "This result has no steps to show. They are shown for hierarchical, kmeans (in memory), "
        "leader, fuzzy_equivalence, segment and breaks. Pass the whole result, not a cut of it."
    )


def check_size(count: int, objects: Template | str) -> None:
    if count > MOST_OBJECTS:
        raise InputError(
            t"Steps are shown for at most {MOST_OBJECTS} {Phrase(objects)}, and there are "
            t"{count:,}. Take a part of the table, or do without the steps."
        )
