"""The variables as floats: numbers as they are, categories as codes, and dates as seconds."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import pandas as pd

from julei.compute.arrays import Floats, Position
from julei.data.columns.choice import not_numbers
from julei.data.columns.numbers import as_codes, exact_floats, numeric
from julei.data.selection import MixedTypes
from julei.text.errors import InputError, shown


@dataclass(frozen=True, eq=False)
class Variables:
    """What is needed to read new rows as the first were read."""

    names: pd.Index
    levels: dict[int, pd.Index] = field(default_factory=dict)  # Of the columns held as codes

    def __len__(self) -> int:
        return len(self.names)

    def name(self, position: Position) -> str:
        return f"column {shown(self.names[position])}"


def encoded(
    source: pd.DataFrame, used: list[int], mixed: MixedTypes | None
) -> tuple[dict[int, pd.Index], Floats]:
    """The levels of the variables that are held as codes, and all the variables as floats."""
    frame, dtypes = source, source.dtypes.tolist()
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
                raise InputError(f"Column {shown(column.name)} holds neither numbers nor text.")
            coded = pd.Categorical(column)
            levels[variable] = coded.categories
            numbers = pd.Series(coded.codes, source.index).where(coded.codes >= 0)
        frame = source.copy(deep=False) if frame is source else frame
        frame.isetitem(place, numbers.array)
    if unusable:
        raise not_numbers(source.columns[unusable])
    is_whole = used == list(range(frame.shape[1]))
    return levels, exact_floats(frame if is_whole else frame.iloc[:, used])


def _unless_category(column: pd.Series, mixed: MixedTypes | None) -> pd.Series | None:
    """As `numeric`; but where categories are welcome, text is one even if it is all digits."""
    if mixed and mixed.is_nominal(column.name):
        return None
    numbers = numeric(column)
    return None if mixed and pd.api.types.infer_dtype(column) == "string" else numbers
