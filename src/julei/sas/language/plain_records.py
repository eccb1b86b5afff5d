"""A fast path for list input with one whole observation per line, read by pandas.

All other input goes to `records.Reader`, which follows SAS's rules value by value.
"""

import csv
import io

import numpy as np
import pandas as pd

from julei.data.files.formats.aligned import is_padded
from julei.sas.language.records import Field, Item, Layout
from julei.sas.language.source import Lines

_SHORTEST = 2_000  # Characters


def plain_table(lines: Lines, inputs: list[list[Item]], layout: Layout) -> pd.DataFrame | None:
    """The observations, or None if the statement or the lines need the full rules."""
    fields = [x for x in inputs[0] if isinstance(x, Field) and x == Field(x.name, x.is_text)]
    names, mark = [each.name for each in fields], layout.delimiters
    if inputs != [fields] or not 0 < len(set(names)) == len(names) or len(lines.text) < _SHORTEST:
        return None
    text = lines.text.replace("\u3000", "  ").replace("\xa0", " ")
    is_spaced = mark == " " and not layout.is_csv
    has_specials = any(sign in text for sign in {'"', "\t"} - {mark})
    is_delimited = mark in (",", ";", "|", "\t") and not has_specials
    if not (is_spaced or is_delimited) or "\0" in text:
        return None
    data = text.encode()
    try:
        frame = pd.read_csv(
            io.BytesIO(data),
            sep=r"\s+" if is_spaced and is_padded(data) else mark,
            header=None,
            dtype={j: "str" for j, each in enumerate(fields) if each.is_text} or None,
            na_values=["."],
            keep_default_na=False,
            quoting=csv.QUOTE_NONE,
            low_memory=False,
        )
    except ValueError:
        return None
    if frame.shape[1] != len(fields) or (layout.stays_on_line and len(frame) != lines.total()):
        return None
    frame.columns = pd.Index(names)
    texts = {each.name: frame[each.name].str.strip() for each in fields if each.is_text}
    numbers = frame.drop(columns=list(texts))
    if any(dtype.kind not in "iuf" for dtype in numbers.dtypes):
        return None
    values = numbers.to_numpy(float)
    if np.isinf(values).any() or any(cells.isin(["", "."]).any() for cells in texts.values()):
        return None
    floats = pd.DataFrame(values, columns=numbers.columns, copy=False)
    return pd.concat([floats, pd.DataFrame(texts).fillna("")], axis=1)[names] if texts else floats
