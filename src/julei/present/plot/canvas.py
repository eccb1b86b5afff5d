"""What all figures share: their axes, and text that is shown as written."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.text import Text
from rich.cells import cell_len
lazy from matplotlib import pyplot as plt

from julei.compute.warning_filters import own_warning_filters
from julei.present.plot.fonts import families_for
from julei.text.tables import printable
from julei.text.wording import Lang, Phrase, language

MARKERS = "os^Dv"  # Five shapes and twelve colours tell 60 clusters apart.
INCHES_PER_CHARACTER = 0.07  # Of a tick's label

type Style = dict[str, Any]  # Keywords for matplotlib
type Legend = list[tuple[Artist, Phrase]]

_HAN = re.compile(r"[\u4e00-\u9fff]+")
_offscreen = ContextVar("offscreen", default=False)


def figure_function[**P](draw: Callable[P, Axes]) -> Callable[P, Axes]:
    """Run a public drawing function in the language of its `lang`, one thread at a time."""

    @wraps(draw)
    def drawn(*arguments: P.args, **keywords: P.kwargs) -> Axes:
        with own_warning_filters(), language(cast(Lang | None, keywords.get("lang"))):
            return draw(*arguments, **keywords)

    return drawn


@contextmanager
def offscreen() -> Iterator[None]:
    """Keep the new figures away from pyplot, which would show them and hold on to them."""
    token = _offscreen.set(True)
    try:
        yield
    finally:
        _offscreen.reset(token)


def axes(ax: Axes | None, width: float, height: float, projection: str | None = None) -> Axes:
    """The user's axes, or new ones on a figure of this size in inches."""
    if ax is not None:
        return ax
    if _offscreen.get():
        figure = Figure((width, height), layout="constrained")
    else:
        figure = plt.figure(figsize=(width, height), layout="constrained")
    ax = figure.add_subplot(projection=projection)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def panels(ax: Axes, count: int, columns: int = 1, **shared: Axes) -> list[Axes]:
    """Divide the area of `ax` into a grid of panels. `ax` becomes the first panel."""
    if count == 1:
        return [ax]
    rows, room, box = -(-count // columns), ax.get_subplotspec(), ax.get_position()
    grid = (
        room.subgridspec(rows, columns)
        if room
        else GridSpec(rows, columns, left=box.x0, bottom=box.y0, right=box.x1, top=box.y1)
    )
    ax.set_subplotspec(grid[0])
    others = [ax.figure.add_subplot(grid[place], **shared) for place in range(1, count)]
    for other in others:
        other.spines[["top", "right"]].set_visible(False)
    return [ax, *others]


def literal(texts: Iterable[str]) -> Style:
    """Text properties under which these texts appear as they are, in a font that has them."""
    return {"parse_math": False, "usetex": False, "fontfamily": families_for("".join(texts))}


def widest(labels: Iterable[str]) -> float:
    """About how many inches the longest of these labels takes."""
    return INCHES_PER_CHARACTER * max(map(cell_len, labels), default=0)


def name_axis(axis: Axis, name: str | Phrase | None, width: int | None = None) -> None:
    """Label an axis, wrapped into lines of about `width` Latin letters if that is given."""
    text = printable(str(name or ""))
    if width and cell_len(text) > width:
        text = textwrap.fill(text, max(1, width * len(text) // cell_len(text)))
    axis.set_label_text(text, **literal(text))


def entitle(ax: Axes, title: Phrase, *details: Phrase | None) -> None:
    """A title, with any details on a second line."""
    lines = [str(title), "; ".join(str(each) for each in details if each)]
    text = "\n".join(printable(line) for line in lines if line)
    ax.set_title(text, fontsize=10.5, wrap=True, **literal(text))


def name_ticks(axis: Axis, labels: Sequence[str], most: int = 300) -> list[Text]:
    """Label the places 0, 1, 2, ..., skipping evenly if there are more than `most`.

    Labels that would collide are rotated, or if all are Chinese, written downwards.
    """
    if not labels:
        axis.set_ticks([])
        return []
    places = range(0, len(labels), -(-len(labels) // most))
    shown, ax = [labels[place] for place in places], axis.axes
    is_across = axis is ax.xaxis
    inches = ax.bbox.size[0 if is_across else 1] / ax.figure.dpi / len(places)
    is_crowded = is_across and widest(shown) + 0.06 > inches
    size = 9.0 if is_across and not is_crowded else float(np.clip(72 * inches, 4, 9))
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    turn: Style = {}
    if is_crowded:
        turn = slant if inches > 0.4 else {"rotation": 90}
    if is_crowded and inches <= 0.4 and all(map(_HAN.fullmatch, shown)):
        shown, turn = ["\n".join(label) for label in shown], {"linespacing": 1.0}
        size = float(np.clip(56 * inches, 4, 9))  # Leave a gap between the columns.
    axis.set_ticks(places, shown, fontsize=size, **turn, **literal(shown))
    return axis.get_ticklabels()


def write(ax: Axes, text: str | Phrase, at: Any, offset: Any = (0, 0), **style: Any) -> Text:
    """Write text at a position, moved by `offset` in typographic points."""
    text = str(text)
    style = {"fontsize": 8, "ha": "center", "va": "center", **style, **literal(text)}
    return ax.annotate(text, at, offset, textcoords="offset points", **style)


def legend(ax: Axes, entries: Legend, **placement: Any) -> None:
    """Add a legend, by default to the right of the axes."""
    if entries:
        labels = [str(label) for _, label in entries]
        placement = placement or {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}
        box = ax.legend([each for each, _ in entries], labels, frameon=False, **placement)
        for text in box.get_texts():
            text.set(fontsize=9, **literal(labels))


def cluster_label(cluster: int, size: int) -> Phrase:
    return Phrase("Cluster {number} (n = {size:,})", number=cluster + 1, size=size)


def variables_note(count: int, total: int) -> Phrase | None:
    template = "The {count} of {total:,} variables in which the clusters differ most"
    return Phrase(template, count=count, total=total) if count < total else None
