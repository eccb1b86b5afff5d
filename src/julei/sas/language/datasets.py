"""Data sets, lists of their variables, and the options that go in brackets after their names.

A column holds floats, with NaN for missing, or text, with "" for missing. Names keep their letter
case, and are matched without it.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.data.frame import has_names_twice
from julei.data.objects import is_unnamed
from julei.sas.language.syntax import Reference, VariableList
from julei.text.errors import InputError, listed, shown, suggestion
from julei.text.tables import texts

MOST_VARIABLES = 100_000

_TYPES = ("data", "distance", "corr", "cov", "tree")
_NUMBERED = re.compile(r"(.*?)([0-9]{1,9})")


@dataclass(frozen=True, eq=False)
class DataSet:
    frame: pd.DataFrame  # Its index counts the observations from 0
    type: str = "data"
    labels: dict[str, str] = field(default_factory=dict)  # By name in lower case
    # How to compute slow variables. They hold NaN in `frame`; `completed` has their values.
    deferred: dict[str, Callable[[], Floats]] = field(default_factory=dict)

    @cached_property
    def completed(self) -> DataSet:
        """With the values of the deferred variables."""
        values = {name: compute() for name, compute in self.deferred.items()}
        return replace(self, frame=self.frame.assign(**values), deferred={}) if values else self

    def find(self, name: str) -> str | None:
        """A variable's name as the data set spells it."""
        return self._spellings.get(name.lower())

    def is_text(self, name: str) -> bool:
        return name not in self._numeric

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name.lower(): name for name in self.frame.columns.tolist()}

    @cached_property
    def _valid_spellings(self) -> dict[str, str]:
        return {valid_name(key): name for key, name in self._spellings.items()}

    @cached_property
    def _numeric(self) -> set[str]:
        return {name for name, dtype in self.frame.dtypes.items() if dtype.kind == "f"}

    def names(self, lists: Iterable[VariableList]) -> list[str]:
        """The variables that some lists stand for, each once."""
        return list(dict.fromkeys(name for each in lists for name in self._expanded(each)))

    def _expanded(self, variables: VariableList) -> list[str]:
        first, link, last = variables
        every = list(self._spellings.values())
        if link == ":":
            if found := [name for name in every if name.lower().startswith(first.lower())]:
                return found
            raise InputError(t"No variable's name begins with {shown(first)}.")
        if not link and first.lower() in ("_all_", "_numeric_", "_character_", "_char_"):
            return self._of_kind(every, first.lower())
        if link in ("", "-"):
            return [self._named(name) for name in spelt_out(variables)]
        start, stop = every.index(self._named(first)), every.index(self._named(last))
        if start > stop:
            raise InputError(t"In {first}{link}{last}, {last} comes before {first} in the data.")
        return self._of_kind(every[start : stop + 1], link)

    def _of_kind(self, names: list[str], kind: str) -> list[str]:
        if "num" not in kind and "char" not in kind:
            return names
        return [name for name in names if self.is_text(name) == ("char" in kind)]

    def _named(self, name: str) -> str:
        """`Sepal_Length` and `'Sepal Length'n` also find each other, as SAS may import either."""
        own = self.find(name) or self._valid_spellings.get(valid_name(name).lower())
        if own is None:
            raise InputError(
                t"There is no variable {shown(name)} among {listed(self.frame.columns, 12)}."
                t"{suggestion(name, self.frame.columns)}"
            )
        return own

    def keeping(self, lists: Iterable[VariableList], wanted: bool) -> DataSet:
        """With only these variables, or without them."""
        chosen = self.frame.columns.isin(self.names(lists))
        return replace(self, frame=self.frame.loc[:, chosen == wanted])

    def renamed(self, pairs: Iterable[tuple[str, Any]]) -> DataSet:
        names = {self._named(old): str(new) for old, new in pairs}
        frame = self.frame.rename(columns=names)
        _check_distinct(frame.columns)
        keys = {old.lower(): new.lower() for old, new in names.items()}
        labels = {keys.get(name, name): label for name, label in self.labels.items()}
        return DataSet(frame, self.type, labels)

    def with_options(self, reference: Reference) -> DataSet:
        """SAS applies KEEP= and DROP= before RENAME=, in whatever order they are written."""
        data = self.completed if reference.options else self
        rows = {"firstobs": 1, "obs": len(self.frame)}
        for key, value in sorted(reference.options, key=lambda option: option[0] == "rename"):
            if key == "type":
                data = replace(data, type=value[0].first.lower())
            elif key in ("keep", "drop"):
                data = data.keeping(value, key == "keep")
            elif key == "rename":
                data = data.renamed(value)
            elif key in rows and isinstance(value, float):
                rows[key] = int(value)
        return replace(data, frame=data.frame.iloc[rows["firstobs"] - 1 : rows["obs"]])


