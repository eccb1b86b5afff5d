"""The procedures that surround an analysis: STANDARD, SORT and PRINT."""

from dataclasses import replace

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.partition.statistics import ratio
from julei.partition.sums import moments
from julei.sas.language.datasets import with_columns
from julei.sas.language.options import COSMETIC, FLAG, NOT_NEGATIVE, NUMBER, OUTPUT, Kind, word_of
from julei.sas.language.syntax import Reference
from julei.sas.listing import WHOLE, Column, as_needed, best, numbers, words
from julei.sas.procedures.procedure import Call, Procedure, frequencies_in
from julei.text.errors import InputError


def described(values: Floats, weights: Floats, lost: int = 1) -> tuple[Floats, Floats, Floats]:
    """Each variable's count, mean and standard deviation, with so many degrees of freedom lost."""
    values = np.require(values, requirements=["C", "W"])
    (counts,), (means,), (squares,) = moments(values, np.where(weights > 0, 0, -1), weights, 1)
    return counts, means, np.sqrt(ratio(squares, np.maximum(counts - lost, 0)))


def _standard(call: Call) -> None:
    options, names, freq = call.options, call.analysed(), call.frequency()
    if not options.keys() & {"mean", "std", "replace", "print"}:
        call.note("Without MEAN=, STD= or REPLACE, PROC STANDARD only copies the data.")

    def standardize(frame: pd.DataFrame) -> None:
        values = frame[names].to_numpy()
        counts, means, deviations = described(
            values, frequencies_in(frame, freq), options.get("vardef", 1)
        )
        if "print" in options:
            call.heading("The STANDARD Procedure")
            columns = [
                words("Name", names),
                numbers("Mean", means, best(12)),
                numbers("Standard Deviation", deviations, best(12)),
                numbers("N", counts, WHOLE),
            ]
            call.listing.table("", columns)
        new_means = options.get("mean", means)
        if "std" in options:
            stretch = np.where(deviations > 0, ratio(options["std"], deviations), 0.0)
            values = (values - means) * stretch + new_means
        elif "mean" in options:
            values = values - means + new_means
        if "replace" in options:
            values = np.where(np.isnan(values), new_means, values)
        call.output("out", with_columns(frame, dict(zip(names, values.T, strict=True))))

    call.for_each_group(standardize)
    call.store("out")


def _sort(call: Call) -> None:
    if not call.by:
        raise InputError("PROC SORT needs a BY statement.")
    frame = call.data.frame
    for name, descends in reversed(call.by.items()):  # A missing value is the smallest.
        frame = frame.sort_values(
            name, ascending=not descends, kind="stable", na_position="last" if descends else "first"
        )
    if "nodupkey" in call.options:
        frame = frame.drop_duplicates(list(call.by))
    own = Reference(call.workspace.name_of(call.options.get("data")))
    call.workspace.store(
        call.step.line, call.options.get("out", own), replace(call.data, frame=frame)
    )


def _print(call: Call) -> None:
    data, leading = call.data, call.variables("id")
    others = [name for name in data.frame.columns if name not in (*leading, *call.by)]
    names = [*leading, *(call.variables("var") or others)]
    if data.frame.empty or not names:
        call.note("There is nothing to print.")
        return
    forms = {name: as_needed(data.frame[name]) for name in names if not data.is_text(name)}

    def column(frame: pd.DataFrame, name: str) -> Column:
        heading = data.labels.get(name.lower(), name) if "label" in call.options else name
        if name in forms:
            return numbers(heading, frame[name], forms[name])
        return words(heading, frame[name])

    def show(frame: pd.DataFrame) -> None:
        call.heading()
        is_counted = not leading and "noobs" not in call.options
        counter = [numbers("Obs", frame.index + 1, WHOLE)] * is_counted
        call.listing.table("", [*counter, *(column(frame, name) for name in names)])
        if "n" in call.options:
            call.listing.value("N", str(len(frame)))

    call.for_each_group(show)


_DIVISOR = Kind("DF or N", lambda given: {"df": 1, "n": 0}.get((word_of(given) or "").lower()))

STANDARD = Procedure(
    "STANDARD",
    _standard,
    {
        "out": OUTPUT,
        "mean m": NUMBER,
        "std s": NOT_NEGATIVE,
        "vardef": _DIVISOR,
        **dict.fromkeys(["replace", "print", "noprint"], FLAG),
    },
    ("var", "freq"),
)
SORT = Procedure("SORT", _sort, {"out": OUTPUT, "nodupkey": FLAG, "equals": FLAG}, ())
PRINT = Procedure(
    "PRINT",
    _print,
    {
        **dict.fromkeys(["noobs", "label l", "n"], FLAG),
        "double d uniform u width heading split round": COSMETIC,
    },
    ("var", "id"),
)
