"""Keeping only the rows that meet conditions such as year=2023. No condition is run as code."""

import operator
import re
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from julei.compute.arrays import Bools
from julei.data.columns.names import positions
from julei.data.columns.numbers import as_codes, numeric
from julei.data.columns.roles import Role, roles_of
from julei.data.files.layout.dates import as_dates
from julei.data.objects import for_people, joined
from julei.data.selection import Where
from julei.text.errors import InputError, shown, suggestion
from julei.text.tables import texts

_SIGN = re.compile("[<>!=＜＞！＝][=＝]|<>|[=<>＝＜＞≠≤≥]")
_SPELLINGS = str.maketrans(dict(zip("＜＞！＝≠≤≥", [*"<>!=", "!=", "<=", ">="], strict=True)))
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class _Condition(NamedTuple):
    name: str
    sign: str
    value: str  # It may list several, with commas between.
    is_one_value: bool = False  # Its commas are part of it.
    others: tuple[str, ...] = ()  # More such values

    def __str__(self) -> str:
        return f"{self.name} {self.sign} {','.join([self.value, *self.others])}"


def rows_where(frame: pd.DataFrame, where: Where, may_name_rows: bool) -> pd.DataFrame:
    """The rows that meet every condition. A missing value meets none."""
    columns = _with_keys(frame)
    conditions = _conditions(where, columns.columns)
    if not conditions:
        return frame
    keep = np.ones(len(frame), bool)
    for count, condition in enumerate(conditions, 1):
        (place,) = positions("`where=`", condition.name, columns.columns)
        column = _with_dates(columns.iloc[:, place], condition)
        meets = _meets(column, condition, frame.attrs)
        if not meets.any():
            raise _no_row(column, condition)
        if not (keep := keep & meets).any():
            together = "; ".join(map(str, conditions[:count]))
            raise InputError(
                t"No row meets all of these conditions at once: {together}. To allow several "
                t"values of one column, list them as in year=2022,2023."
            )
    rows = _kept(frame, keep, {each.name for each in conditions}, may_name_rows)
    said = "; ".join(map(str, conditions))
    rows.attrs["where"] = {"kept": len(rows), "total": len(frame), "conditions": said}
    return rows


