"""What all figures share: their size and axes, and text that is shown as written."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, cast
from weakref import WeakSet

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.transforms import blended_transform_factory
from rich.cells import cell_len
lazy from matplotlib import pyplot as plt

from julei.compute.warning_filters import own_warning_filters
from julei.partition.partition import Partition
from julei.present.drawing.colors import fill_of, is_gray
from julei.present.drawing.look import LookKeywords, current_look, look_of, using
from julei.present.plot.fonts import families_for, find_fonts_when_drawn
from julei.text.errors import InputError
from julei.text.tables import printable, shortened
from julei.text.wording import Lang, Phrase, language

INCHES_PER_CHARACTER = 0.07  # Of a tick's label
LEAST_POINTS = 6.0  # In a figure of a given size, no text is smaller. Journals ask for this.
MOST_IN_LEGEND = 16
_LAYOUT_DPI = 300  # Text measured at a screen's coarse dpi would be too wide or too narrow.
_NARROW, _PAGE = 12 / 2.54, 24 / 2.54  # In inches: a journal's column is narrower; a page's height

type Style = dict[str, Any]  # Keywords for matplotlib
type Legend = list[tuple[Artist, Phrase]]

_HAN = re.compile(r"[\u4e00-\u9fff]+")
_offscreen = ContextVar("offscreen", default=False)
_in_panel = ContextVar("in_panel", default=False)
_made: WeakSet[Figure] = WeakSet()  # The figures that Julei made, and so may lay out


def figure_function[**P](draw: Callable[P, Axes]) -> Callable[P, Axes]:
    """Run a public drawing function in its `lang` and its look, one thread at a time."""
    known = draw.__code__.co_varnames[: draw.__code__.co_argcount + draw.__code__.co_kwonlyargcount]

    @wraps(draw)
    def drawn(*arguments: P.args, **keywords: P.kwargs) -> Axes:
        own: Any = {key: value for key, value in keywords.items() if key not in known}
        if unknown := own.keys() - LookKeywords.__optional_keys__:
            raise TypeError(f"{draw.__name__}() got an unexpected keyword {min(unknown)!r}")
        with own_warning_filters(), language(cast(Lang | None, keywords.get("lang"))):
            if own.get("size") is not None and keywords.get("ax") is not None:
                raise InputError("`size=` is for a new figure. Leave out `size=` or `ax=`.")
            with using(look_of(**own)):
                ax = draw(*arguments, **keywords)
            if not _offscreen.get():
                find_fonts_when_drawn(figure_of(ax))
            return ax

    return drawn


@contextmanager
def offscreen() -> Iterator[None]:
    """Keep the new figures away from pyplot, which would show them and hold on to them."""
    token = _offscreen.set(True)
    try:
        yield
    finally:
        _offscreen.reset(token)


def is_narrow() -> bool:
    """Whether the figure must fit one column of a journal."""
    size = current_look().size
    return size is not None and size.width < _NARROW


def points(usual: float) -> float:
    """The size of text that is usually this large. It is smaller in a figure of a given size."""
    if current_look().size is None:
        return usual
    return max(LEAST_POINTS, usual * (0.75 if is_narrow() else 0.9))


def names_that_fit(inches: float) -> int:
    """How many lines of the smallest text fit side by side."""
    return max(2, int(72 * inches / (1.1 * LEAST_POINTS)))


def most_height() -> float:
    """The height in inches that a figure of a given size may reach."""
    size = current_look().size
    assert size is not None
    return size.height or max(_PAGE, 1.4 * size.width)


def axes(
    ax: Axes | None, width: float, height: float, projection: str | None = None, least: float = 0
) -> Axes:
    """The user's axes, or new ones on a figure whose usual size is this, in inches.

    Given only a width, the figure keeps its shape, but grows to a square or to `least` inches
    rather than crowd its text.
    """
    if ax is not None:
        return ax
    if size := current_look().size:
        wanted = max(height * size.width / width, min(height, size.width), least)
        width, height = size.width, size.height or min(wanted, most_height())
    if _offscreen.get():
        figure = Figure((width, height), _LAYOUT_DPI, layout="constrained")
        FigureCanvasAgg(figure)  # Without a canvas, each text that is measured makes a new one.
    else:
        figure = plt.figure(figsize=(width, height), layout="constrained")
    _made.add(figure)
    return _plain(figure.add_subplot(projection=projection))


def figure_of(ax: Axes) -> Figure:
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def _plain(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    size_text(ax)
    return ax


def size_text(ax: Axes) -> None:
    """Fit the numbers along the axes to a figure of a given size."""
    if current_look().size:
        ax.tick_params(labelsize=points(9), length=2.5, pad=2)
        for axis in (ax.xaxis, ax.yaxis):
            axis.get_offset_text().set_fontsize(points(9))


def panels(
    ax: Axes, count: int, columns: int = 1, widths: Any = None, **shared: Axes
) -> list[Axes]:
    """Divide the area of `ax` into a grid of panels. `ax` becomes the first panel."""
    if count == 1:
        return [ax]
    rows, room, box = -(-count // columns), ax.get_subplotspec(), ax.get_position()
    grid = (
        room.subgridspec(rows, columns, width_ratios=widths)
        if room
        else GridSpec(rows, columns, None, box.x0, box.y0, box.x1, box.y1, width_ratios=widths)
    )
    ax.set_subplotspec(grid[0])
    return [ax, *(_plain(ax.figure.add_subplot(grid[i], **shared)) for i in range(1, count))]


def literal(texts: Iterable[str]) -> Style:
    """Text properties under which these texts appear as they are, in a font that has them."""
    return {"parse_math": False, "usetex": False, "fontfamily": families_for("".join(texts))}


def widest(labels: Iterable[str]) -> float:
    """About how many inches the longest of these labels takes."""
    return INCHES_PER_CHARACTER * max(map(cell_len, labels), default=0)


def _wrapped(text: str, width: int) -> str:
    """In lines of about `width` Latin letters. A Chinese character is as wide as two."""
    if cell_len(text) <= width:
        return text
    return textwrap.fill(text, max(1, width * len(text) // cell_len(text)))


def _letters_in(inches: float, size: float) -> int:
    return int(72 * inches / (0.58 * size))


def name_axis(axis: Axis, name: str | Phrase | None, width: int | None = None) -> None:
    """Label an axis, wrapped into lines of about `width` Latin letters if that is given."""
    text, style = printable(str(name or "")), dict[str, Any]()
    if current_look().size:
        ax, style = axis.axes, {"fontsize": points(10)}
        inches = ax.bbox.size[int(axis is ax.yaxis)] / ax.figure.dpi
        width = width or max(12, _letters_in(inches, points(10)))
    text = _wrapped(text, width) if width else text
    axis.set_label_text(text, **style, **literal(text))


def entitle(
    ax: Axes, title: Phrase | None, *details: Phrase | None, is_over_all: bool = False
) -> None:
    """The title, or the user's in its place, with any details on a second line.

    With `is_over_all`, it stands above all the panels, unless the figure is the user's.
    """
    figure, given = figure_of(ax), current_look().title
    lines = [str(title or "") if given is None else given]
    lines.append("; ".join(str(each) for each in details if each))
    if not (is_over_all and _is_whole(ax)):
        _set_title(ax, [*lines, *ax.get_title().splitlines()], points(10.5))  # With any remarks
    elif text := _lines(lines, figure.get_figwidth(), points(10.5)):
        figure.suptitle(text, fontsize=points(10.5), **literal(text))


def _is_whole(ax: Axes) -> bool:
    """Whether the drawing on these axes has one of Julei's figures to itself."""
    return figure_of(ax) in _made and not _in_panel.get()


