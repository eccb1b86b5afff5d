"""What the user says about the values in a file: which mean missing, and how text is ordered."""

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd

from julei.data.codes import are_codes, keeps_spelling
from julei.data.files.cells import as_text, number, tidy
from julei.data.selection import Codes
from julei.text.errors import InputError, listed, shown, suggestion

Orders = Iterable[str] | Iterable[Iterable[str]] | str | None

_COMMA = re.compile("[,，]")


class Missing(NamedTuple):
    numbers: list[float]
    words: frozenset[str]


def missing_codes(na: Codes) -> Missing:
    """The numbers and the words in `na`. By itself, `none` stands for no code at all."""
    given = (
        []
        if na is None
        else [na]
        if isinstance(na, str) or not isinstance(na, Iterable)
        else list(na)
    )
    numbers, words = [], set()
    for code in given if given != ["none"] else []:
        if isinstance(code, str):
            for part in _parts(code):
                if (value := number(part, ".")) is None:
                    words.add(part)
                else:
                    numbers.append(value)
        elif isinstance(code, Real) and not isinstance(code, bool):
            numbers.append(code)
        else:
            raise InputError(f"`na=` takes numbers or words, such as -999,ND; got {shown(code)}.")
    return Missing(numbers, frozenset(words))


def with_missing(frame: pd.DataFrame, missing: Missing, labels: Mapping[Any, Any]) -> pd.DataFrame:
    """The table with those cells emptied. `labels` gives the code of each label, by column."""
    if not (missing.numbers or missing.words):
        return frame
    frame = frame.copy(deep=False)
    for place, (name, column) in enumerate(frame.items()):
        if column.dtype.kind in "iuf":
            numbers = missing.numbers
            if column.dtype.itemsize == 4 and column.dtype.kind == "f":  # -999.9 is rounded there.
                numbers = pd.Series(numbers, dtype=float).astype(column.dtype).tolist()
            if (is_code := column.isin(numbers)).any():
                frame.isetitem(place, column.mask(is_code).array)
        elif column.dtype.kind == "O":
            frame.isetitem(place, _without_codes(column, missing, labels.get(name, {})).array)
    return frame


def _without_codes(column: pd.Series, missing: Missing, labels: Mapping[Any, Any]) -> pd.Series:
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    answers = column.cat.categories if is_categorical else column.dropna().unique()
    codes = {
        answer
        for answer in answers
        for text in (tidy(answer), tidy(labels.get(answer, answer)))
        if text in missing.words or number(text, ".") in missing.numbers
    }
    if not codes:
        return column
    if is_categorical:
        return column.cat.remove_categories(list(codes))
    column = column.mask(column.isin(codes))
    # The codes may be all that made text of a column of numbers.
    values = {answer: number(answer, ".") for answer in answers if answer not in codes}
    if None in values.values() or are_codes(map(str, values), keeps_spelling(column.name)):
        return column
    return pd.to_numeric(column.map(values))


def with_order(frame: pd.DataFrame, order: Orders) -> pd.DataFrame:
    """Each column of text whose answers are all in one of the lists becomes an ordered category."""
    if not (orders := _orders(order)):
        return frame
    texts = {
        place: as_text(column.astype(object))
        for place, (_, column) in enumerate(frame.items())
        if column.dtype.kind == "O" and column.count()
    }
    answers = {place: column.dropna().unique().tolist() for place, column in texts.items()}
    frame = frame.copy(deep=False)
    # Where two lists fit a column, the shorter is set last, and stays.
    for levels in sorted(orders, key=len)[::-1]:
        fitting = [place for place, own in answers.items() if set(own) <= set(levels)]
        if not fitting:
            raise _misfit(levels, {frame.columns[place]: own for place, own in answers.items()})
        for place in fitting:
            frame.isetitem(place, pd.Categorical(texts[place], levels, ordered=True))
    return frame


def _parts(text: str) -> list[str]:
    return list(filter(None, map(tidy, _COMMA.split(text))))


def _orders(order: Orders) -> list[list[str]]:
    """One list of answers, or several. A text with commas is a list."""
    if order is None:
        return []
    given: list[Any] = (
        [order] if isinstance(order, str) or not isinstance(order, Iterable) else list(order)
    )
    if not all(_COMMA.search(x) if isinstance(x, str) else isinstance(x, Iterable) for x in given):
        given = [given]
    orders = [_parts(each) if isinstance(each, str) else list(map(tidy, each)) for each in given]
    for levels in orders:
        if len(set(levels)) < max(2, len(levels)):
            raise InputError(
                "`order=` takes two or more different answers from lowest to highest, such as "
                f"low,medium,high; got {listed(levels, 12)}."
            )
    return orders


def _misfit(levels: list[str], answers: dict[Any, list[str]]) -> InputError:
    """Name what keeps the nearest column from fitting."""
    start = f"`order=` lists {listed(levels, 12)}, but"

    def nearness(name: Any) -> tuple[int, int]:
        return len({*answers[name]} & {*levels}), -len(answers[name])

    if not answers:
        return InputError(
            f"{start} no column holds text. If the answers were taken for row names, give "
            '`id="none"`.'
        )
    name = max(answers, key=nearness)
    strays = [answer for answer in answers[name] if answer not in levels]
    return InputError(
        f"{start} no column holds only those. The nearest, {shown(name)}, has {listed(strays, 3)}."
        f"{suggestion(strays[0], levels)} Add it to the order, or give it as `na=` if it means "
        "missing."
    )
