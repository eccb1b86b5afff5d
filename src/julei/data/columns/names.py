"""Finding the columns that the user names, singly or as ranges."""

import re
from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

from julei.data import foreign
from julei.data.selection import Names
from julei.text.errors import InputError, listed, shown, suggestion

_DASH = re.compile(r"\s*(?:--?|[–—~～])\s*")


def _as_list(wanted: Names) -> list[Any]:
    wanted = foreign.in_pandas(wanted)
    is_many = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    return list(wanted) if is_many else [wanted]


def with_ranges(wanted: Names, available: pd.Index) -> list[Any]:
    """The names, with each `first-last` spelt out as the columns from the one to the other.

    >>> with_ranges(["rain-wind", "x1-x2"], pd.Index(["x1", "rain", "heat", "wind", "x2"]))
    ['rain', 'heat', 'wind', 'x1', 'x2']
    """
    return [
        name
        for each in _as_list(wanted)
        for name in (_range(each, available) if isinstance(each, str) else [each])
    ]


def _range(text: str, available: pd.Index) -> list[Any]:
    if text in available or not _DASH.search(text):
        return [text]
    written = list(map(str, available))
    if found := re.fullmatch(r"(\D+)(\d+)-\1(\d+)", text):  # As in SAS, x1-x3 goes by number.
        numbers = range(int(found[2]), int(found[3]) + 1)[: len(written) + 1]
        run = [f"{found[1]}{number:0{len(found[2])}}" for number in numbers]
        if run and set(run) <= set(written):
            return run
    for dash in _DASH.finditer(text):
        first, last = text[: dash.start()], text[dash.end() :]
        if first in written and last in written:
            start, stop = sorted([written.index(first), written.index(last)])
            return available[start : stop + 1].tolist()
    return [text]


def positions(argument: str, wanted: Names, available: pd.Index) -> list[int]:
    """Where the named columns are."""
    names = _as_list(wanted)
    places: dict[Hashable, list[int]] = {}
    for place, name in enumerate(available.tolist()):
        places.setdefault(name, []).append(place)
    found = []
    for name in names:
        matches = places.get(name, []) if isinstance(name, Hashable) else []
        if not matches:
            raise InputError(
                t"{argument} names {shown(name)}, which is not among the columns "
                t"{listed(available, 12)}.{suggestion(name, available)}"
            )
        if len(matches) > 1:
            raise InputError(t"Several columns are named {shown(name)}. Rename all but one.")
        found.append(matches[0])
    if len(set(found)) < len(found):
        twice = next(place for place in found if found.count(place) > 1)
        raise InputError(t"{argument} names {shown(available[twice])} twice.")
    return found
