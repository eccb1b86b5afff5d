"""Naming the columns of a table, and choosing those that name its rows."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from julei.data.columns import numeric, positions
from julei.data.files import words
from julei.data.files.cells import as_categories, as_integers, as_text
from julei.data.files.dates import as_dates
from julei.data.objects import joined
from julei.text.errors import InputError, shown
from julei.text.wording import Phrase

_PLACEHOLDERS = (-999, -999.9, -9999, -99999)


def named(
    body: pd.DataFrame, headings: list[str] | None, id: str | int | None, notes: list[Phrase]
) -> pd.DataFrame:
    """The table with its row names in the index. `headings` go with its columns in order."""
    frame = body.reset_index(drop=True).set_axis(headings or range(body.shape[1]), axis=1)
    if id is None:
        frame = _without_idle_columns(frame, notes)
    keys = _found_keys(frame) if id is None else _given_keys(frame, id)
    index = _index(frame.iloc[:, keys], notes) if keys else frame.index
    if keys and id is None:
        titles = [frame.columns[j] if headings and frame.columns[j] else f"#{j + 1}" for j in keys]
        template = 'Row names are from column {names} (`id=` overrides; `id="none"` for none).'
        notes.append(Phrase(template, names=", ".join(titles)))
    is_leading = keys == list(range(len(keys)))  # A slice is not copied.
    others = slice(len(keys), None) if is_leading else np.delete(np.arange(frame.shape[1]), keys)
    frame = frame.iloc[:, others].set_axis(index)
    if id is not None:
        frame = _without_idle_columns(frame, notes)
    for place, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.StringDtype):
            frame.isetitem(place, as_categories(frame.iloc[:, place]).array)
    frame.columns = _distinct(frame.columns, notes) if headings else pd.RangeIndex(frame.shape[1])
    _warn(frame, id is None, notes)
    return frame


def _without_idle_columns(frame: pd.DataFrame, notes: list[Phrase]) -> pd.DataFrame:
    """Without the empty columns, and the unnamed ones at the right that hold only jottings."""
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
                    f"`id=` takes a column's name, its number from 1 to {frame.shape[1]:,}, or "
                    f"none; got {part}."
                )
            keys.append(int(part) - 1)
        else:
            keys += positions("`id=`", part, frame.columns)
    return list(dict.fromkeys(keys))


def _found_keys(frame: pd.DataFrame) -> list[int]:
    if frame.shape[1] < 2:
        return []
    first = frame.iloc[:, 0]
    if not (_is_text(first) or _is_key(first) or _counts(first) or _is_position(first)):
        return _lone_text(frame)
    lone = _lone_text(frame.iloc[:, 1:]) if _is_text(first) and not first.hasnans else []
    if lone and not first.is_unique:  # The first column holds groups.
        return [lone[0] + 1]
    # More keys may follow, as the year follows the province in a panel.
    keys, texts = [0], []
    for place in range(1, frame.shape[1] - 1):
        column = frame.iloc[:, place]
        is_doubtful = _is_text(column) or words.PERHAPS_KEY.fullmatch(str(column.name))
        if _is_key(column) and (not is_doubtful or _repeat(frame, keys)):
            keys.append(place)
        elif _is_text(column):
            texts.append(place)
        else:
            break
    is_merged = first.hasnans and pd.notna(first.iloc[0])
    is_category = (
        _is_text(first) and first.name != "" and not words.CORNER.fullmatch(str(first.name))
    )
    if not texts or (keys == [0] and is_category and not is_merged) or not _repeat(frame, keys):
        return keys
    longer = sorted([*keys, texts[0]])
    return keys if _repeat(frame, longer) else longer


def _is_text(column: pd.Series) -> bool:
    if column.dtype.kind == "b" or (len(column) and column.iloc[0] in words.TRUTHS):
        return False
    try:
        return numeric(column) is None
    except InputError:  # Numbers with a few stray cells, which are reported if they are used
        return False


def _is_key(column: pd.Series) -> bool:
    if not isinstance(column.name, str):
        return False
    if not column.name:
        return True
    if not words.KEY.fullmatch(column.name):
        return False
    is_dated = re.search("year|date|年|日期", column.name, re.IGNORECASE)
    is_compound = re.search(r"\b(NO|index)\b", column.name, re.ASCII)  # Nitric oxide; a price index
    return bool(
        is_dated or not is_compound or column.dtype.kind != "f" or not (column % 1 > 0).any()
    )


def _steps(column: pd.Series) -> np.ndarray:
    return np.diff(column.to_numpy(float, na_value=np.nan) if column.dtype.kind in "iuf" else [])


def _counts(column: pd.Series) -> bool:
    """Whether a column counts in equal steps, over five rows or more."""
    with np.errstate(invalid="ignore"):
        return all(
            len(steps) >= 4 and steps[0] != 0 and np.allclose(steps, steps[0], rtol=1e-6, atol=0)
            for steps in map(_steps, (column[:5], column))
        )


def _is_position(column: pd.Series) -> bool:
    if not words.POSITION.fullmatch(str(column.name)):
        return False
    steps = _steps(column)
    return bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))


def _lone_text(frame: pd.DataFrame) -> list[int]:
    """The column of distinct names, if there is just one."""
    columns = ((j, frame.iloc[:, j]) for j, t in enumerate(frame.dtypes) if t.kind not in "biuf")
    found = [j for j, x in columns if _is_text(x) and not x.hasnans and x.is_unique]
    return found if len(found) == 1 else []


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
    """The headings, with a name for each column that has none, or that of an earlier one."""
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
        template = "Named the columns whose names were blank or repeated: {names}."
        notes.append(Phrase(template, names=joined(pd.Index(new), 8)))
    return names


def _warn(frame: pd.DataFrame, about_keys: bool, notes: list[Phrase]) -> None:
    """Point out the numbers that are kept as variables, but may be meant otherwise."""
    numbers = frame.select_dtypes("number")
    keys = [name for name in numbers if words.KEY.fullmatch(str(name)) and _is_key(numbers[name])]
    if keys and about_keys and frame.shape[1] > 1:
        template = "Kept as variables, though named like keys: {names} (`id=` takes them out)."
        notes.append(Phrase(template, names=joined(pd.Index(keys), 8)))
    lowest = _lowest(numbers)
    for name, value in lowest[lowest.isin(_PLACEHOLDERS)][:1].items():
        template = "Kept {value:g} in column {name} as a number. If it means missing, empty it."
        notes.append(Phrase(template, value=value, name=shown(name)))


def _lowest(numbers: pd.DataFrame) -> pd.Series:
    """The least of each column. For long columns, NumPy finds it several times sooner."""
    if len(numbers) < 10_000:
        return numbers.min()
    least = [np.fmin.reduce(x.to_numpy(float)) for _, x in numbers.items()]
    return pd.Series(least, numbers.columns, float)
