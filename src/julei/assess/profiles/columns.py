"""The columns that describe clusters, each as numbers or as categories."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.columns.numbers import numeric
from julei.data.columns.roles import Role, roles_of
from julei.data.objects import for_people
from julei.partition.categories import Categories, categories_in, has_few_categories
from julei.text.errors import InputError, shown
from julei.text.tables import texts

_NUMBERS, _CATEGORIES = (Role.MEASUREMENT, Role.TOTAL), (Role.NOMINAL, Role.ORDINAL)


@dataclass
class Columns:
    """Each holds a value for every row that took part."""

    numbers: list[tuple[str, Floats]] = field(default_factory=list)
    categories: list[Categories] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def columns_in(
    frame: pd.DataFrame, rows: Ints | slice, places: Iterable[int], named: Collection[int] = ()
) -> Columns:
    """Sort the columns at `places` by their roles. Those in `named` are never skipped."""
    found, places = Columns(), list(places)
    if not places:
        return found
    roles, names = roles_of(frame), texts(for_people(frame.columns))
    for place in places:
        column, role, name = frame.iloc[rows, place], roles[place], names[place]
        is_named = place in named
        is_category = role in _CATEGORIES or column.dtype.kind == "b"
        values = None if is_category or not (is_named or role in _NUMBERS) else _numbers(column)
        if values is not None:
            found.numbers.append((name, values))
        elif is_named and role in _NUMBERS and not is_category:
            raise InputError(
                t"Column {shown(name)} has cells that are not finite numbers. Correct them, or "
                t"list them in `na=`."
            )
        elif is_named or (is_category and has_few_categories(column)):
            found.categories.append(categories_in(column, name))
        else:
            found.skipped.append(name)
    return found


def _numbers(column: pd.Series) -> Floats | None:
    """None unless every cell is a finite number or missing."""
    try:
        numbers = None if column.dtype.kind in "mM" else numeric(column)
    except InputError:
        return None
    values = None if numbers is None else numbers.to_numpy(float, na_value=np.nan)
    return None if values is None or np.isinf(values).any() else values
