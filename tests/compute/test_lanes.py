"""Compiled lanes must mean what NumPy's arrays do, to the bit."""

import numpy as np
import pytest

from julei.compute import lanes
from julei.compute.arrays import Floats
from julei.compute.kernel import kernel
from julei.compute.lanes import LANES, load, store


@kernel
def everything(x: Floats, y: Floats, numbers: Floats, at: int, out: Floats):
    number = numbers[0]  # A number that is passed alone becomes a float64.
    a, b = load(x, at), load(y, at)
    lanes.prefetch(x, at)
    total = a + b
    total *= number
    store(out[0], at, total - a * b)
    store(out[1], at, (number - a) / b)
    store(out[2], at, lanes.roots(abs(a)))
    store(out[3], at, lanes.lesser(a, b))
    store(out[4], at, lanes.chosen(a > b, a, lanes.spread(number)))
    store(out[5], at, lanes.greater(a, b))
    below = lanes.bits(a < number)
    return (
        (below, lanes.bits(a <= b), lanes.bits(a == b)),
        (lanes.first_bit(below), lanes.count_bits(below)),
        lanes.lowest(b),
    )


def as_bits(conditions):
    return sum(1 << place for place, holds in enumerate(conditions) if holds)


@pytest.mark.parametrize(("given", "wanted"), [(np.float64, np.float32), (np.float32, np.float64)])
@pytest.mark.parametrize("at", [0, 3, 21])
def test_lanes_compute_as_arrays_do(kernels, given, wanted, at):
    x, y = np.random.default_rng(at).normal(size=(2, 21 + LANES)).astype(given)
    x[at + 1], x[at + 5], y[at + 7] = np.nan, y[at + 5], np.inf
    a, b, number = x[at : at + LANES], y[at : at + LANES], given(0.3)
    out, expected = np.zeros((2, 6, len(x)), wanted)
    with np.errstate(invalid="ignore"):
        expected[:, at : at + LANES] = [
            (a + b) * number - a * b,
            (number - a) / b,
            np.sqrt(np.abs(a)),
            np.fmin(a, b),
            np.where(a > b, a, number),
            np.fmax(a, b),
        ]
    masks, places, least = everything(x, y, np.array([number]), at, out)
    np.testing.assert_array_equal(out, expected)
    assert masks == (as_bits(a < number), as_bits(a <= b), as_bits(a == b))
    assert places == ((a < number).argmax(), (a < number).sum())
    assert least == b.min()
