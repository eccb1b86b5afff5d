"""Filling in the report's template."""

import base64
import io
from importlib import metadata
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import jinja2
import pandas as pd

from julei.hierarchy.tree.tree import Tree
from julei.partition.partition import Partition
from julei.partition.tables import listed_members
from julei.present.analysis import Analysis
from julei.present.drawing.colors import PALETTE
from julei.present.drawing.look import current_look
from julei.present.figures import Drawing, figures_of
from julei.present.handout import Handout
from julei.present.report.charts import charts_of
from julei.present.report.explorer import explorer_data
from julei.present.report.tables import MOST_CHARACTERS, MOST_ROWS, Shown, Tables, roster
from julei.present.traits import traits
from julei.text.tables import is_step, printable
from julei.text.wording import Phrase, current_language, heading, title
lazy from julei.present.formats.picture import write_figure

_FOLDER = Path(__file__).parent
_DPI = 160
_MOST_NAMES = 120  # The total in the table of members beside the scatter plot
_MOST_VALUES = 200_000  # In larger data, what needs a pass over the rows stays at the chosen k.
_BY_MERGE = ("history", "edges", "levels")  # A tree's tables whose last rows matter most
_FOR_ANOTHER_K = MOST_CHARACTERS // 8  # The size of a table that the slider brings into view


class _Version(NamedTuple):
    """A table as it is for one k."""

    k: int | None  # None if it holds for every k
    shown_at: list[int]  # The slider's values
    table: Shown


def write_report(analysis: Analysis, stream: BinaryIO) -> None:
    handout, layout = Handout(analysis), Tables()
    analysis, cuts = handout.analysis, handout.cuts
    summary = list(analysis.summary())
    headline = printable(current_look().title or str(summary.pop(0)))
    figures, following, explorer = figures_of(analysis), _following(handout), None
    if cuts:
        charts = charts_of(analysis, cuts, following, figures)
        explorer = explorer_data(analysis, cuts) | {"charts": charts, "roster": roster(cuts)}
        drawn = {"dendrogram", "scatter", *charts}
        figures = {name: draw for name, draw in figures.items() if name not in drawn}
    tables = handout.tables()
    if explorer and explorer["roster"] and list(tables.get("labels", ())) == ["cluster"]:
        del tables["labels"]  # The script makes this table from the roster.
    pictures = {name: _picture(draw) for name, draw in figures.items()}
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
        source=lambda name: (_FOLDER / name).read_text("utf-8"),
        lang=current_language(),
        version=metadata.version("julei"),
        palette=PALETTE,
        copied=Phrase("Rows copied: {count}.", count="{count}"),
        headline=headline,
        summary=summary,
        reading=handout.reading,
        command=analysis.command,
        advice=analysis.advice,
        pictures=pictures,
        tables=_versions(handout, tables, following, layout),
        notes=handout.notes,
        by_merge=_by_merge(analysis),
        cuts={k: _described(cut, layout) for k, cut in cuts.items()},
        explorer=explorer,
    )
    stream.write(page.encode(errors="replace"))


def _following(handout: Handout) -> dict[int, Partition]:
    """The cuts for which every figure and table is made."""
    if (chosen := handout.analysis.grouping) is None:
        return {}
    coordinates = chosen.space.coordinates
    values = coordinates.table.values.size if coordinates else len(chosen.space)
    return handout.cuts if values <= _MOST_VALUES else {chosen.k: chosen}


def _picture(draw: Drawing) -> dict[str, Any]:
    """A PNG of a figure that the script cannot draw, and its width on the screen."""
    write_figure(draw, "png", stream := io.BytesIO(), _DPI)
    png = stream.getvalue()
    pixels = int.from_bytes(png[16:20])
    return {"png": base64.b64encode(png).decode(), "width": round(pixels * 96 / _DPI)}


def _by_merge(analysis: Analysis) -> tuple[str, ...]:
    return _BY_MERGE if isinstance(analysis.result, Tree) else ()


def _versions(
    handout: Handout,
    tables: dict[str, pd.DataFrame],
    following: dict[int, Partition],
    layout: Tables,
) -> dict[str, list[_Version]]:
    """Each table for each k. The chosen k's is shown wherever the slider's k has none."""
    analysis, chosen = handout.analysis, handout.analysis.grouping
    others = {
        k: cut.tables() | handout.described(cut)
        for k, cut in following.items()
        if cut is not chosen
    }
    of_chosen = {*chosen.tables(), *handout.described(chosen)} if chosen else set()
    versions = {}
    for key, table in tables.items():
        if key == "traits":  # It stands under the scatter.
            continue
        shown = layout.shown(table, from_end=key in _by_merge(analysis))
        if chosen and (key in of_chosen or (is_step(table) and analysis.result is chosen)):
            own = {k: each[key] for k, each in others.items() if key in each and key != "labels"}
            versions[key] = [_Version(chosen.k, [k for k in handout.cuts if k not in own], shown)]
            for k, other in own.items():
                versions[key].append(_Version(k, [k], layout.shown(other, most=_FOR_ANOTHER_K)))
        else:
            versions[key] = [_Version(None, [], shown)]
    return versions


def _described(cut: Partition, layout: Tables) -> dict[str, Any]:
    """What the page shows of one k beside the scatter and under it."""
    tables = [next(iter(cut.highlights().values()))]
    if "members" in tables[0] and len(cut.space) > _MOST_NAMES:
        tables[0]["members"] = listed_members(cut, max(8, _MOST_NAMES // cut.k))
    if 1 < cut.k <= MOST_ROWS:
        tables.append(traits(cut).drop(columns="size"))
    members, *apart = (layout.shown(table, most=_FOR_ANOTHER_K) for table in tables)
    return {"findings": cut.findings(), "members": members, "traits": apart}
