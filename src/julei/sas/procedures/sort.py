"""PROC SORT."""

from dataclasses import replace

from julei.sas.language.options import (
    FLAG,
    OUTPUT,
)
from julei.sas.language.procstep import Call, Procedure
from julei.sas.language.syntax import Reference
from julei.text.errors import InputError


def _sort(call: Call) -> None:
    if not call.by:
        raise InputError("PROC SORT needs a BY statement.")
    frame = call.data.frame
    for name, descends in reversed(call.by.items()):  # A missing value is the smallest.
        missing = "last" if descends else "first"
        frame = frame.sort_values(name, ascending=not descends, kind="stable", na_position=missing)
    if "nodupkey" in call.options:
        frame = frame.drop_duplicates(list(call.by))
    own = Reference(call.workspace.name_of(call.options.get("data")))
    data = replace(call.data, frame=frame)
    call.workspace.store(call.step.line, call.options.get("out", own), data)


SORT = Procedure("SORT", _sort, {"out": OUTPUT, "nodupkey": FLAG, "equals": FLAG}, ())
