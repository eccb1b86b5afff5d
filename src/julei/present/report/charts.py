"""The criteria, profiles, heatmap and silhouettes, as marks for `draw.js` to put on the page.

A chart has a title, notes, a legend and panels. A panel has two axes and marks. A mark is a
`line`, `dots`, `rings`, an `area` or a dashed `rule`, with its colour and its points.
"""

import base64
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from julei.assess.advice import Advice
from julei.partition.partition import Partition
from julei.present.analysis import Analysis
from julei.present.drawing.bars import bars_of
from julei.present.drawing.colors import NEUTRAL, PALETTE
from julei.present.drawing.heat import color_limit, heat_of
from julei.present.drawing.profiles import profiles_of
from julei.present.drawing.projection import sample_note, sample_of
from julei.present.report.axes import Axis, Json, placed
from julei.present.report.explorer import cluster_name
from julei.text.wording import Phrase, heading

_MOST_COLUMNS = 500
_OUTLINE = 300  # About this many points outline the silhouettes of many objects.
_MOST_CELLS = 30_000  # A larger heatmap is drawn for the chosen k alone.
_BLUE_TO_RED = ["#053061", "#4393c3", "#f7f7f7", "#d6604d", "#67001f"]
_VIRIDIS = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"]


def charts_of(
    analysis: Analysis,
    cuts: dict[int, Partition],
    following: dict[int, Partition],
    names: Collection[str],
) -> Json:
    """For each named figure that the script can draw, its chart by k.

    Costly charts are made only for the cuts in `following`. The page shows the chart of the
    chosen k wherever there is none for the slider's.
    """
    chosen = analysis.grouped(t"The report")
    charts: Json = {}
    if "criteria" in names and analysis.criteria:
        charts["criteria"] = {chosen.k: _criteria(analysis.criteria, list(cuts))}
    if "profile" in names:
        charts["profile"] = {k: _profile(cut) for k, cut in cuts.items()}
    if "heatmap" in names:
        charts["heatmap"] = {chosen.k: (first := _heatmap(analysis, chosen.k))}
        for k, cut in following.items():
            if cut is not chosen and np.prod(first["panels"][0]["cells"]["shape"]) <= _MOST_CELLS:
                charts["heatmap"][k] = _heatmap(replace(analysis, partition=cut), k)
    if "silhouette" in names:
        divided = {k: cut for k, cut in following.items() if 1 < k < len(cut.space)}
        charts["silhouette"] = {k: _silhouette(cut) for k, cut in divided.items()}
    return charts


def _chart(
    title: Phrase | str, k: int | None, panels: list[Json], *notes: Phrase | None, **more: Any
) -> Json:
    """Without a k, the chart holds for every k."""
    noted = [str(note) for note in notes if note]
    return {"title": str(title), "k": k, "panels": panels, "notes": noted, "legend": [], **more}


def _mark(kind: str, color: str, axes: list[Axis], x: ArrayLike, y: ArrayLike, **more: Any) -> Json:
    points = np.column_stack(np.broadcast_arrays(np.atleast_1d(x), y)).astype(float)
    known = points[np.isfinite(points).all(axis=1)]
    return {"kind": kind, "color": color, "points": placed(axes, known), **more}


def _color(cluster: int) -> str:
    """The page is in colour, whatever the style of picture files."""
    return PALETTE[cluster % len(PALETTE)]


def _cluster_label(partition: Partition, cluster: int) -> Phrase:
    name, size = cluster_name(partition, cluster), partition.sizes[cluster]
    return Phrase("{name} (n = {size:,})", name=name, size=size)


def _criteria(advice: Advice, ks: list[int]) -> Json:
    table = advice.values.replace([np.inf, -np.inf], np.nan).dropna(axis=1, how="all")
    across = Axis.around(str(Phrase("Number of clusters")), table.index.to_numpy(float))
    legend = [["rings", PALETTE[1], str(Phrase("Best by this criterion"))]]
    panels = []
    for key in table:
        curves = {PALETTE[0]: key}
        if key == "broken_stick" and "gain" in table:  # It is a threshold for the drop in loss.
            curves[PALETTE[2]] = "gain"
            legend.append(["dots", PALETTE[2], heading("gain")])
        values = table[list(curves.values())].to_numpy(float)
        axes = [across, Axis.around(heading(key), values[np.isfinite(values)])]
        marks = [
            _mark(kind, color, axes, table.index, table[column])
            for color, column in curves.items()
            for kind in ("line", "dots")
        ]
        if (best := advice.picks.get(key)) is not None and best in table.index:
            marks.append(_mark("rings", PALETTE[1], axes, best, table[key][best]))
        panels.append({
            "across": across.described(across.round_ticks(least_step=1)),
            "up": axes[1].described(),
            "marks": marks,
            "placeOfK": dict(zip(ks, across.place(ks), strict=True)),
        })  # fmt: skip
    return _chart(heading("criteria"), None, panels, legend=legend, height=150)