def _lines(lines: list[str], inches: float, size: float) -> str:
    width = max(16, _letters_in(inches, size))
    return "\n".join(_wrapped(printable(line), width) for line in lines if line)


def _set_title(ax: Axes, lines: list[str], size: float) -> None:
    """In a figure of a given size the axes may be narrow, so the title takes the whole width."""
    figure, is_wide = figure_of(ax), _is_whole(ax) and current_look().size is not None
    room = figure.get_figwidth() if is_wide else 1.25 * ax.bbox.width / figure.dpi
    text = _lines(lines, room, size)
    # Without `y`, matplotlib measures every tick's label at each draw, to keep the title clear.
    is_clear = _is_whole(ax) and ax.name != "3d"
    style: Style = {"y": 1.0} if is_clear else {}
    title = ax.set_title(text, fontsize=size, wrap=not is_wide, **style, **literal(text))
    if is_wide:
        title.set_transform(blended_transform_factory(figure.transFigure, title.get_transform()))


def entitle_all(ax: Axes) -> None:
    """Put the user's title above panels that have titles of their own."""
    text = printable(current_look().title or "")
    if figure_of(ax) in _made:
        figure_of(ax).suptitle(text, fontsize=points(12), wrap=True, **literal(text))
    else:
        entitle(ax, None)


@contextmanager
def in_panels() -> Iterator[None]:
    """Draw whole figures as panels of another. Each keeps its own title, above its own axes."""
    token = _in_panel.set(True)
    try:
        with using(current_look()._replace(title=None)):
            yield
    finally:
        _in_panel.reset(token)


def remark(ax: Axes, said: Phrase) -> None:
    """Say above the axes what could not be shown."""
    size = float(ax.title.get_fontsize()) if ax.get_title() else points(8)
    _set_title(ax, [*ax.get_title().splitlines(), str(said)], size)


def unnamed_note(count: int, total: int) -> Phrase:
    return Phrase(t"No room for {count:,} of {total:,} names")


def footnote(ax: Axes, *notes: Phrase | None) -> None:
    """Say in small print beneath the axes what could not be shown, a line for each note."""
    size = points(8)
    inches = figure_of(ax).get_figwidth() * 0.8 if _is_whole(ax) else ax.bbox.width / ax.figure.dpi
    if text := _lines([str(note or "") for note in notes], inches, size):
        ax.set_xlabel(text, fontsize=size, **literal(text))