def _with_keys(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with its named row names as columns, and every heading as text."""
    frame = frame.set_axis(texts(for_people(frame.columns)), axis=1)
    keys = [name for name in frame.index.names if name and name not in frame.columns]
    return frame.reset_index(keys) if keys else frame


def _conditions(where: Where, names: pd.Index) -> list[_Condition]:
    if isinstance(where, Mapping):
        return [_equal_to(name, values) for name, values in where.items()]
    given = where if isinstance(where, list | tuple) else [where]
    return [*_parsed(text, names) for text in given]


def _equal_to(name: Hashable, values: Any) -> _Condition:
    first, *others = list(map(str, values if pd.api.types.is_list_like(values) else [values])) or [
        ""
    ]
    return _Condition(str(name), "=", first, True, tuple(others))


def _parsed(text: object, names: pd.Index) -> list[_Condition]:
    """One condition, or several with commas between. A column's own name may hold a sign."""
    if not isinstance(text, str) or not (signs := list(_SIGN.finditer(text))):
        raise InputError(
            t"`where=` takes a column, one of = != < <= > >=, and a value, as in year=2023; got "
            t"{shown(text)[:60]}. In a shell, put quotes around a condition with < or >."
        )
    sign = next((each for each in signs if text[: each.start()].strip() in names), signs[0])
    value, rest = text[sign.end() :], []
    for comma in re.finditer("[,，;；&]", value):
        after = value[comma.end() :]
        if any(after[: each.start()].strip() in names for each in _SIGN.finditer(after)):
            value, rest = value[: comma.start()], _parsed(after, names)
            break
    spelt = sign[0].translate(_SPELLINGS)
    spelt = {"==": "=", "<>": "!="}.get(spelt, spelt)
    return [_Condition(text[: sign.start()].strip(), spelt, value.strip()), *rest]


def _with_dates(column: pd.Series, condition: _Condition) -> pd.Series:
    """Text as dates, if every cell is one. A condition may also quote a cell as it is written."""
    present = column.dropna()
    if column.dtype.kind != "O" or present.empty:
        return column
    cells = pd.Index(present.astype(str).unique(), name=column.name)
    dates = as_dates(cells, [])
    if dates.dtype.kind != "M" or (condition.sign in ("=", "!=") and condition.value in cells):
        return column
    return column.astype(str).map(pd.Series(dates, cells))


def _meets(column: pd.Series, condition: _Condition, attrs: Mapping[Hashable, Any]) -> Bools:
    values = [condition.value, *condition.others]
    is_text = column.dtype.kind not in "biufM"
    if not (condition.is_one_value or (is_text and (column.astype(str) == values[0]).any())):
        values = [each.strip().strip("'\"") for each in re.split("[,，]", condition.value)]
    if condition.sign in _COMPARISONS:
        if len(values) > 1:
            raise InputError(t"In the condition {condition}, {condition.sign} takes one value.")
        sides = _sides(column, values[0], condition, attrs)
        return _COMPARISONS[condition.sign](sides, 0)
    found = np.zeros(len(column), bool)
    for value in values:
        if is_text:
            found |= _has_text(column, value, attrs)
        else:
            found |= _sides(column, value, condition, attrs) == 0
    return found if condition.sign == "=" else ~found & column.notna().to_numpy()


def _has_text(column: pd.Series, value: str, attrs: Mapping[Hashable, Any]) -> Bools:
    """A category is matched by its label, or else by its code in an SPSS or Stata file.

    A value that no row has is refused: in a list, or after !=, a misspelling would go unnoticed.
    """
    found = (column.astype(str) == value).to_numpy()
    if not found.any() and column.name in attrs.get("codes", {}):
        found = (as_codes(column, attrs) == pd.to_numeric(value, errors="coerce")).to_numpy()
    if not found.any():
        raise _no_row(column, _Condition(str(column.name), "=", value))
    return found


def _sides(
    column: pd.Series, value: str, condition: _Condition, attrs: Mapping[Hashable, Any]
) -> Any:
    """For each cell: -1 if it comes before the value, 0 at it, 1 after it, and NaN if missing."""
    if column.dtype.kind == "M":
        try:  # The year comes first, so that no day is taken for a month.
            text = re.sub("[年月/]", "-", value).rstrip("-日") if re.match(r"\d{4}", value) else "?"
            period = pd.Period(text)  # A year, a month or a day stands for all of its moments.
            first, last = period.start_time, period.end_time
        except ValueError:
            raise InputError(
                t"In the condition {condition}, the value must be a date, such as 2023-05-31, "
                t"2023-05 or 2023."
            ) from None
        times = column.dt.tz_localize(None)
        return np.where(times.isna(), np.nan, 1.0 * (times > last) - (times < first))
    numbers = numeric(as_codes(column, attrs))
    if numbers is None:
        raise InputError(
            t"In the condition {condition}, the column holds text, which has no order. Use = or "
            t"!=, or give its order with `order=`."
        )
    cells = numbers.to_numpy(float, na_value=np.nan)
    if column.dtype == "category" and (labelled := (column.astype(str) == value).to_numpy()).any():
        return np.sign(cells - cells[labelled.argmax()])
    number = pd.to_numeric({"true": "1", "false": "0"}.get(value.lower(), value), errors="coerce")
    if pd.isna(number):
        raise InputError(t"In the condition {condition}, the value must be a number.")
    # Compare in the column's own type: floats would blur long identifiers.
    after, before = (
        each.fillna(False).to_numpy(bool) for each in (numbers > number, numbers < number)
    )
    return np.where(np.isnan(cells), np.nan, 1.0 * after - before)


def _no_row(column: pd.Series, condition: _Condition) -> InputError:
    values = pd.Index(column.dropna().unique())
    if column.dtype.kind in "iufM" and len(values) > 12:
        low, high = texts(values.sort_values()[[0, -1]])
        return InputError(t"No row has {condition}. That column runs from {low} to {high}.")
    close = "" if column.dtype.kind in "iufM" else suggestion(condition.value, values[:10_000])
    return InputError(t"No row has {condition}. That column holds {joined(values, 12)}.{close}")


def _kept(frame: pd.DataFrame, keep: Bools, named: set[str], may_name_rows: bool) -> pd.DataFrame:
    """A column that the conditions have made constant is carried, as neither name nor variable."""
    # Without the other rows, a column that counts from 1 to n would pass for a measurement.
    columns = zip(frame.columns, frame.dtypes, roles_of(frame), strict=True)
    roles = {
        name: role.value
        for name, dtype, role in columns
        if dtype.kind in "iuf" and role is not Role.MEASUREMENT
    }
    rows, has_names = frame[keep], not isinstance(frame.index, pd.RangeIndex)
    keys = [name for name in rows.index.names if name in named and name not in rows.columns]
    constant = [name for name in keys if len(rows.index.unique(name)) == 1 and len(rows) > 1]
    if constant:
        rows, has_names = rows.reset_index(constant), len(constant) < rows.index.nlevels
    for name, heading in zip(rows.columns, texts(for_people(rows.columns)), strict=True):
        if heading in named and rows[name].nunique() == 1:
            roles[name] = Role.CONDITION.value
        if rows[name].dtype == "category" and not rows[name].cat.ordered:
            rows[name] = rows[name].cat.remove_unused_categories()
    if not has_names:
        rows = _named_anew(rows, np.flatnonzero(keep) + 1, may_name_rows, roles)
    rows.attrs = frame.attrs | {"roles": frame.attrs.get("roles", {}) | roles}
    return rows


def _named_anew(
    rows: pd.DataFrame, numbers: Any, may_name_rows: bool, roles: Mapping[Hashable, str]
) -> pd.DataFrame:
    """By the first column if its text now tells them apart, or else by their numbers from 1."""
    first = next((name for name in rows.columns if roles.get(name) != Role.CONDITION), None)
    if may_name_rows and isinstance(first, str) and first not in rows.attrs.get("codes", {}):
        column = rows[first]
        if (
            column.dtype.kind == "O"
            and numeric(column) is None
            and column.is_unique
            and not column.hasnans
        ):
            return rows.drop(columns=first).set_axis(pd.Index(column.astype(str)))
    return rows.set_axis(pd.Index(numbers))
