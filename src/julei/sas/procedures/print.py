"""PROC PRINT."""

import pandas as pd

from julei.sas.formats import WHOLE, as_needed
from julei.sas.language.options import COSMETIC, FLAG
from julei.sas.language.procstep import Call, Procedure
from julei.sas.listing import Column, numbers, words


def _print(call: Call) -> None:
    data, leading = call.data, call.variables("id")
    others = [name for name in data.frame.columns if name not in (*leading, *call.by)]
    names = [*leading, *(call.variables("var") or others)]
    if data.frame.empty or not names:
        call.note(t"There is nothing to print.")
        return
    forms = {name: as_needed(data.frame[name]) for name in names if not data.is_text(name)}

    def column(frame: pd.DataFrame, name: str) -> Column:
        heading = data.labels.get(name.lower(), name) if "label" in call.options else name
        if name in forms:
            return numbers(heading, frame[name], forms[name])
        return words(heading, frame[name])

    def show(frame: pd.DataFrame) -> None:
        call.heading()
        columns = [column(frame, name) for name in names]
        if not leading and "noobs" not in call.options:
            columns.insert(0, numbers("Obs", frame.index + 1, WHOLE))
        call.listing.table("", columns)
        if "n" in call.options:
            call.listing.value("N", str(len(frame)))

    call.for_each_group(show)


PRINT = Procedure(
    "PRINT",
    _print,
    {
        **dict.fromkeys(["noobs", "label l", "n"], FLAG),
        "double d uniform u width heading split round": COSMETIC,
    },
    ("var", "id"),
)
