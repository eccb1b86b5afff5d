"""`order=`: turning the text answers in a file into ordered categories."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from julei.data.files.cells import as_text, comma_separated, tidy
from julei.text.errors import InputError, listed, shown, suggestion

Orders = Iterable[str] | Iterable[Iterable[str]] | str | None

_COMMA = re.compile("[,，]")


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
    # Longest first, so that the shorter list wins where two fit the same column.
    for levels in sorted(orders, key=len)[::-1]:
        fitting = [place for place, own in answers.items() if set(own) <= set(levels)]
        if not fitting:
            raise _misfit(levels, {frame.columns[place]: own for place, own in answers.items()})
        for place in fitting:
            frame.isetitem(place, pd.Categorical(texts[place], levels, ordered=True))
    return frame


def _orders(order: Orders) -> list[list[str]]:
    """One list of answers, or several. A text with commas is a list."""
    if order is None:
        return []
    given: list[Any] = (
        [order] if isinstance(order, str) or not isinstance(order, Iterable) else list(order)
    )
    if not all(_COMMA.search(x) if isinstance(x, str) else isinstance(x, Iterable) for x in given):
        given = [given]
    orders = [
        comma_separated(each) if isinstance(each, str) else list(map(tidy, each)) for each in given
    ]
    for levels in orders:
        if len(set(levels)) < max(2, len(levels)):
            raise InputError(
                t"`order=` takes two or more different answers from lowest to highest, such as "
                t"low,medium,high; got {listed(levels, 12)}."
            )
    return orders


def _misfit(levels: list[str], answers: dict[Any, list[str]]) -> InputError:
    """The error for a list that fits no column. It names the stray answers of the nearest one."""

    def nearness(name: Any) -> tuple[int, int]:
        return len({*answers[name]} & {*levels}), -len(answers[name])

    if not answers:
        return InputError(
            t"`order=` lists {listed(levels, 12)}, but no column holds text. If the answers were "
            t'taken for row names, give `id="none"`.'
        )
    name = max(answers, key=nearness)
    strays = [answer for answer in answers[name] if answer not in levels]
    return InputError(
        t"`order=` lists {listed(levels, 12)}, but no column holds only those. The nearest, "
        t"{shown(name)}, has {listed(strays, 3)}.{suggestion(strays[0], levels)} Add it to the "
        t"order, or give it as `na=` if it means missing."
    )
