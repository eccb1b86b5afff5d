"""The loss against the number of clusters."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from julei.present.plot.canvas import PALETTE, axes, literal
from julei.text.errors import InputError, check_count
from julei.text.wording import Phrase


def criteria(result: Any, k: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the loss for each number of clusters, and mark `k`."""
    if not hasattr(result, "losses"):
        raise InputError(f"A {type(result).__name__} has no loss for each k.")
    losses = result.losses
    ax = axes(ax, 5, 3.5)
    ax.plot(np.arange(1, len(losses) + 1), losses, marker="o", color=PALETTE[0])
    if k is not None:
        ax.axvline(check_count("k", k, len(losses), "partitions"), color=PALETTE[1], linestyle="--")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    across, up = str(Phrase("Number of clusters")), str(Phrase("Loss"))
    ax.set_xlabel(across, **literal(across))
    ax.set_ylabel(up, **literal(up))
    return ax