def share_beside(ax: Axes, names: Sequence[str], inches: float) -> float:
    """The share of the axes' present width that is left beside these names and further inches."""
    if not _is_whole(ax):
        return 1.0
    figure = figure_of(ax)
    left = figure.get_figwidth() - widest(names) * points(9) / 9 - inches
    return float(np.clip(left * figure.dpi / ax.bbox.width, 0.2, 1))


def name_ticks(
    axis: Axis, labels: Sequence[str], most: int = 300, share: float = 1, is_scale: bool = False
) -> list[Text]:
    """Label the places 0, 1, 2, ..., which take this `share` of the axis.

    Labels that would collide are rotated, or if all are Chinese, written downwards. If there are
    more than `most` or than fit, some are skipped and a remark says so, unless `is_scale`: they
    only mark places on a scale, or the caller counts them itself.
    """
    if not labels:
        axis.set_ticks([])
        return []
    ax, least = axis.axes, 4.0
    is_across = axis is ax.xaxis
    length = share * ax.bbox.size[0 if is_across else 1] / ax.figure.dpi
    if current_look().size:
        most, least = min(most, names_that_fit(length)), LEAST_POINTS
    places = range(0, len(labels), -(-len(labels) // most))
    shown, inches, usual = [labels[place] for place in places], length / len(places), points(9)
    if len(shown) < len(labels) and not is_scale:
        remark(ax, unnamed_note(len(labels) - len(shown), len(labels)))
    is_crowded = is_across and widest(shown) * usual / 9 + 0.06 > inches
    size = usual if is_across and not is_crowded else float(np.clip(66 * inches, least, usual))
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    turn: Style = {}
    if is_crowded:
        turn = slant if inches > 0.4 else {"rotation": 90}
    if is_crowded and inches <= 0.4 and all(map(_HAN.fullmatch, shown)):
        shown, turn = ["\n".join(label) for label in shown], {"linespacing": 1.0}
        size = float(np.clip(56 * inches, least, usual))  # Leave a gap between the columns.
    axis.set_ticks(places, shown, fontsize=size, **turn, **literal(shown))
    return [tick.label1 for tick in axis.get_major_ticks(len(places))]


def write(ax: Axes, text: str | Phrase, at: Any, offset: Any = (0, 0), **style: Any) -> Text:
    """Write text at a position, moved by `offset` in typographic points."""
    text = str(text)
    style = {"ha": "center", "va": "center", **style, **literal(text)}
    style["fontsize"] = points(style.get("fontsize", 8))
    return ax.annotate(text, at, offset, textcoords="offset points", **style)


def number_fill(ax: Axes, cluster: int, at: Any) -> None:
    """Write a cluster's number on an area that has its fill."""
    style: Style = {"color": "white"}
    if is_gray():
        style = {"color": "black", "bbox": {"fc": "white", "lw": 0, "boxstyle": "square,pad=0.08"}}
    style |= {"fontsize": 7, "weight": "bold", "va": "center_baseline", "in_layout": False}
    write(ax, str(cluster + 1), at, **style)


def legend(ax: Axes, entries: Legend, is_below: bool = False, **placement: Any) -> None:
    """Add a legend, by default to the right of the axes, or below a narrow figure."""
    if not entries:
        return
    handles, labels = [each for each, _ in entries], [str(label) for _, label in entries]
    figure = figure_of(ax)
    style: Style = {"frameon": False, "fontsize": points(9)}
    if (is_below or is_narrow()) and _is_whole(ax):
        each = (widest(labels) + 0.4) * points(9) / 9
        columns = max(1, min(len(labels), int(figure.get_figwidth() / each)))
        box = figure.legend(
            handles, labels, loc="outside lower center", ncols=columns, columnspacing=1,
            handletextpad=0.4, borderpad=0, **style,
        )  # fmt: skip
    else:
        if is_below:
            placement = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.2), "ncols": 3}
        placement = placement or {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}
        box = ax.legend(handles, labels, **style, **placement)
    for text in box.get_texts():
        text.set(**literal(labels))


def legend_height(entries: int) -> float:
    """The inches that a legend of this many entries adds below a narrow figure."""
    return 0.15 * -(-min(entries, MOST_IN_LEGEND + 2) // 2)


def cluster_labels(partition: Partition) -> list[Phrase]:
    """Each cluster's name or number, with its size."""
    sizes = partition.sizes
    if partition.names is None:
        template = "Cluster {number} (n = {size:,})"
        return [Phrase(template, number=i, size=size) for i, size in enumerate(sizes, 1)]
    names = zip(shortened(partition.names), sizes, strict=True)
    return [Phrase("{name} (n = {size:,})", name=name, size=size) for name, size in names]


def names_key(partition: Partition | None) -> Legend:
    """For a figure that numbers the clusters, the name of each number, if they have names."""
    if partition is None or partition.names is None:
        return []
    return [
        (Patch(**fill_of(cluster)), Phrase("{number}: {name}", number=cluster + 1, name=name))
        for cluster, name in enumerate(shortened(partition.names))
    ]


def variables_note(count: int, total: int) -> Phrase | None:
    template = "The {count} of {total:,} variables in which the clusters differ most"
    return Phrase(template, count=count, total=total) if count < total else None
