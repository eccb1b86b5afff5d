"""PROC MEANS, with the statistics that describe clusters."""

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.partition.statistics import ratio
from julei.partition.sums import moments
from julei.sas.formats import WHOLE, fixed
from julei.sas.language.datasets import complete_rows
from julei.sas.language.options import (
    FLAG,
    whole,
)
from julei.sas.language.procstep import Call, Procedure, frequencies_in
from julei.sas.listing import cells_of, numbers, words
from julei.text.errors import InputError

_STATISTICS = {
    "n": "N", "mean": "Mean", "std": "Std Dev", "min": "Minimum", "max": "Maximum", "sum": "Sum",
    "var": "Variance",
}  # fmt: skip
_USUAL = ("n", "mean", "std", "min", "max")


def described(values: Floats, weights: Floats, lost: int = 1) -> tuple[Floats, Floats, Floats]:
    """Each variable's count, mean and standard deviation, whose divisor is n - `lost`."""
    values = np.require(values, requirements=["C", "W"])
    (counts,), (means,), (squares,) = moments(values, np.where(weights > 0, 0, -1), weights, 1)
    return counts, means, np.sqrt(ratio(squares, np.maximum(counts - lost, 0)))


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
        groups = [frame]
        if classes:
            groups = [rows for _, rows in complete_rows(frame, classes).groupby(classes)]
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


MEANS = Procedure(
    "MEANS",
    _means,
    {**dict.fromkeys(_STATISTICS, FLAG), "std stddev": FLAG, "maxdec": whole(0)},
    ("var", "class", "freq"),
)
