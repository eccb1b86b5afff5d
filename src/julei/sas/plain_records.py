"""List input from many lines that each hold one whole observation, at the speed of pandas.

Whatever else the lines hold is left to `records.Reader`, which has SAS's rules for it.
"""

import csv
import io
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from julei.sas.records import Field, Item, Layout

_FEWEST_LINES = 200


def plain_table(
    lines: Sequence[tuple[int, str]], inputs: list[list[Item]], layout: Layout
) -> pd.DataFrame | None:
    """The observations, or None if the statement or the lines are not so plain."""
    fields = [x for x in inputs[0] if isinstance(x, Field) and x == Field(x.name, x.is_text)]
    names, mark = [each.name for each in fields], layout.delimiters
    if len(lines) < _FEWEST_LINES or inputs != [fields] or not 0 < len(set(names)) == len(names):
        return None
    text = "\n".join(line for _, line in lines).replace("\u3000", "  ").replace("\xa0", " ")
    is_spaced = mark == " " and not layout.is_csv
    is_delimited = mark in (",", ";", "|", "\t") and not any(
        x in text for x in {'"', "\t"} - {mark}
    )
    if not (is_spaced or is_delimited) or "\0" in text:
        return None
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                io.BytesIO(text.encode()),
                sep=r"\s+" if is_spaced else mark,
                header=None,
                dtype={j: "str" for j, each in enumerate(fields) if each.is_text} or None,
                na_values=["."],
                keep_default_na=False,
                quoting=csv.QUOTE_NONE,
            )
    except ValueError:
        return None
    if frame.shape[1] != len(fields) or (layout.stays_on_line and len(frame) != len(lines)):
        return None
    columns = {}
    for each, (_, column) in zip(fields, frame.items(), strict=True):
        if each.is_text and not (cells := column.str.strip()).isin(["", "."]).any():
            columns[each.name] = cells.fillna("")
        elif column.dtype.kind in "iuf" and not np.isinf(column).any():
            columns[each.name] = column.astype(float)
        else:
            return None
    return pd.DataFrame(columns)
