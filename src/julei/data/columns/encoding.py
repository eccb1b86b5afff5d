"""The variables as floats: numbers as they are, categories as codes, and dates as seconds."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Position
from julei.data.columns.choice import not_numbers
from julei.data.columns.numbers import as_codes, exact_floats, numeric
from julei.data.selection import MixedTypes
from julei.text.errors import InputError, shown
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False)
class Variables:
    """What is needed to read new rows as the first were read."""

    names: pd.Index
    # By position: the categories of a variable held as codes, or the first date of one held as
    # seconds since that date.
    levels: dict[int, pd.Index] = field(default_factory=dict)
    fills: Floats | None = None  # What replaces a missing value, under missing="mean" or "median"
    width: int | None = None  # The columns of the table that they were chosen from, if known

    def __len__(self) -> int:
        return len(self.names)

    def name(self, position: Position) -> Phrase:
        return Phrase(t"column {shown(self.names[position])}")

    def cell(self, row: Phrase, position: Position) -> Phrase:
        return Phrase(t"{row}, column {shown(self.names[position])}")


def is_time_axis(levels: pd.Index) -> bool:
    """Whether a variable is held as seconds since one date. Several dates are categories."""
    return levels.dtype.kind in "mM" and len(levels) == 1


def encoded(
    source: pd.DataFrame, dtypes: list[np.dtype], used: list[int], mixed: MixedTypes | None
) -> tuple[dict[int, pd.Index], Floats]:
    """The levels of the variables that are held as codes, and all the variables as floats."""
    frame, dtypes = source, dtypes.copy()
    levels, unusable = {}, []
    for variable, place in enumerate(used):
        if dtypes[place].kind in "biuf":
            continue
        column = source.iloc[:, place]
        problem = source.attrs.get("unread_columns", {}).get(column.name)
        if problem and not (mixed and mixed.is_nominal(column.name)):
            raise InputError(problem)
        if not mixed or mixed.stated.get(column.name, "nominal") != "nominal":
            column = as_codes(column, source.attrs)
        if column.dtype.kind in "mM" and mixed:
            numbers = (column - column.min()).dt.total_seconds()
            levels[variable] = pd.Index([column.min()])
        elif (numbers := _unless_category(column, mixed)) is None:
            if not mixed:
                unusable.append(place)
                continue
            if not isinstance(column.iloc[0], Hashable):
                raise InputError(t"Column {shown(column.name)} holds neither numbers nor text.")
            coded = pd.Categorical(column)
            levels[variable] = coded.categories
            numbers = pd.Series(coded.codes, source.index).where(coded.codes >= 0)
        frame = source.copy(deep=False) if frame is source else frame
        frame.isetitem(place, numbers.array)
        dtypes[place] = numbers.dtype
    if unusable:
        raise not_numbers(source.columns[unusable])
    chosen = frame if used == list(range(len(dtypes))) else frame.iloc[:, used]
    return levels, exact_floats(chosen, [dtypes[place] for place in used])


def _unless_category(column: pd.Series, mixed: MixedTypes | None) -> pd.Series | None:
    """As `numeric`; but where categories are welcome, text is one even if it is all digits."""
    if mixed and mixed.is_nominal(column.name):
        return None
    numbers = numeric(column)
    return None if mixed and pd.api.types.infer_dtype(column) == "string" else numbers
