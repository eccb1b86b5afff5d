"""PROC MEANS and PROC FREQ, as far as they describe clusters."""

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.sas.language.options import FLAG, whole
from julei.sas.language.source import at_line
from julei.sas.language.syntax import VariableList
from julei.sas.listing import WHOLE, Column, cells_of, fixed, matrix, numbers, words
from julei.sas.procedures.basics import described
from julei.sas.procedures.procedure import Call, Procedure, frequencies_in
from julei.text.errors import InputError

_STATISTICS = {
    "n": "N", "mean": "Mean", "std": "Std Dev", "min": "Minimum", "max": "Maximum", "sum": "Sum",
    "var": "Variance",
}  # fmt: skip
_USUAL = ("n", "mean", "std", "min", "max")


def _present(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The rows in which none of these variables is missing."""
    return frame[(frame[names].notna() & frame[names].ne("")).all(axis=1)]


def _statistics(values: Floats, weights: Floats) -> dict[str, Floats]:
    counts, means, deviations = described(values, weights)
    counted = values[weights > 0]
    return {
        "n": counts,
        "mean": means,
        "std": deviations,
        "min": np.fmin.reduce(counted, initial=np.nan),
        "max": np.fmax.reduce(counted, initial=np.nan),
        "sum": counts * means,
        "var": deviations**2,
    }


def _means(call: Call) -> None:
    names, classes = call.analysed(), call.variables("class")
    freq, form = call.frequency(), fixed(call.options.get("maxdec", 7))
    asked = [key for key in call.options if key in _STATISTICS] or _USUAL

    def show(frame: pd.DataFrame) -> None:
        call.heading("The MEANS Procedure")
        groups = (
            [rows for _, rows in _present(frame, classes).groupby(classes)] if classes else [frame]
        )
        if not groups:
            raise InputError("Every observation has a missing value in a CLASS variable.")
        found = [_statistics(rows[names].to_numpy(), frequencies_in(rows, freq)) for rows in groups]
        firsts = pd.concat(rows[classes].iloc[[0] * len(names)] for rows in groups)
        columns = [words(name, cells_of(firsts[name])) for name in classes]
        columns.append(words("Variable", names * len(groups)))
        for key in asked:
            values = np.concatenate([each[key] for each in found])
            columns.append(numbers(_STATISTICS[key], values, WHOLE if key == "n" else form))
        call.listing.table("", columns)

    call.for_each_group(show)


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
            rows = _present(frame, names)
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


MEANS = Procedure(
    "MEANS",
    _means,
    {**dict.fromkeys(_STATISTICS, FLAG), "std stddev": FLAG, "maxdec": whole(0)},
    ("var", "class", "freq"),
)
FREQ = Procedure("FREQ", _freq, {}, ("tables",))