def check_options(reference: Reference, is_input: bool) -> Reference:
    for key, value in reference.options:
        is_list = isinstance(value, list) and bool(value)
        words = value if is_list and isinstance(value[0], VariableList) else []
        word = words[0].first.lower() if len(words) == 1 else ""
        is_count = isinstance(value, float) and value.is_integer() and value >= (key != "obs")
        forms = {
            "type": (word in _TYPES, t"one of {', '.join(_TYPES).upper()}"),
            "keep": (bool(words), t"a list of variables"),
            "drop": (bool(words), t"a list of variables"),
            "rename": (is_list and not words, t"(old=new)"),
            "label": (isinstance(value, str), t"text in quotes"),
        }
        if is_input:
            forms["firstobs"] = (is_count, t"a row number")
            forms["obs"] = (is_count or word == "max", t"a row number")
        if key not in forms:
            raise InputError(t"The data set option {key.upper()}= is not supported here.")
        if not forms[key][0]:
            raise InputError(t"The data set option {key.upper()}= takes {forms[key][1]}.")
    return reference


def valid_name(name: str) -> str:
    """A valid SAS name: _ replaces each sign that is not allowed, and precedes a first digit."""
    return re.sub(r"\W|^(?=[0-9])", "_", name)


def spelt_out(variables: VariableList) -> list[str]:
    """The names of a list that needs no data set: one name, or a numbered range."""
    first, link, last = variables
    if not link:
        return [first]
    start, stop = _NUMBERED.fullmatch(first), _NUMBERED.fullmatch(last)
    if link != "-" or not start or not stop or start[1].lower() != stop[1].lower():
        raise InputError(t"{first}{link}{last} is not a numbered range such as x1-x8.")
    low, high = int(start[2]), int(stop[2])
    if abs(high - low) >= MOST_VARIABLES:
        raise InputError(t"{first}-{last} has more than {MOST_VARIABLES:,} variables.")
    step, digits = 1 if low <= high else -1, min(len(start[2]), len(stop[2]))
    return [f"{start[1]}{number:0{digits}}" for number in range(low, high + step, step)]


def _check_distinct(names: Sequence[str]) -> None:
    twice = pd.Index([name.lower() for name in names]).duplicated()
    if twice.any():
        raise InputError(t"Two variables are named {shown(names[int(twice.argmax())])}.")


def check_same_type(name: str, was_text: bool, is_text: bool) -> None:
    if was_text != is_text:
        raise InputError(t"The variable {shown(name)} is both numeric and text.")


def as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Any table as a data set's frame. Row names become its first variable."""
    if frame.index.names != [None] or frame.index.dtype.kind != "i":
        frame = frame.reset_index(drop=has_names_twice(frame), allow_duplicates=True)
    names = [f"x{j + 1}" for j in frame] if is_unnamed(frame.columns) else texts(frame.columns)
    _check_distinct(names)
    if frame.dtypes.eq(float).all():
        return frame.set_axis(names, axis=1).reset_index(drop=True)
    columns = {name: _as_column(x) for name, (_, x) in zip(names, frame.items(), strict=True)}
    return pd.DataFrame(columns, pd.RangeIndex(len(frame)), copy=False)


def _as_column(column: pd.Series) -> Any:
    if column.dtype.kind in "biuf":
        return column.astype(float).reset_index(drop=True)
    if column.dtype == "str":
        return column.fillna("").reset_index(drop=True)
    return np.where(column.isna(), "", np.array(texts(pd.Index(column)), object))


def with_columns(frame: pd.DataFrame, added: dict[str, Any]) -> pd.DataFrame:
    """With the added columns. Each replaces any column of the same name, in any letter case."""
    frame, own = frame.copy(), {name.lower(): name for name in frame.columns}
    new = {name: values for name, values in added.items() if name.lower() not in own}
    for name in added.keys() - new.keys():
        frame[own[name.lower()]] = added[name]
    return pd.concat([frame, pd.DataFrame(new, frame.index)], axis=1)


def with_variables(statistics: dict[str, Any], variables: dict[str, Any]) -> dict[str, Any]:
    """The columns of an output data set. A variable must not take the place of a statistic."""
    taken = {name.lower() for name in statistics}
    if twice := [name for name in variables if name.lower() in taken]:
        raise InputError(
            t"The output uses the names {listed(twice)} for statistics, so no analysed variable "
            t"can have them. Check DATA=, and list the variables with VAR."
        )
    return statistics | variables


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One frame after another. A variable that some lack is missing there."""
    if len(frames) == 1:
        return frames[0].reset_index(drop=True)
    first: dict[str, pd.Series] = {}
    for frame in frames:
        for name, column in frame.items():
            earlier = first.setdefault(name.lower(), column)
            check_same_type(name, earlier.dtype.kind != "f", column.dtype.kind != "f")
    alike = [frame.rename(columns=lambda name: first[name.lower()].name) for frame in frames]
    return as_columns(pd.concat(alike, ignore_index=True))


def complete_rows(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The rows in which none of these variables is missing."""
    return frame[(frame[names].notna() & frame[names].ne("")).all(axis=1)]
