"""Which columns of a table are its variables, and what a summary says of the others."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from julei.data.columns.names import positions, with_ranges
from julei.data.columns.roles import Role, Use, roles_of
from julei.data.objects import for_people, joined
from julei.data.selection import MixedTypes, Selection
from julei.text.errors import InputError, listed
from julei.text.wording import Phrase

_MOST_LISTED = 30


class Choice(NamedTuple):
    """Positions of columns."""

    used: list[int]
    carried: dict[int, Role]  # The columns that their roles keep from being variables
    excluded: list[int]


def is_column_name(freq: Any) -> bool:
    return freq is not None and np.ndim(freq) == 0


def choose(frame: pd.DataFrame, wanted: Selection, mixed: MixedTypes | None = None) -> Choice:
    """The columns in `columns=`, or else those whose roles or stated types suit the method."""
    names = frame.columns
    excluded = []
    if wanted.exclude is not None:
        keys = [name for name in frame.index.names if name is not None and name not in names]
        asked = [name for name in with_ranges(wanted.exclude, names) if name not in keys]
        excluded = positions("exclude", dict.fromkeys(asked), names)
    if wanted.columns is None:
        use: Use = "mixed" if mixed else "sequence" if wanted.is_sequence else "numbers"
        counting = [wanted.freq] if is_column_name(wanted.freq) else []
        named = [*(mixed.stated if mixed else ()), *counting]
        roles = enumerate(roles_of(frame, use))
        carried = {j: r for j, r in roles if not r.is_variable(use) and names[j] not in named}
        chosen = [j for j, name in enumerate(names) if j not in carried and name not in counting]
    else:
        chosen, carried = positions("columns", with_ranges(wanted.columns, names), names), {}
    carried = {place: role for place, role in carried.items() if place not in excluded}
    return Choice([place for place in chosen if place not in excluded], carried, excluded)


def no_variables(names: pd.Index, choice: Choice) -> InputError:
    if not choice.carried:
        return InputError("No column is chosen. Check `columns=` and `exclude=`.")
    categories = [j for j, role in choice.carried.items() if role in (Role.NOMINAL, Role.ORDINAL)]
    if not categories:
        return InputError(
            t"No column is a measurement: {listed(names[list(choice.carried)])} only name the "
            t"rows, or derive from other columns. To use any all the same, name them in `columns=`."
        )
    return not_numbers(names[categories])


def not_numbers(names: pd.Index) -> InputError:
    return InputError(
        t"These columns do not hold numbers: {listed(names)}. For categories, use "
        t'`metric="gower"` or `metric="matching"`. To take the codes or ranks of answers as '
        t"numbers, name their columns in `columns=`; text answers get their ranks from `order=` "
        t'when the file is read. For numbers such as 1,5, give `decimal=","`.'
    )


def notes_on(frame: pd.DataFrame, choice: Choice) -> list[Phrase]:
    """Notes that list each column that is not a variable, and each line of the file set aside."""
    names, by_template = for_people(frame.columns), dict[str, list[int]]()
    for place, role in choice.carried.items():
        by_template.setdefault(_why_carried(frame.iloc[:0, place], role).template, []).append(place)
    notes = [
        Phrase(reason, names=joined(names[places], _MOST_LISTED))
        for reason, places in by_template.items()
    ]
    if choice.excluded:
        notes.append(
            Phrase("Excluded: {names}.", names=joined(names[choice.excluded], _MOST_LISTED))
        )
    levels = [frame.index.get_level_values(j) for j, name in enumerate(frame.index.names) if name]
    if keys := [each.name for each in levels if each.dtype.kind in "iuf"]:
        notes.append(
            Phrase("Names of the rows, not variables: {names}.", names=", ".join(map(str, keys)))
        )
    if where := frame.attrs.get("where"):
        notes.append(Phrase("Rows kept ({kept:,} of {total:,}): {conditions}.", **where))
    if rows := frame.attrs.get("set_aside_rows"):
        template = "Rows of the file that were not read as data: {names}."
        notes.append(Phrase(template, names=joined(pd.Index(rows), _MOST_LISTED)))
    if hidden := frame.attrs.get("set_aside_columns"):
        template = "Columns of the file that were not read as data: {names}."
        notes.append(Phrase(template, names=joined(pd.Index(hidden), _MOST_LISTED)))
    return notes


def _why_carried(column: pd.Series, role: Role) -> Phrase:
    match role:
        case Role.IDENTIFIER:
            return Phrase("Identifiers, so only carried along: {names}.")
        case Role.POSITION:
            return Phrase("Positions of the rows, so only carried along: {names}.")
        case Role.TOTAL:
            return Phrase("Totals of other columns, so only carried along: {names}.")
        case Role.EARLIER_RESULT:
            return Phrase("Results of an earlier clustering, so only carried along: {names}.")
        case Role.CONDITION:
            return Phrase("The same in every row kept, so only carried along: {names}.")
        case Role.ORDINAL:
            return Phrase(
                "Ordered categories, so only carried along: {names}. To cluster on their codes, "
                "name them in `columns=`."
            )
        case Role.NOMINAL if column.dtype.kind in "iuf" or column.dtype == "category":
            return Phrase("Categories, so only carried along: {names}.")
    return Phrase("Not numbers, so only carried along: {names}.")
