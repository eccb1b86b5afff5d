"""Naming the points of a scatter plot, with no name on top of another or of a point."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from julei.compute.arrays import Floats
from julei.present.plot import canvas

# The places tried for a name, in order: these directions, at each of these gaps in points
_DIRECTIONS = np.array([
    (0, 1), (0, -1), (1, 0), (-1, 0), (0.8, 1), (-0.8, 1), (0.8, -1), (-0.8, -1),
    (1, 0.5), (-1, 0.5), (1, -0.5), (-1, -0.5), (0.4, 1), (-0.4, 1), (0.4, -1), (-0.4, -1),
])  # fmt: skip
_GAPS = np.array([3.5, 8, 13, 19, 26, 34, 44])
_POINT_RADIUS = 2.5


def name_points(ax: Axes, points: Floats, names: Sequence[str], colors: Sequence[str]) -> None:
    """A name that stands away from its point gets a line to it. A remark counts any left off."""
    texts = [
        canvas.write(
            ax, name, point, fontsize=7, color=color, in_layout=False, annotation_clip=False
        )
        for name, point, color in zip(names, points, colors, strict=True)
    ]
    unit = ax.figure.dpi / 72
    halves = np.array([text.get_window_extent().size for text in texts]) / (2 * unit) + (0.7, 0.1)
    offsets = _offsets(ax, points, halves)
    if np.isnan(offsets).any():
        # The remark takes room from the axes, so the names are placed again beneath it.
        title = ax.get_title()
        canvas.remark(ax, canvas.unnamed_note(len(names), len(names)))
        offsets = _offsets(ax, points, halves)
        ax.title.set_text(title)
        canvas.remark(ax, canvas.unnamed_note(np.isnan(offsets[:, 0]).sum(), len(names)))
    for text, point, offset, half, color in zip(
        texts, points, offsets, halves, colors, strict=True
    ):
        if np.isnan(offset[0]):
            text.remove()
            continue
        text.set_position(tuple(offset))
        nearest = np.clip(0, offset - half, offset + half)
        if (np.abs(nearest) > _GAPS[0] + 0.01).any():
            line = {"arrowstyle": "-", "lw": 0.35, "color": color, "shrinkA": 0, "shrinkB": 2.5}
            canvas.write(ax, "", point, tuple(nearest), arrowprops=line, in_layout=False)


def _offsets(ax: Axes, points: Floats, halves: Floats) -> Floats:
    """From each point to the middle of its name, in typographic points; NaN if there is no room.

    Every name tries the nearest places before any name tries further ones.
    """
    canvas.figure_of(ax).draw_without_rendering()
    unit = ax.figure.dpi / 72
    places, frame = ax.transData.transform(points) / unit, np.array(ax.bbox.extents) / unit
    marks = np.vstack([ax.transData.transform(line.get_xydata()) / unit for line in ax.lines])
    taken = np.hstack([marks - _POINT_RADIUS, marks + _POINT_RADIUS])
    offsets = np.full(places.shape, np.nan)
    for gap in _GAPS:
        for name in np.flatnonzero(np.isnan(offsets[:, 0])):
            tried = _DIRECTIONS * (halves[name] + gap)
            low, high = places[name] + tried - halves[name], places[name] + tried + halves[name]
            covers = ((low[:, None] < taken[:, 2:]) & (high[:, None] > taken[:, :2])).all(axis=2)
            is_free = ~covers.any(axis=1) & ((low > frame[:2]) & (high < frame[2:])).all(axis=1)
            if is_free.any():
                first = is_free.argmax()
                offsets[name], taken = tried[first], np.vstack([taken, [*low[first], *high[first]]])
    return offsets
