"""The median of values that have frequencies."""

import numpy as np

from julei.compute.arrays import Floats


def median(values: Floats, weights: Floats | None) -> float:
    """The median, with each value repeated as often as its weight."""
    if weights is None:
        middle = len(values) // 2
        parted = np.partition(values, middle)  # With one place, unlike np.median's, it vectorises.
        return parted[middle] if len(values) % 2 else (parted[:middle].max() + parted[middle]) / 2
    order = np.argsort(values)
    passed = np.cumsum(weights[order])
    low, high = (np.searchsorted(passed, passed[-1] / 2, side=side) for side in ("left", "right"))
    return (values[order[low]] + values[order[high]]) / 2
