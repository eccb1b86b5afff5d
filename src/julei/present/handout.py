"""The notes, cuts and tables that the workbook and the report both hold."""

from contextlib import suppress
from functools import cached_property

import pandas as pd

from julei.ordered.segmentation import Segmentation
from julei.partition.cuttable import CUTS_COMPARED
from julei.partition.partition import Partition
from julei.partition.tables import listed_members
from julei.present.analysis import Analysis
from julei.present.traits import table_of_rows, traits
from julei.text.errors import InputError
from julei.text.tables import headed_by_user, is_step
from julei.text.wording import Phrase, heading
lazy from julei.assess.describe import Describer
lazy from julei.assess.profiles.description import Description
lazy from julei.assess.transitions import Transitions
lazy from julei.present.formats.rows import labelled_rows, with_names
lazy from julei.present.panel import Panel

_MOST_DESCRIBED = 100  # The description has a column for each cluster.
_MOST_ROWS = 10_000  # Above this, the table of each row's cluster for each k is left out.


class Handout:
    def __init__(self, analysis: Analysis, with_carried: bool = True) -> None:
        self.given, self.with_carried = analysis, with_carried

    @cached_property
    def analysis(self) -> Analysis:
        """With the criteria for each k."""
        return self.given.with_advice()

    @cached_property
    def _describer(self) -> Describer | None:
        grouping = self.given.grouping
        if grouping is None or table_of_rows(grouping) is None:
            return None
        return Describer(grouping, self.given.rows)

    def _description_of(self, cut: Partition | None) -> Description | None:
        if cut is None or not 1 < cut.k <= _MOST_DESCRIBED or self._describer is None:
            return None
        found = self._describer.describe(cut)
        return found if self.with_carried else found.without_carried()

    @cached_property
    def description(self) -> Description | None:
        """That of the chosen clusters, if they are clusters of the rows of a table."""
        return self._description_of(self.given.grouping)

    @property
    def notes(self) -> list[Phrase]:
        """What to say, once, beside the tables of the description."""
        return self.description.notes() if self.description else []

    def described(self, cut: Partition | None) -> dict[str, pd.DataFrame]:
        """A cut's mean ± SD, analysis of variance and crosstabs, as a paper shows them."""
        found = self.description if cut is self.given.grouping else self._description_of(cut)
        return found.highlights() if found else {}

    def main_tables(self) -> dict[str, pd.DataFrame]:
        """The printed tables, and the description."""
        return self.given.highlights() | self.described(self.given.grouping)

    def sheets(self) -> dict[str, pd.DataFrame]:
        """The workbook's tables: the description as numbers too, and the input with its labels."""
        analysis, result = self.analysis, self.given.result
        if isinstance(result, Panel):
            return result.tables()
        tables = self.tables()
        if description := result if isinstance(result, Description) else self.description:
            numbers = description.tables()
            keys = {"means": "means_as_numbers", "categories": "crosstabs_as_numbers"}
            tables |= {new: numbers[key] for key, new in keys.items() if len(numbers[key])}
        if "labels" in tables and analysis.partition and table_of_rows(analysis.partition):
            rows = with_names(labelled_rows(analysis, heading))
            tables["labels"] = headed_by_user(rows.reset_index(drop=True))
        return _steps_last(tables)

    @property
    def reading(self) -> list[str]:
        """How the input was read, as the command said it or as `read` noted it."""
        grouping, said = self.analysis.grouping, list(self.analysis.reading)
        table = table_of_rows(grouping) if grouping else None
        if said or table is None or not isinstance(table.given, pd.DataFrame | pd.Series):
            return said
        return list(map(str, table.given.attrs.get("notes", [])))

    @cached_property
    def cuts(self) -> dict[int, Partition]:
        """The chosen partition, those next to it, the recommended one, and the first dozen."""
        chosen, cuttable = self.analysis.grouping, self.analysis.cuttable
        if chosen is None or cuttable is None:
            return {chosen.k: chosen} if chosen else {}
        cuts = {chosen.k: chosen}
        nearby = range(chosen.k - 2, chosen.k + 3) if chosen.k < 50 else ()
        advised = [advice.k] if (advice := self.analysis.advice) and advice.k < 50 else []
        for k in {*range(1, CUTS_COMPARED + 1), *nearby, *advised} - {chosen.k}:
            with suppress(InputError):  # The result has no such cut.
                cuts[k] = self.analysis.cut(k)
        return dict(sorted(cuts.items()))

    def tables(self) -> dict[str, pd.DataFrame]:
        if isinstance(self.given.result, Description | Transitions | Panel):
            return self.given.highlights()  # Their `tables()` are laid out for programs.
        analysis, tables = self.analysis, self.analysis.tables()
        tables |= self.described(analysis.grouping)
        if analysis.grouping and analysis.grouping.k > 1:
            tables["traits"] = traits(analysis.grouping)
        if analysis.advice:
            tables |= analysis.advice.tables()
        has_rows = not (analysis.partition and analysis.partition.why_unlisted)
        if len(self.cuts) > 1 and not isinstance(analysis.result, Segmentation) and has_rows:
            tables["members_for_each_k"] = self._members()
            if len(next(iter(self.cuts.values())).space) <= _MOST_ROWS:
                tables["labels_for_each_k"] = self._labels()
        return _steps_last(tables)

    def _members(self) -> pd.DataFrame:
        rows = [
            (k, *each)
            for k, cut in self.cuts.items()
            for each in zip(
                cut.names or range(1, cut.k + 1), cut.sizes, listed_members(cut), strict=True
            )
        ]
        return pd.DataFrame(rows, columns=["k", "cluster", "size", "members"]).set_index("k")

    def _labels(self) -> pd.DataFrame:
        columns = {f"k = {k}": cut.labels_table()["cluster"] for k, cut in self.cuts.items()}
        return headed_by_user(pd.DataFrame(columns))


def _steps_last(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    return dict(sorted(tables.items(), key=lambda pair: is_step(pair[1])))
