"""The page's tables: the part that is shown, and the whole for copying."""

import math
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from julei.data.objects import for_people
from julei.partition.partition import Partition
from julei.present.formats.csv_lines import fields_of
from julei.present.report.axes import Json
from julei.text.tables import as_html, columns_of, is_step, printable, texts
from julei.text.wording import Phrase, heading

# However many rows there are, the tables are kept within these, and so the page within 10 MB.
MOST_ROWS, _MOST_COLUMNS, _MOST_CELLS, MOST_CHARACTERS = 1000, 120, 15_000, 250_000
_MOST_WHOLE_CELLS, _MOST_WHOLE_CHARACTERS = 100_000, 2_000_000  # In one table, and in all
_MOST_LISTED, _MOST_LISTED_CHARACTERS = 50_000, 1_000_000


class Shown(NamedTuple):
    html: Markup
    is_partial: bool
    whole: list[Json] | None  # The columns of a partial table, if the page has room for them


class Tables:
    """Lays out one page's tables, which share the room for rows that are not shown."""

    def __init__(self) -> None:
        self._room = _MOST_WHOLE_CHARACTERS

    def shown(
        self, table: pd.DataFrame, from_end: bool = False, most: float = MOST_CHARACTERS
    ) -> Shown:
        rows = min(MOST_ROWS, _MOST_CELLS // min(max(1, table.shape[1]), _MOST_COLUMNS))
        most = math.inf if is_step(table) else most  # A step of the working is always whole.
        while len(html := as_html(table, rows, _MOST_COLUMNS, from_end)) > most and rows > 1:
            rows = max(1, min(rows, len(table)) * int(most) // len(html) - 1)
        is_partial = not is_step(table) and (len(table) > rows or table.shape[1] > _MOST_COLUMNS)
        return Shown(Markup(html), is_partial, self._whole(table) if is_partial else None)

    def _whole(self, table: pd.DataFrame) -> list[Json] | None:
        if table.size > _MOST_WHOLE_CELLS:
            return None
        columns: list[Json] = [
            {"isNumber": is_number, "cells": [printable(cell) for cell in (title, *cells)]}
            for title, cells, is_number, *_ in columns_of(table)
        ]
        size = sum(len(cell) + 3 for column in columns for cell in column["cells"])
        if size > self._room:
            return None
        self._room -= size
        return columns


def _fields(names: list[str]) -> list[str]:
    return [field.decode() for field in fields_of(pd.Series(names, dtype=object))]


def roster(cuts: dict[int, Partition]) -> Json | None:
    """Every input row with its cluster at each k, to search and download. None if too large."""
    first = next(iter(cuts.values()))
    objects = first.space.objects
    if any(cut.why_unlisted for cut in cuts.values()) or len(objects.names) > _MOST_LISTED:
        return None
    names = [heading(objects.noun), *texts(for_people(objects.names))]
    if sum(map(len, names)) > _MOST_LISTED_CHARACTERS:
        return None
    shown = [printable(name) for name in names]
    fields = _fields(names)
    return {
        "heading": shown[0],
        "names": shown[1:],
        # The names that a CSV file must write differently, by row. The heading is row -1.
        "fields": {row - 1: field for row, field in enumerate(fields) if field != shown[row]},
        "labels": [cut.labels.tolist() for cut in cuts.values()],
        "clusterFields": [_fields(cut.shown_names) for cut in cuts.values()],
        "mostRows": MOST_ROWS,
        "all": str(Phrase("All clusters")),
        "partial": str(
            Phrase("The first {most:,} are shown. Copy or download to get all.", most=MOST_ROWS)
        ),
    }
