"""PROC FREQ: one-way and two-way tables of counts."""

import numpy as np
import pandas as pd

from julei.sas.formats import WHOLE, fixed
from julei.sas.language.datasets import complete_rows
from julei.sas.language.procstep import Call, Procedure
from julei.sas.language.source import at_line
from julei.sas.language.syntax import VariableList
from julei.sas.listing import Column, cells_of, matrix, numbers, words


def _freq(call: Call) -> None:
    line, lists = call.step.lists.get("tables", (call.step.line, [VariableList("_all_")]))
    requests = []
    with at_line(line):
        for each in lists:
            if each.link == "*":
                requests.append(call.data.names(map(VariableList, (each.first, each.last))))
            else:
                requests += [[name] for name in call.data.names([each])]

    def show(frame: pd.DataFrame) -> None:
        call.heading("The FREQ Procedure")
        for names in requests:
            rows = complete_rows(frame, names)
            table = _one_way if len(names) == 1 else _two_way
            call.listing.table(f"Table of {' by '.join(names)}", table(*(rows[x] for x in names)))
            if len(rows) < len(frame):
                call.listing.value("Frequency Missing", str(len(frame) - len(rows)))

    call.for_each_group(show)


def _one_way(values: pd.Series) -> list[Column]:
    counts = values.value_counts().sort_index()
    return [
        words(values.name, cells_of(counts.index.to_series())),
        numbers("Frequency", counts, WHOLE),
        numbers("Percent", 100 * counts / len(values), fixed(2)),
        numbers("Cumulative Frequency", counts.cumsum(), WHOLE),
        numbers("Cumulative Percent", 100 * counts.cumsum() / len(values), fixed(2)),
    ]


def _two_way(down: pd.Series, across: pd.Series) -> list[Column]:
    table = pd.crosstab(down, across)
    counts = np.column_stack([table, table.sum(axis=1)])
    rows, headings = ([*cells_of(axis.to_series()), "Total"] for axis in table.axes)
    return [words(down.name, rows), *matrix(headings, [*counts, counts.sum(axis=0)], WHOLE)]


FREQ = Procedure("FREQ", _freq, {}, ("tables",))
