"""Filling in the report's template."""

import base64
import io
from importlib import metadata
from pathlib import Path
from typing import Any, BinaryIO

import jinja2
import pandas as pd
from markupsafe import Markup

from julei.hierarchy.tree.tree import Tree
from julei.partition.partition import Partition
from julei.partition.tables import listed_members
from julei.present.analysis import Analysis
from julei.present.drawing.colors import PALETTE
from julei.present.figures import Drawing, figures_of
from julei.present.formats.picture import write_figure
from julei.present.handout import Handout
from julei.present.report.explorer import explorer_data
from julei.present.traits import traits
from julei.text.tables import MOST_ROWS, as_html, printable
from julei.text.wording import Phrase, current_language, heading, title

_FOLDER = Path(__file__).parent
_DPI = 160
# However many rows there are, a table is kept within these, and so the page within 10 MB.
_MOST_ROWS, _MOST_COLUMNS, _MOST_CELLS, _MOST_CHARACTERS = 1000, 120, 15_000, 250_000
_MOST_NAMES = 120  # The total in the table of members beside the scatter plot
_BY_MERGE = ("history", "edges", "levels")  # A tree's tables whose last rows matter most


def write_report(analysis: Analysis, stream: BinaryIO) -> None:
    handout = Handout(analysis)
    analysis, cuts = handout.analysis, handout.cuts
    headline, *summary = analysis.summary()
    figures = {name: _picture(draw) for name, draw in figures_of(analysis).items()}
    by_merge = _BY_MERGE if isinstance(analysis.result, Tree) else ()
    tables = {
        key: _table(table, _MOST_ROWS, from_end=key in by_merge)
        for key, table in handout.tables().items()
    }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(str(value)) if isinstance(value, Phrase) else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    page = environment.get_template("page.html").render(
        Phrase=Phrase,
        heading=heading,
        title=title,
        lang=current_language(),
        version=metadata.version("julei"),
        palette=PALETTE,
        headline=headline,
        summary=summary,
        reading=handout.reading,
        command=analysis.command,
        advice=analysis.advice,
        criteria=figures.pop("criteria", None) if analysis.advice else None,
        figures=figures,
        tables=tables,
        by_merge=by_merge,
        cuts={k: _described(cut) for k, cut in cuts.items()},
        explorer=explorer_data(analysis, cuts) if cuts else None,
    )
    stream.write(page.encode(errors="replace"))


def _picture(draw: Drawing) -> dict[str, Any]:
    """A PNG, which pastes into Word, and its width on the screen."""
    write_figure(draw, "png", stream := io.BytesIO(), _DPI)
    png = stream.getvalue()
    pixels = int.from_bytes(png[16:20])
    return {"png": base64.b64encode(png).decode(), "width": round(pixels * 96 / _DPI)}


def _table(
    table: pd.DataFrame, rows: int, from_end: bool = False, most: int = _MOST_CHARACTERS
) -> Markup:
    rows = min(rows, _MOST_CELLS // min(max(1, table.shape[1]), _MOST_COLUMNS))
    while len(html := as_html(table, rows, _MOST_COLUMNS, from_end)) > most and rows > 1:
        rows = max(1, min(rows, len(table)) * most // len(html) - 1)
    return Markup(html)


def _described(cut: Partition) -> dict[str, Any]:
    """What the page shows of one k."""
    tables = [next(iter(cut.highlights().values()))]
    if "members" in tables[0] and len(cut.space) > _MOST_NAMES:
        tables[0]["members"] = listed_members(cut, max(8, _MOST_NAMES // cut.k))
    if 1 < cut.k <= _MOST_ROWS:
        tables.append(traits(cut).drop(columns="size"))
    members, *apart = (_table(table, MOST_ROWS, most=_MOST_CHARACTERS // 8) for table in tables)
    return {"findings": cut.findings(), "members": members, "traits": apart}
