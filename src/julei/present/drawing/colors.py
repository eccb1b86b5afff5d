"""How each cluster is marked. It has the same marks in every figure, and its colour in the report.

In the gray style, the shapes of points, the dashes of lines and hatching tell the clusters apart.
"""

from typing import Any

from julei.present.drawing.look import current_look

# Paul Tol's muted colours, and three of Okabe and Ito's: distinct to colour-blind readers.
PALETTE = (
    "#0072B2", "#D55E00", "#117733", "#AA4499", "#E69F00", "#332288",
    "#44AA99", "#882255", "#999933", "#CC6677", "#88CCEE", "#DDCC77",
)  # fmt: skip
NEUTRAL = "#555555"
MARKERS = "os^Dv"
DISTINCT_POINTS = 60  # In either style, the points of this many clusters all differ.

_INKS = ("#000000", "#333333")  # For lines and text in the gray style
_FACES = ("#000000", "#FFFFFF", "#999999")
_GRAY_MARKERS = (*MARKERS, *"<>p*hXd", *((sides, 1, 0) for sides in (3, 4, 6, 8)))
_GRAY_MARKERS += tuple((sides, 1, 180 / sides) for sides in (3, 4, 5, 6))  # Stars, turned
_DASHES = (
    (), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (9, 2), (4, 1.2, 1, 1.2, 1, 1.2), (2, 2),
    (1, 3), (9, 1.5, 3, 1.5), (4, 4), (4, 1.2, 4, 1.2, 1, 1.2), (1, 1, 1, 4),
)  # fmt: skip
_SHADES = ("#FFFFFF", "#DDDDDD", "#AAAAAA")
_HATCHES = ("////", "....", "\\\\\\\\", "xxxx", "----", "oo", "||||", "++++")


def is_gray() -> bool:
    return current_look().style == "gray"


def color_of(cluster: int) -> str:
    """For lines and text. Grey for no cluster."""
    return NEUTRAL if cluster < 0 else _nth(_INKS if is_gray() else PALETTE, cluster)


def dashes_of(cluster: int) -> Any:
    """The `linestyle` of a cluster's lines."""
    dashes = _nth(_DASHES, cluster) if is_gray() and cluster >= 0 else ()
    return (0, dashes) if dashes else "solid"


def marker_of(cluster: int) -> dict[str, Any]:
    """matplotlib's keywords for a cluster's points."""
    if cluster < 0:
        return {"marker": "x", "color": NEUTRAL, "mew": 1.0}
    if not is_gray():
        return {"marker": _nth(MARKERS, cluster), "color": color_of(cluster), "mew": 0.0}
    marker, face = _nth(_GRAY_MARKERS, cluster), _nth(_FACES, cluster)
    return {"marker": marker, "color": color_of(cluster), "mfc": face, "mew": 0.6}


def fill_of(cluster: int) -> dict[str, Any]:
    """matplotlib's keywords for a cluster's bars and areas."""
    if not is_gray() or cluster < 0:
        return {"facecolor": color_of(cluster), "linewidth": 0}
    return {
        "facecolor": _nth(_SHADES, cluster), "edgecolor": "black", "linewidth": 0.4,
        "hatch": _nth(_HATCHES, cluster), "hatch_linewidth": 0.4,
    }  # fmt: skip


def _nth(cycle: Any, place: int) -> Any:
    return cycle[place % len(cycle)]
