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
from julei.text.tables import headed_by_user

_MOST_ROWS = 10_000  # Above this, the table of each row's cluster for each k is left out.


class Handout:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis.with_advice()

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
        """The chosen partition, those for the first dozen k, and those next to the chosen one."""
        chosen, cuttable = self.analysis.grouping, self.analysis.cuttable
        if chosen is None or cuttable is None:
            return {chosen.k: chosen} if chosen else {}
        cuts = {chosen.k: chosen}
        nearby = range(chosen.k - 2, chosen.k + 3) if chosen.k < 50 else ()
        for k in {*range(1, CUTS_COMPARED + 1), *nearby} - {chosen.k}:
            with suppress(InputError):  # The result has no such cut.
                cuts[k] = cuttable.cut(k, **self.analysis.size_limit)
        return dict(sorted(cuts.items()))

    def tables(self) -> dict[str, pd.DataFrame]:
        analysis, tables = self.analysis, self.analysis.tables()
        if analysis.grouping and analysis.grouping.k > 1:
            tables["traits"] = traits(analysis.grouping)
        if analysis.advice:
            tables |= analysis.advice.tables()
        has_rows = not (analysis.partition and analysis.partition.why_unlisted)
        if len(self.cuts) > 1 and not isinstance(analysis.result, Segmentation) and has_rows:
            tables["members_for_each_k"] = self._members()
            if len(next(iter(self.cuts.values())).space) <= _MOST_ROWS:
                tables["labels_for_each_k"] = self._labels()
        return tables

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
