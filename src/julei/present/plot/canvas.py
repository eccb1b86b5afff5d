"""What all figures share: their colours, their axes, and text that is shown as written."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from julei.present.plot.fonts import families_for

# Paul Tol's muted colours, and three of Okabe and Ito's: distinct to colour-blind readers.
PALETTE = (
    "#0072B2", "#D55E00", "#117733", "#AA4499", "#E69F00", "#332288",
    "#44AA99", "#882255", "#999933", "#CC6677", "#88CCEE", "#DDCC77",
)  # fmt: skip
NEUTRAL = "#555555"

_offscreen = ContextVar("offscreen", default=False)


def color_of(cluster: int) -> str:
    """The same for a cluster in every figure; grey for none."""
    return NEUTRAL if cluster < 0 else PALETTE[cluster % len(PALETTE)]


@contextmanager
def offscreen() -> Iterator[None]:
    """Keep the new figures away from pyplot, which would show them and hold on to them."""
    token = _offscreen.set(True)
    try:
        yield
    finally:
        _offscreen.reset(token)


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    """The user's axes, or new ones on a figure of this size in inches."""
    if ax is not None:
        return ax
    if _offscreen.get():
        figure = Figure((width, height), layout="constrained")
    else:
        import matplotlib.pyplot as plt

        figure = plt.figure(figsize=(width, height), layout="constrained")
    ax = figure.add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def literal(texts: Iterable[str]) -> dict[str, Any]:
    """Text properties under which these texts appear as they are, in a font that has them."""
    return {"parse_math": False, "usetex": False, "fontfamily": families_for("".join(texts))}
