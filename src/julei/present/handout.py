"""All that is handed in about an analysis: what the workbook and the report both hold."""

from contextlib import suppress
from functools import cached_property

import pandas as pd

from julei.ordered.segmentation import Segmentation
from julei.partition.on_dask import BlockPartition
from julei.partition.partition import Partition
from julei.present.analysis import Analysis
from julei.present.traits import table_of_rows, traits
from julei.text.errors import InputError
from julei.text.tables import headed_by_user

_USUAL_MAX_K, _MOST_ROWS = 12, 10_000


class Handout:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis.with_advice()

    @property
    def reading(self) -> list[str]:
        """How the input was read, as the command said it or as `read` noted it."""
        grouping = self.analysis.grouping
        table = table_of_rows(grouping) if grouping else None
        noted = getattr(table.given, "attrs", {}).get("notes", []) if table else []
        return list(self.analysis.reading) or list(map(str, noted))

    @cached_property
    def cuts(self) -> dict[int, Partition]:
        """The chosen partition, those for the first dozen k, and those next to the chosen one."""
        chosen, cuttable = self.analysis.grouping, self.analysis.cuttable
        if chosen is None:
            return {}
        cuts = {chosen.k: chosen}
        nearby = range(chosen.k - 2, chosen.k + 3) if chosen.k < 50 else ()
        for k in {*range(1, _USUAL_MAX_K + 1), *nearby} - {chosen.k} if cuttable else ():
            with suppress(InputError):  # The result has no such cut.
                cuts[k] = cuttable.cut(k)
        return dict(sorted(cuts.items()))

    def tables(self) -> dict[str, pd.DataFrame]:
        analysis, tables = self.analysis, self.analysis.tables()
        if analysis.grouping and analysis.grouping.k > 1:
            tables["traits"] = traits(analysis.grouping)
        if analysis.advice:
            tables |= analysis.advice.tables()
        has_rows = not isinstance(analysis.partition, BlockPartition)
        if len(self.cuts) > 1 and not isinstance(analysis.result, Segmentation) and has_rows:
            tables["members_for_each_k"] = self._members()
            if len(next(iter(self.cuts.values())).space) <= _MOST_ROWS:
                tables["labels_for_each_k"] = self._labels()
        return tables

    def _members(self) -> pd.DataFrame:
        rows = [
            (k, number, *each)
            for k, cut in self.cuts.items()
            for number, each in enumerate(zip(cut.sizes, cut.listed_members(), strict=True), 1)
        ]
        return pd.DataFrame(rows, columns=["k", "cluster", "size", "members"]).set_index("k")

    def _labels(self) -> pd.DataFrame:
        columns = {f"k = {k}": cut.labels_table()["cluster"] for k, cut in self.cuts.items()}
        return headed_by_user(pd.DataFrame(columns))
