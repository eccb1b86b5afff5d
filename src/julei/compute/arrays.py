"""Names for the kinds of array that kernels exchange."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

Position = int | np.integer[Any]

Array = TypeVar("Array", bound=NDArray[Any])


def frozen(array: Array) -> Array:
    """A read-only view, for a result to hand out."""
    view = array.view()
    view.flags.writeable = False
    return view


def scattered(n: int, count: int) -> Ints:
    """Ascending positions, always the same, and at no fixed step, which a cycle could match."""
    return np.sort(np.random.default_rng(0).choice(n, count, replace=False))


def transposed(array: Floats) -> Floats:
    """A fresh, contiguous transpose: points by row become points variable by variable."""
    return np.array(array.T, order="C")