def _profile(partition: Partition) -> Json:
    scores, names, variable_count, drawn, largest = profiles_of(partition)
    scores = scores.round(9)
    reach = np.append(scores[drawn][np.isfinite(scores[drawn])], [-0.5, 0.5])
    axes = [Axis.counting(len(names)), Axis.around(str(Phrase("Mean standard score")), reach)]
    marks = [_mark("rule", NEUTRAL, axes, [-0.5, len(names) - 0.5], 0)]
    for cluster in drawn:
        for kind in ("line", "dots"):
            marks.append(_mark(kind, _color(cluster), axes, range(len(names)), scores[cluster]))
    across = axes[0].named(names)
    template = "The {count} of {total:,} variables in which the clusters differ most"
    separating = Phrase(template, count=len(names), total=variable_count)
    return _chart(
        Phrase("Cluster profiles"),
        partition.k,
        [{"across": across, "up": axes[1].described(), "marks": marks}],
        largest,
        separating if len(names) < variable_count else None,
        legend=[["dots", _color(each), str(_cluster_label(partition, each))] for each in drawn],
        height=280,
    )


def _heatmap(analysis: Analysis, k: int) -> Json:
    heat = heat_of(analysis)
    assert heat.clusters is not None
    shown = sample_of(heat.values.shape[1], _MOST_COLUMNS)
    values, names = heat.values[:, shown], heat.variables or heat.names
    limit = color_limit(values)
    low, high = (-limit, limit) if heat.is_signed else (np.nanmin(values), np.nanmax(values))
    scale = Axis(str(heat.scale), low, (high - low) or 1)
    # A byte per cell: 0 to 254 along the colours, and 255 for a missing value.
    levels = np.nan_to_num(((values - low) / scale.span).clip(0, 1) * 254, nan=255).round()
    up = Axis.counting(len(values), downward=True)
    starts = np.flatnonzero(np.diff(heat.clusters, prepend=-2))
    edges = up.place(np.append(starts, len(values)) - 0.5)
    panel = {
        "across": Axis.counting(len(shown)).named([names[i] for i in shown] if names else []),
        "up": up.named(heat.names),
        "marks": [],
        "cells": {
            "shape": values.shape,
            "levels": base64.b64encode(levels.astype(np.uint8).tobytes()).decode(),
            "colors": _BLUE_TO_RED if heat.is_signed else _VIRIDIS,
            "scale": scale.described(),
            "bands": list(zip(heat.clusters[starts].tolist(), edges, edges[1:], strict=False)),
        },
    }
    template = "{shown:,} of the {whole:,} variables"
    fewer = (
        Phrase(template, shown=len(shown), whole=len(names)) if len(names) > len(shown) else None
    )
    height = max(220, 13 * len(heat.names)) if heat.names else 450
    return _chart(Phrase("Heatmap"), k, [panel], *heat.notes, fewer, height=height)


def _silhouette(partition: Partition) -> Json:
    values, labels, weights, names = bars_of(partition)
    is_named, count, mean = bool(names), len(values), np.average(values, weights=weights)
    low = min(0, values.min() - 0.03)
    axes = [Axis(str(Phrase("Silhouette")), low, 1 - low), Axis.counting(count, downward=True)]
    marks, legend = [], []
    for cluster in np.unique(labels):
        rows, color = np.flatnonzero(labels == cluster), _color(cluster)
        if is_named:
            x = np.outer(values[rows], [0, 1, 1, 0]).ravel()
            y = np.add.outer(rows, [-0.4, -0.4, 0.4, 0.4]).ravel()
        else:
            some = np.append(rows[:: -(-count // _OUTLINE)], rows[-1])
            x = np.concatenate([[0], values[some], [0]])
            y = np.concatenate([[rows[0] - 0.5] * 2, some[1:-1], [rows[-1] + 0.5] * 2])
        marks.append(_mark("area", color, axes, x, y))
        if is_named or len(rows) >= count / 35:
            own = np.average(values[rows], weights=weights[rows])
            name = _cluster_label(partition, cluster)
            legend.append(
                ["dots", color, str(Phrase("{cluster}: {mean:.2f}", cluster=name, mean=own))]
            )
    marks.append(_mark("rule", NEUTRAL, axes, mean, [-0.5, count - 0.5]))
    return _chart(
        Phrase("Silhouettes: mean {mean:.3f}", mean=mean),
        partition.k,
        [{"across": axes[0].described(), "up": axes[1].named(names), "marks": marks}],
        sample_note(count, partition.n_clustered),
        legend=legend,
        height=max(220, 13 * len(names)) if is_named else 400,
    )
