"""A result together with the partition chosen from it: what gets printed, drawn and saved."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from julei.assess.advice import Advice
from julei.assess.choose import choose_k
from julei.assess.evaluate import Evaluation
from julei.compute.arrays import Ints
from julei.hierarchy.tree.tree import Tree
from julei.partition.partition import Partition
from julei.present.formats.models import SavedPartition
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Result):
    result: Result
    partition: Partition | None
    rows: pd.DataFrame | None = None  # The input, if it had columns that the analysis never saw
    height: float | None = None  # Of the cut, if it was made by height
    advice: Advice | None = None
    follows_advice: bool = False  # No k was given.
    path: Any = None  # For a result with only one k, the same method's for each k
    reading: tuple[str, ...] = ()  # How the input was read
    command: str | None = None  # That which repeats the analysis
    asked: dict[str, Any] = field(default_factory=dict)  # The keywords of the cut, if any
    keeps_order: bool = False  # The user's first centres number the clusters.
    order: Ints | None = None  # By which the partition was `reordered`, if it was
    numbering: Phrase | None = None  # Why so

    def summary(self) -> list[Phrase]:
        lines = self._findings()
        return lines if self.numbering is None else [*lines, self.numbering]

    def _findings(self) -> list[Phrase]:
        lines = self.result.summary()
        if self.advice and self.follows_advice:
            lines = [*lines, self.advice_note(), self.advice.reason]
        if self.partition is None or self.partition is self.result:
            return lines
        count = Phrase("Clusters in the cut: {k:,}.", k=self.partition.k)
        return [*lines, *[count] * (not self.follows_advice), *self.partition.findings()]

    def advice_note(self) -> Phrase:
        assert self.advice is not None
        k = self.advice.k_if_divided
        if self.advice.is_weak:
            return Phrase(
                "No k was given. The evidence for groups is weak; k = {k:,} is used, as the best "
                "from 2 up.",
                k=k,
            )
        return Phrase("No k was given, so the recommended k = {k:,} is used.", k=k)

    def highlights(self) -> dict[str, pd.DataFrame]:
        return {key: table for part in self._parts() for key, table in part.highlights().items()}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {key: table for part in self._parts() for key, table in part.tables().items()}

    def _parts(self) -> list[Result]:
        if self.partition is None or self.partition is self.result:
            return [self.result]
        return [self.result, self.partition]

    @property
    def cuttable(self) -> Any:
        """What gives the partition for another k, if anything does."""
        return self.result if hasattr(self.result, "cut") else self.path

    @property
    def grouping(self) -> Partition | None:
        """The clusters whose members can be drawn and described."""
        if isinstance(self.result, Evaluation):
            return self.result.partition
        return None if isinstance(self.partition, SavedPartition) else self.partition

    def on_leaves(self, partition: Partition) -> Partition:
        """One of a tree's cuts, as it labels the leaves: they may be preclusters, and not rows."""
        if not isinstance(self.result, Tree) or self.result.preclusters is None:
            return partition
        if partition is not self.partition:
            return self.result.of_leaves.cut(partition.k)
        leaves = self.result.of_leaves.cut(**(self.asked or {"k": partition.k}))
        return leaves if self.order is None else leaves.reordered(self.order)

    def reordered(self, order: Ints, numbering: Phrase) -> Analysis:
        """Renumbered as by `Partition.reordered`, with a sentence that says why."""
        old = self.grouped("Renumbering")
        new = old.reordered(order)
        result = new if self.result is old else self.result
        if isinstance(result, Evaluation):
            result = replace(result, partition=new)
        return replace(
            self, result=result, partition=self.partition and new, numbering=numbering,
            order=order if self.order is None else self.order[order],
        )  # fmt: skip

    def with_advice(self) -> Analysis:
        if self.advice or self.cuttable is None:
            return self
        return replace(self, advice=choose_k(self.cuttable))

    def with_clusters(self) -> Analysis:
        """Cut at the best k from 2 up, if it can be cut and has not been."""
        if self.partition or self.cuttable is None:
            return self
        advice = self.advice or choose_k(self.cuttable)
        partition = self.cuttable.cut(advice.k_if_divided)
        return replace(self, partition=partition, advice=advice, follows_advice=True)

    def clusters(self, wanted_for: str) -> Partition:
        if self.partition is None:
            raise InputError(f"{wanted_for} needs clusters, and this result has none.")
        return self.partition

    def grouped(self, wanted_for: str) -> Partition:
        """The `grouping`, at the best k from 2 up if none was given."""
        analysis = self.with_clusters()
        if (grouping := analysis.grouping) is None:
            raise InputError(f"{wanted_for} needs objects in clusters, and this result has none.")
        if analysis is not self and analysis.advice and analysis.advice.is_weak:
            warnings.warn(str(analysis.advice_note()), stacklevel=3)
        return grouping


def analysis_of(result: Any, k: int | None = None, **cut: Any) -> Analysis:
    """Cut a result at k, or by whichever other keywords of its `cut` are set."""
    if isinstance(result, Analysis):
        return result
    if not isinstance(result, Result):
        raise InputError(f"Expected one of Julei's results; got a {type(result).__name__}.")
    asked = {name: value for name, value in {"k": k, **cut}.items() if value is not None}
    if isinstance(result, Partition):
        result.check_unchanged()
        if k not in (None, result.k):
            raise InputError(f"This result has {result.k:,} clusters, and cannot be cut into {k}.")
        return Analysis(result, result)
    if not asked:
        return Analysis(result, None)
    if not hasattr(result, "cut"):
        raise InputError(f"A {type(result).__name__} cannot be cut into clusters. Leave `k=` out.")
    if "level" in asked and not hasattr(result, "levels"):
        raise InputError("Only a fuzzy tree has levels. Use `k=` or `height=`.")
    partition = result.cut(**asked)
    height = 1 - asked["level"] if "level" in asked else asked.get("height")
    return Analysis(result, partition, height=height, asked=asked)
