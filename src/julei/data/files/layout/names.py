"""Naming the columns of a table, and choosing those that name its rows."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from julei.data.columns.headings import Says, says
from julei.data.columns.names import positions
from julei.data.columns.numbers import holds_numbers
from julei.data.columns.roles import Role, roles_of
from julei.data.files import words
from julei.data.files.cells import as_categories, as_integers, as_text
from julei.data.files.layout.dates import as_dates
from julei.data.objects import joined
from julei.text.errors import InputError
from julei.text.wording import Phrase

_KEYS = (Role.IDENTIFIER, Role.POSITION)
_TEXTS = (Role.NOMINAL, Role.DATE)


def named(
    body: pd.DataFrame, headings: list[str] | None, id: str | int | None, notes: list[Phrase]
) -> pd.DataFrame:
    """The table with its row names in the index. `headings` go with its columns in order."""
    frame = body.reset_index(drop=True).set_axis(headings or range(body.shape[1]), axis=1)
    frame.attrs = {"set_aside_rows": []}  # Even without headings, its columns have roles.
    if id is None:
        frame = _without_idle_columns(frame, notes)
    keys = _found_keys(frame) if id is None else _given_keys(frame, id)
    index = _index(frame.iloc[:, keys], notes) if keys else frame.index
    if keys and id is None:
        titles = [frame.columns[j] if headings and frame.columns[j] else f"#{j + 1}" for j in keys]
        template = 'Row names are from column {names} (`id=` overrides; `id="none"` for none).'
        notes.append(Phrase(template, names=", ".join(titles)))
    is_leading = keys == list(range(len(keys)))  # Then a slice avoids a copy.
    others = slice(len(keys), None) if is_leading else np.delete(np.arange(frame.shape[1]), keys)
    frame = frame.iloc[:, others].set_axis(index)
    if id is not None:
        frame = _without_idle_columns(frame, notes)
    for place, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.StringDtype):
            frame.isetitem(place, as_categories(frame.iloc[:, place]).array)
    frame.columns = _distinct(frame.columns, notes) if headings else pd.RangeIndex(frame.shape[1])
    if id is not None and not keys and frame.shape[1]:  # With `id="none"`, a year is a variable.
        first = frame.columns[0]
        if roles_of(frame)[0] in _KEYS and says(str(first)) not in (Says.CODE, Says.NUMBERING):
            frame.attrs["roles"] = (
                {first: Role.MEASUREMENT.value} if holds_numbers(frame[first]) else {}
            )
    return frame


def _without_idle_columns(frame: pd.DataFrame, notes: list[Phrase]) -> pd.DataFrame:
    """Without the empty columns, nor the unnamed and mostly empty ones at the right edge."""
    is_named = np.array([name != "" for name in frame.columns], bool)
    is_beside = np.cumsum(is_named[::-1])[::-1] == 0
    unsure = np.flatnonzero(frame.iloc[0].isna().to_numpy() | is_beside)
    counts = frame.iloc[:, unsure].count().to_numpy()
    is_idle = (counts == 0) | (is_beside[unsure] & (2 * counts < len(frame)))
    if not is_idle.any():
        return frame
    idle = unsure[is_idle]
    names = [frame.columns[j] if isinstance(frame.columns[j], str) else "" for j in idle]
    titles = pd.Index([name or f"#{j + 1}" for name, j in zip(names, idle, strict=True)])
    template = "Skipped columns that are empty, or unnamed and nearly so: {names}."
    notes.append(Phrase(template, names=joined(titles, 8)))
    return frame.iloc[:, np.delete(np.arange(frame.shape[1]), idle)]


def _given_keys(frame: pd.DataFrame, id: str | int) -> list[int]:
    if isinstance(id, str) and id in frame.columns:
        return positions("`id=`", id, frame.columns)
    if str(id).lower() in ("none", "false"):
        return []
    keys = []
    for part in map(str.strip, re.split("[,，]", str(id))):
        if part.isdecimal() and (isinstance(id, int) or part not in frame.columns):
            if not 1 <= int(part) <= frame.shape[1]:
                raise InputError(
                    t"`id=` takes a column's name, its number from 1 to {frame.shape[1]:,}, or "
                    t"none; got {part}."
                )
            keys.append(int(part) - 1)
        else:
            keys += positions("`id=`", part, frame.columns)
    return list(dict.fromkeys(keys))


def _found_keys(frame: pd.DataFrame) -> list[int]:
    """The columns that name the rows: the first and any keys after it, or else `_lone_name`."""
    if frame.shape[1] < 2:
        return []
    roles, first = roles_of(frame), frame.iloc[:, 0]
    is_text = roles[0] is Role.NOMINAL and _is_text(first)
    is_code = roles[0] is Role.NOMINAL and says(str(first.name)) is Says.CODE
    if not (is_text or is_code or roles[0] in _KEYS):
        return _lone_name(frame, roles)
    if is_text and not first.hasnans and not first.is_unique and (lone := _lone_name(frame, roles)):
        return lone  # The first column holds groups.
    # More keys may follow, as the year follows the province in a panel.
    keys, texts = [0], []
    for place in range(1, frame.shape[1] - 1):
        column, role = frame.iloc[:, place], roles[place]
        is_code = says(str(column.name)) in (Says.CODE, Says.YEAR, Says.SEASON) or column.name == ""
        if role in _KEYS or (is_code and _repeat(frame, keys)):
            keys.append(place)
        elif role is Role.NOMINAL:
            texts.append(place)
        else:
            break
    is_merged = first.hasnans and pd.notna(first.iloc[0])
    is_category = is_text and first.name != "" and not words.CORNER.fullmatch(str(first.name))
    if keys == [0] and is_category and _is_answer(first):
        return []
    if not texts or (keys == [0] and is_category and not is_merged) or not _repeat(frame, keys):
        return keys
    longer = sorted([*keys, texts[0]])
    return keys if _repeat(frame, longer) else longer


def _is_text(column: pd.Series) -> bool:
    if column.dtype == "category" or column.iloc[0] in words.TRUTHS:
        return False
    return column.dtype.kind not in "biuf"


def _is_answer(column: pd.Series) -> bool:
    """Whether a column of text holds a few categories, as sex does, and so names no rows."""
    return 2 * column.iloc[:1000].nunique() <= column.iloc[:1000].count() and (
        2 * column.nunique() <= column.count()
    )


def _lone_name(frame: pd.DataFrame, roles: list[Role]) -> list[int]:
    """The column of distinct names if there is just one, or else the first identifier."""
    texts = ((j, frame.iloc[:, j]) for j, role in enumerate(roles) if role in _TEXTS)
    found = [j for j, x in texts if _is_text(x) and not x.hasnans and x.is_unique]
    if len(found) == 1:
        return found
    return [place for place, role in enumerate(roles) if role is Role.IDENTIFIER][:1]


def _repeat(frame: pd.DataFrame, keys: list[int]) -> bool:
    return bool(frame.iloc[:, keys].set_axis(keys, axis=1).ffill().duplicated().any())


def _index(keys: pd.DataFrame, notes: list[Phrase]) -> pd.Index:
    levels = []
    for place, (name, column) in enumerate(keys.items()):
        if column.hasnans and place < keys.shape[1] - 1:
            column = column.ffill()
            notes.append(Phrase("Filled the blanks among the row names from the row above."))
        if column.dtype.kind == "f" and not column.hasnans:
            column = as_integers(column)
        elif column.dtype == object or column.hasnans:
            column = as_text(column.astype(object)).fillna("")
        level = pd.Index(column.array, name=name if isinstance(name, str) and name else None)
        levels.append(as_dates(level, notes))
    index = levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)
    if len(index.array.unique() if len(levels) == 1 else index.unique()) < len(index):
        repeated = index[index.duplicated()].unique().to_flat_index()
        notes.append(Phrase("Some row names repeat: {names}.", names=joined(repeated, 5)))
    return index


def _distinct(headings: pd.Index, notes: list[Phrase]) -> list[str]:
    """The headings, with new names for those that are blank or repeat an earlier one."""
    names, taken, seen = [], set(headings), Counter[str]()
    for place, heading in enumerate(headings):
        name = stem = heading or f"column_{place + 1}"
        seen[stem] += 1
        if seen[stem] > 1 or (not heading and stem in taken):
            while (name := f"{stem}_{seen[stem]}") in taken:
                seen[stem] += 1
        taken.add(name)
        names.append(name)
    if new := [name for name, heading in zip(names, headings, strict=True) if name != heading]:
        notes.append(Phrase(t"Renamed blank or repeated column names: {joined(pd.Index(new), 8)}."))
    return names
