"""`--by`: the groups of rows, and the files that their analyses are written to."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from julei.assess.transitions import Transitions, natural_order, transitions_in
from julei.cli.messages import note, with_flags
from julei.compute.arrays import Ints
from julei.data.checks.gaps import NoRowsError
from julei.fitting import TooFewRowsError
from julei.partition.matching import matched_orders
from julei.present.analysis import Analysis
from julei.present.formats.atomic import Writer
from julei.present.formats.rows import with_columns
from julei.present.outputs import format_of, writer_for
from julei.text.errors import InputError, shown
from julei.text.tables import texts
from julei.text.wording import Phrase
lazy from julei.assess.evaluate import Evaluation
lazy from julei.present.panel import Panel

_MOST_PRINTED = 50


@dataclass(frozen=True)
class Groups:
    analyses: dict[str, Analysis]
    frame: pd.DataFrame  # The whole table, with the rows of the groups that were skipped
    positions: Ints  # Of the analysed rows in that table, group after group
    by: str
    periods: list[str]  # The groups that have a value in that column, in their natural order
    skipped: dict[str, Phrase]  # Why, for each group that has no analysis

    @cached_property
    def panel(self) -> Analysis:
        """All the groups as one analysis."""
        groups = dict.fromkeys([*self.periods, *self.analyses, *self.skipped])
        analyses = {group: self.analyses[group] for group in groups if group in self.analyses}
        skipped = tuple(group for group in groups if group in self.skipped)
        first = next(iter(analyses.values()))
        panel = Panel(self.by, analyses, self._transitions(), skipped)
        # The last line of a group's reading says which rows it has.
        reading = (
            *first.reading[:-1],
            *(with_flags(str(self.skipped[group])) for group in skipped),
        )
        return Analysis(panel, None, reading=reading, command=first.command)

    def _transitions(self) -> Transitions | None:
        """None unless the groups are periods, in which the same objects are clustered."""
        groupings = {x: self.analyses[x].grouping for x in self.periods if x in self.analyses}
        partitions = {group: each for group, each in groupings.items() if each}
        if len(partitions) < 2:
            return None
        late = frozenset(
            after for before, after in pairwise(self.periods) if before in self.skipped
        )
        try:
            return replace(transitions_in(partitions), after_skipped=late)
        except InputError:
            return None

    def _labelled_rows(self) -> pd.DataFrame:
        """The table in its own order, with an empty cluster in the groups that were skipped."""
        partitions = (each.clusters(t"A CSV file") for each in self.analyses.values())
        added = pd.concat([each.labels_table() for each in partitions], ignore_index=True)
        return with_columns(
            self.frame, added.set_axis(self.positions).reindex(range(len(self.frame)))
        )

    def overview(self) -> pd.DataFrame | None:
        """A line for each group, if they are too many to print in full."""
        partitions = {
            name: each.partition for name, each in self.analyses.items() if each.partition
        }
        if len(partitions) <= _MOST_PRINTED:
            return None
        columns = {
            "clusters": [each.k for each in partitions.values()],
            "size": [", ".join(map(str, each.sizes)) for each in partitions.values()],
        }
        return pd.DataFrame(columns, pd.Index(partitions, name="group"))

    def writers(self, path: Path, figures: Sequence[str]) -> Iterator[tuple[Path, Writer]]:
        """The groups share their rows, workbook or document. All else gets a file per group."""
        analyses, kind = list(self.analyses.values()), format_of(path)
        partition, rows_writer = analyses[0].partition, kind.rows_writer
        is_flow = "transitions" in figures and not (rows_writer or kind.holds_summary)
        # The working of `--steps` cannot be stacked.
        is_shared = (kind.holds_groups and not analyses[0].shows_steps) or is_flow
        if is_shared or kind.is_report:
            yield path, writer_for(self.panel, path, figures)
        if is_shared:
            return
        if rows_writer and partition and partition.space.objects.of == "rows":
            yield path, rows_writer(self._labelled_rows())
            return
        stems = (path.stem + "-" + re.sub(r"[^\w.-]", "_", group)[:60] for group in self.analyses)
        for stem, analysis in zip(distinct(stems), analyses, strict=True):
            yield path.with_stem(stem), writer_for(analysis, path, figures)


def analysed_by(
    frame: pd.DataFrame,
    by: str,
    analyse: Callable[[Ints, str], Analysis],
    arrange: Callable[[Analysis], Analysis],
    sorts: bool,
) -> Groups:
    """`analyse` gets the positions of each group's rows, and a line that says which they are.

    `arrange` then names the clusters. Unless it `sorts` them too, they are first numbered alike.
    """
    groups, analyses, reasons = _groups_in(frame, by), {}, {}
    for group, rows in groups.items():
        where = Phrase("Only the rows where {by} is {value}.", by=by, value=group)
        try:
            analyses[group] = analyse(rows, str(where))
        except InputError as error:
            reasons[group] = Phrase(t"Where {by} is {shown(group)}: {error.phrase}")
            if not isinstance(error, NoRowsError | TooFewRowsError):
                raise InputError(reasons[group]) from None
    if not analyses:
        raise InputError(next(iter(reasons.values())))
    for reason in reasons.values():
        note(Phrase("Skipped a group. {reason}", reason=reason))
    positions = np.concatenate([groups[group] for group in analyses])
    analyses = analyses if sorts else _matched(analyses, by)
    for group, analysis in analyses.items():
        try:
            analyses[group] = arrange(analysis)
        except InputError as error:
            raise InputError(t"Where {by} is {shown(group)}: {error.phrase}") from None
    column = frame[by].array
    values = {group: column[groups[group][0]] for group in groups}
    return Groups(analyses, frame, positions, by, _periods(values, column.dtype), reasons)


def _periods(values: dict[str, Any], dtype: Any) -> list[str]:
    """The groups in the natural order of their values, or in that of ordered categories."""
    groups = {value: group for group, value in values.items() if not pd.isna(value)}
    is_ordered = isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
    in_order = dtype.categories if is_ordered else natural_order(groups)
    return [groups[value] for value in in_order if value in groups]


def _matched(analyses: dict[str, Analysis], by: str) -> dict[str, Analysis]:
    """Give similar clusters the same number in every group, unless the numbers have a meaning."""
    partitions = [each.grouping for each in analyses.values() if each.grouping]
    first = next(iter(analyses.values()))
    is_ordered = first.is_sequence or any(each.is_ordered for each in partitions)
    if len(partitions) < 2 or is_ordered or first.keeps_order:
        return analyses
    if isinstance(first.result, Evaluation):
        basis = Phrase("the labels of their classes")
    elif partitions[0].space.objects.of == "variables":
        basis = Phrase("the variables that they share")
    else:
        basis = Phrase("where their centres lie, relative to each group's own mean and spread")
    how = Phrase(
        "Clusters are numbered alike for every {by}, matched by {basis}.", by=by, basis=basis
    )
    pairs = zip(analyses.items(), matched_orders(partitions), strict=True)
    return {group: analysis.reordered(order, how) for (group, analysis), order in pairs}


def _groups_in(frame: pd.DataFrame, by: str) -> dict[str, Ints]:
    """The rows of each group by its name, in order of first appearance."""
    codes, values = pd.factorize(frame[by], use_na_sentinel=False)
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    names = np.where(pd.isna(values), "(missing)", texts(values)).tolist()
    return dict(zip(distinct(names, str), rows, strict=True))


def distinct(names: Iterable[str], key: Callable[[str], str] = str.casefold) -> Iterator[str]:
    """The names, with _ added to those already taken. File systems may not tell a from A."""
    taken: set[str] = set()
    for name in names:
        while key(name) in taken:
            name += "_"
        taken.add(key(name))
        yield name
