"""A result together with the partition chosen from it: what gets printed, drawn and saved."""

import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from string.templatelib import Template
from typing import Any

import pandas as pd

from julei.compute.arrays import Ints
from julei.measure.principal.axes import Axes
from julei.partition.cuttable import Cuttable
from julei.partition.partition import Partition
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.wording import Phrase
lazy from julei.assess.advice import Advice
lazy from julei.assess.choose import choose_k
lazy from julei.assess.evaluate import Evaluation
lazy from julei.fuzzy.equivalence import FuzzyTree
lazy from julei.hierarchy.tree.tree import Tree
lazy from julei.measure.distances import Distances
lazy from julei.measure.similarities import Similarities
lazy from julei.ordered.runs import Runs
lazy from julei.ordered.segmentation import Segmentation
lazy from julei.partition.levels import order_by_level
lazy from julei.present.formats.models import SavedPartition
lazy from julei.working.steps import steps, steps_to_cut


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Result):
    result: Result
    partition: Partition | None
    rows: pd.DataFrame | None = None  # The input, if it had columns that the analysis never saw
    height: float | None = None  # The height of the cut, if one was given
    advice: Advice | None = None
    follows_advice: bool = False  # No k was given, so the advised one was used.
    path: Cuttable | None = None  # The same method fitted for each k, if `result` has one k
    reading: tuple[str, ...] = ()  # How the input was read
    command: str | None = None  # The command line that repeats the analysis
    asked: dict[str, Any] = field(default_factory=dict)  # The keywords of the cut, if any
    keeps_order: bool = False  # The user's first centres number the clusters.
    order: Ints | None = None  # The order given to `reordered`, if it was called
    numbering: Phrase | None = None  # Why the clusters were renumbered
    sorting: tuple[Hashable | None, bool] | None = None  # The arguments of `sorted_by`, if called
    shows_steps: bool = False  # The working follows the other tables.

    def summary(self) -> list[Phrase]:
        lines = list(self.result.summary())
        if self.advice and self.follows_advice:
            lines += [self.advice_note(), self.advice.reason]
        if self.partition and self.partition is not self.result:
            if not self.follows_advice:
                lines.append(Phrase("Clusters in the cut: {k:,}.", k=self.partition.k))
            lines += self.partition.findings()
        return lines if self.numbering is None else [*lines, self.numbering]

    def advice_note(self) -> Phrase:
        assert self.advice is not None
        k = self.advice.k_if_divided
        if self.advice.is_weak:
            return Phrase(
                t"No k was given. The evidence for groups is weak; k = {k:,} is used, as the best "
                t"division into two or more clusters."
            )
        return Phrase("No k was given, so the recommended k = {k:,} is used.", k=k)

    def highlights(self) -> dict[str, pd.DataFrame]:
        return self._then_working([part.highlights() for part in self._parts()])

    def tables(self) -> dict[str, pd.DataFrame]:
        return self._then_working([part.tables() for part in self._parts()])

    @cached_property
    def working(self) -> Result | None:
        """The steps that lead to the result, if they were asked for."""
        if not self.shows_steps:
            return None
        if self.partition and isinstance(self.result, Segmentation):
            return steps_to_cut(self.result, self.partition)
        return steps(self.result)

    def _then_working(self, parts: list[dict[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
        last = self.working.tables() if self.working else {}
        return {key: x for tables in parts for key, x in tables.items() if key not in last} | last

    def _parts(self) -> list[Result]:
        if self.partition is None or self.partition is self.result:
            return [self.result]
        return [self.result, self.partition]

    @property
    def cuttable(self) -> Cuttable | None:
        """The result that can be cut at another k, if there is one."""
        return self.result if isinstance(self.result, Cuttable) else self.path

    @property
    def grouping(self) -> Partition | None:
        """The clusters whose members can be drawn and described."""
        if isinstance(self.result, Evaluation):
            return self.result.partition
        return None if isinstance(self.partition, SavedPartition) else self.partition

    @property
    def criteria(self) -> Advice | None:
        """The criteria for each k, if they have been computed."""
        return self.result if isinstance(self.result, Advice) else self.advice

    @property
    def principal_axes(self) -> Axes | None:
        """The principal components that were analysed or clustered, if any were."""
        result = getattr(self.result, "preclusters", None) or self.grouping or self.result
        space = getattr(result, "space", None)
        return None if space is None else space.axes

    @property
    def is_matrix(self) -> bool:
        return isinstance(self.result, Distances | Similarities)

    @property
    def is_sequence(self) -> bool:
        """Whether the clusters are runs of consecutive rows."""
        if isinstance(self.result, Cuttable):
            return self.result.is_sequence
        return isinstance(self.grouping, Runs)

    @property
    def size_limit(self) -> dict[str, Any]:
        """The keyword `min_size`, if it was given. It holds for the cut at every k."""
        return {key: value for key, value in self.asked.items() if key == "min_size"}

    def on_leaves(self, partition: Partition) -> Partition:
        """A cut as a partition of the tree's leaves, which may be preclusters instead of rows."""
        if not isinstance(self.result, Tree) or self.result.preclusters is None:
            return partition
        if partition is not self.partition:
            leaves = self.result.of_leaves.cut(partition.k, **self.size_limit)
            if self.sorting is None:
                return leaves
            return leaves.reordered(
                self._order_for(self.result.cut(partition.k, **self.size_limit))
            )
        leaves = self.result.of_leaves.cut(**(self.asked or {"k": partition.k}))
        leaves = leaves if self.order is None else leaves.reordered(self.order)
        return leaves.renamed(partition.names) if partition.names else leaves

    def cut(self, k: int) -> Partition:
        """The result at another k, with its clusters sorted as the chosen ones were."""
        assert self.cuttable is not None
        cut = self.cuttable.cut(k, **self.size_limit)
        return cut if self.sorting is None else cut.reordered(self._order_for(cut))

    def _order_for(self, cut: Partition) -> Ints:
        assert self.sorting is not None
        return order_by_level(cut, *self.sorting, self.rows)

    def sorted_by(self, variable: Hashable | None, ascending: bool) -> Analysis:
        """Renumbered as by `Partition.sorted_by`."""
        order = order_by_level(self.grouped(t"Ordering clusters"), variable, ascending, self.rows)
        if variable is None:
            level = Phrase("overall level (the mean z-score of the variables)")
        else:
            level = Phrase(t"the mean of {variable}")
        if ascending:
            numbering = Phrase(t"Clusters are ordered by {level}, lowest first.")
        else:
            numbering = Phrase(t"Clusters are ordered by {level}, highest first.")
        return replace(self.reordered(order, numbering), sorting=(variable, ascending))

    def renamed(self, names: Iterable[Any] | Mapping[Any, Any]) -> Analysis:
        """Named as by `Partition.renamed`."""
        return self._with_grouping(self.grouped(t"Naming").renamed(names))

    def reordered(self, order: Ints, numbering: Phrase) -> Analysis:
        """Renumbered as by `Partition.reordered`, with a sentence that says why."""
        return replace(
            self._with_grouping(self.grouped(t"Renumbering").reordered(order)),
            numbering=numbering,
            order=order if self.order is None else self.order[order],
        )

    def _with_grouping(self, new: Partition) -> Analysis:
        result = new if self.result is self.grouping else self.result
        if isinstance(result, Evaluation):
            result = replace(result, partition=new)
        return replace(self, result=result, partition=self.partition and new)

    def with_advice(self) -> Analysis:
        if self.advice or self.cuttable is None:
            return self
        return replace(self, advice=choose_k(self.cuttable))

    def with_clusters(self) -> Analysis:
        """Cut at the best k of at least 2, if it can be cut and has not been."""
        if self.partition or self.cuttable is None:
            return self
        advice = self.advice or choose_k(self.cuttable)
        partition = self.cuttable.cut(advice.k_if_divided)
        return replace(self, partition=partition, advice=advice, follows_advice=True)

    def clusters(self, wanted_for: Template) -> Partition:
        if self.partition is None:
            raise InputError(t"{wanted_for} needs clusters, and this result has none.")
        return self.partition

    def grouped(self, wanted_for: Template) -> Partition:
        """The `grouping`, at the best k of at least 2 if none was given."""
        analysis = self.with_clusters()
        if (grouping := analysis.grouping) is None:
            raise InputError(t"{wanted_for} needs objects in clusters, and this result has none.")
        if analysis is not self and analysis.advice and analysis.advice.is_weak:
            warnings.warn(str(analysis.advice_note()), stacklevel=3)
        return grouping


def analysis_of(result: Result, k: int | None = None, **cut: float | None) -> Analysis:
    """Cut a result at k, or by whichever other keywords of its `cut` are set."""
    if isinstance(result, Analysis):
        return result
    if not isinstance(result, Result):
        raise InputError(t"Expected one of Julei's results, not {type(result).__name__}.")
    asked: dict[str, Any] = {key: x for key, x in {"k": k, **cut}.items() if x is not None}
    if isinstance(result, Partition):
        result.check_unchanged()
        if k not in (None, result.k):
            raise InputError(t"This result has {result.k:,} clusters, and cannot be cut into {k}.")
        return Analysis(result, result)
    if not asked:
        return Analysis(result, None)
    if not isinstance(result, Cuttable):
        raise InputError(t"A {type(result).__name__} cannot be cut into clusters. Leave `k=` out.")
    if "level" in asked and not isinstance(result, FuzzyTree):
        raise InputError("Only a fuzzy tree has levels. Use `k=` or `height=`.")
    partition = result.cut(**asked)
    height = 1 - asked["level"] if "level" in asked else asked.get("height")
    return Analysis(result, partition, height=height, asked=asked)
