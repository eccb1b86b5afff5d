"""`Panel`: the analyses of all the groups of `--by`, as one result for one file."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from julei.assess.transitions import Transitions
from julei.data.objects import joined
from julei.present.analysis import Analysis
from julei.text.result import Result
from julei.text.tables import headed_by_user, worded_index
from julei.text.wording import Phrase, heading
lazy from julei.present.handout import Handout

type Tables = dict[str, pd.DataFrame]

_MOST_PERIODS = 3  # Of more, a paper has the tables of only the first and the last.
_DESCRIPTIVE = ("mean_sd", "anova", "crosstabs")
_MOST_LISTED = 40


@dataclass(frozen=True, eq=False, repr=False)
class Panel(Result):
    by: str
    analyses: dict[str, Analysis]  # By group, in their natural order
    transitions: Transitions | None  # None unless the groups share objects
    skipped: tuple[str, ...] = ()  # The groups that have no analysis

    def summary(self) -> list[Phrase]:
        """What holds for every group is said once."""
        shared, own = self._shared_and_own(
            {group: [*each.given.summary(), *each.notes] for group, each in self._handouts.items()}
        )
        return [
            Phrase(t"One analysis for each {self.by}. Groups: {len(self.analyses):,}."),
            *self.on_skipped(),
            *shared,
            *(self.transitions.summary() if self.transitions else ()),
            *own,
        ]

    def on_skipped(self) -> list[Phrase]:
        if not self.skipped:
            return []
        groups = joined(pd.Index(self.skipped), _MOST_LISTED)
        return [
            Phrase(t"For lack of usable data, there is no analysis where {self.by} is {groups}.")
        ]

    def _shared_and_own(self, lines: dict[str, list[Phrase]]) -> tuple[list[Phrase], list[Phrase]]:
        """The lines that every group has, and the others, each with its group."""
        said = {group: {str(line): line for line in own} for group, own in lines.items()}
        first = next(iter(said.values()))
        shared = {text: x for text, x in first.items() if all(text in own for own in said.values())}
        return list(shared.values()), [
            Phrase(t"Where {self.by} is {group}: {line}")
            for group, own in said.items()
            for text, line in own.items()
            if text not in shared
        ]

    def for_paper(self) -> tuple[Tables, list[Phrase]]:
        """The highlights without their bulk, and the notes on the description.

        Each table's `attrs["notes"]` says what it leaves to the workbook.
        """
        groups = list(self.analyses)
        is_long = self.transitions is not None and len(self.transitions.periods) > _MOST_PERIODS
        if self.transitions and is_long:
            groups = self.transitions.periods[[0, -1]].tolist()
        handouts = {group: Handout(self.analyses[group], with_carried=False) for group in groups}
        has_carried = any(
            (x := self._handouts[group].description) and x.carried for group in groups
        )
        on_periods = Phrase(
            "Only the first and last periods are shown. The workbook (.xlsx) has them all."
        )
        on_variables = Phrase(
            "Only the clustered variables are shown. The workbook (.xlsx) has the others too."
        )
        tables = self._joined({group: each.main_tables() for group, each in handouts.items()})
        for key, table in tables.items():
            table.attrs["notes"] = [
                *([on_periods] if is_long and table.attrs.get("indexed_by_user") else []),
                *([on_variables] if has_carried and key in _DESCRIPTIVE else []),
            ]
        shared, own = self._shared_and_own({group: each.notes for group, each in handouts.items()})
        return tables, [*shared, *own]

    @cached_property
    def _handouts(self) -> dict[str, Handout]:
        return {group: Handout(each) for group, each in self.analyses.items()}

    def highlights(self) -> Tables:
        """The transitions, and then the groups' main tables."""
        return self._joined({group: each.main_tables() for group, each in self._handouts.items()})

    def tables(self) -> Tables:
        """The transitions, and then all that each group's own workbook would hold."""
        return self._joined({group: each.sheets() for group, each in self._handouts.items()})

    def _joined(self, groups: dict[str, Tables]) -> Tables:
        tables = self.transitions.highlights() if self.transitions else {}
        for key in dict.fromkeys(key for own in groups.values() for key in own):
            parts = {group: own[key] for group, own in groups.items() if key in own}
            tables[key] = _stacked(parts, self.by)
        if "labels" in tables:  # It holds the input, and so would give the group twice.
            tables["labels"] = tables["labels"].drop(columns=self.by, errors="ignore")
        return tables


def _stacked(parts: Tables, by: str) -> pd.DataFrame:
    """One table below the other, indexed by group. A column that a group lacks is empty there."""
    is_users = bool(next(iter(parts.values())).attrs.get("headed_by_user"))
    flat = []
    for group, table in parts.items():
        rows = table.set_axis([group] * len(table))
        if table.index.name:
            name = heading(str(table.index.name)) if is_users else table.index.name
            rows.insert(0, name, worded_index(table).to_numpy(), allow_duplicates=True)
        # Headings may repeat, so each is paired with a count of its earlier uses.
        names = pd.Series(rows.columns, dtype=object)
        keys = zip(names, names.groupby(names, sort=False).cumcount(), strict=True)
        flat.append(rows.set_axis(pd.Index(list(keys), tupleize_cols=False), axis=1))
    columns = list(dict.fromkeys(key for x in sorted(flat, key=lambda x: -x.shape[1]) for key in x))
    whole = pd.concat(flat, sort=False)
    places = {key: place for place, key in enumerate(whole.columns)}
    whole = whole.iloc[:, [places[key] for key in columns]]
    whole = whole.set_axis([name for name, _ in columns], axis=1).rename_axis(by)
    whole.attrs = {"indexed_by_user": True}
    return headed_by_user(whole) if is_users else whole


def transitions_within(result: object) -> Transitions | None:
    """The result itself if it is one of transitions, or those of a panel."""
    if isinstance(result, Panel):
        return result.transitions
    return result if isinstance(result, Transitions) else None
