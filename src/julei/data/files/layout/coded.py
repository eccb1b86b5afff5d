"""Finding the columns of a grid that hold codes, which must be read as they are written."""

import re
from itertools import zip_longest

import pandas as pd

from julei.data.columns.codes import are_codes, keeps_spelling
from julei.data.files.grid import Grid
from julei.data.files.layout.header import Top


def coded_at_top(top: Top) -> list[int]:
    """The columns of numbers whose first rows show them to be codes."""
    columns = enumerate(zip_longest(*top.sample, fillvalue=""))
    texts = set(top.texts)
    return [j for j, cells in columns if j not in texts and are_codes(map(str, cells))]


def coded_below(numbers: pd.DataFrame, grid: Grid, top: Top, id: str | int | None) -> list[int]:
    """The columns that were read as numbers, but prove to hold codes and must be read again."""
    headings = dict(enumerate(top.headings or []))
    chosen = {str(id), *map(str.strip, re.split("[,，]", str(id)))}
    is_long = len(numbers) > len(grid.head) - top.start
    first = dict(enumerate(top.sample[0] if top.sample else []))
    names, whole = set(), set()
    for j, dtype in numbers.dtypes.items():
        heading = headings.get(j)
        is_key = heading in chosen or str(j + 1) in chosen or (j, heading) == (0, "")
        if dtype.kind not in "iu" and (
            keeps_spelling(heading) or (is_key and not _is_position(numbers[j]))
        ):
            names.add(j)
        elif is_long and not re.search("[.,]", str(first.get(j))):
            whole.add(j)
    suspects = names | (whole if whole and grid.may_hold_codes() else set())
    written = grid.below(top.start, suspects, ".") if suspects else numbers
    return [
        j
        for j in sorted(suspects)
        if are_codes((cell for cell in written[j].unique() if isinstance(cell, str)), j in names)
    ]


def _is_position(column: pd.Series) -> bool:
    """Row names that only rise or only fall, such as depths, are better kept as numbers."""
    values = pd.Index(column.dropna())
    is_sorted = values.is_monotonic_increasing or values.is_monotonic_decreasing
    return values.dtype.kind == "f" and is_sorted and values.is_unique
