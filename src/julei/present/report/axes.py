"""The axes of the page's figures. A place runs from 0 to 1, so that the script has only to draw."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from julei.compute.arrays import Floats

_MOST_STEPS = 7

type Json = dict[str, Any]
type Ticks = tuple[list[float], list[str]]


class Axis(NamedTuple):
    title: str
    low: float
    span: float  # Negative if the values run backwards

    @classmethod
    def around(cls, title: str, values: Floats, span: float | None = None) -> Axis:
        span = 1.1 * (span or np.ptp(values)) or abs(values[0]) or 1
        return cls(title, (values.min() + values.max() - span) / 2, span)

    @classmethod
    def counting(cls, count: int, downward: bool = False) -> Axis:
        """With equal room for each of 0, 1, ..., count - 1."""
        return cls("", count - 0.5, -count) if downward else cls("", -0.5, count)

    def place(self, values: ArrayLike) -> Any:
        return np.round((np.asarray(values) - self.low) / self.span, 4).tolist()

    def round_ticks(self, least_step: float = 0) -> Ticks:
        """Multiples of 1, 2 or 5 times a power of ten."""
        rough = max(self.span / _MOST_STEPS, least_step)
        exponent = int(np.floor(np.log10(rough)))
        step = next(x for x in 10.0**exponent * np.array([1, 2, 5, 10, 20]) if x >= rough)
        values = step * (np.floor(self.low / step) + np.arange(_MOST_STEPS + 2))
        return list(values), [f"{round(float(value), -exponent):z.12g}" for value in values]

    def described(self, ticks: Ticks | None = None) -> Json:
        values, labels = ticks or self.round_ticks()
        placed = zip(self.place(values), labels, strict=True)
        return {"title": self.title, "ticks": [tick for tick in placed if 0 <= tick[0] <= 1]}

    def named(self, names: Sequence[str]) -> Json:
        """With a name at each of 0, 1, 2, ..., and no grid lines."""
        return self.described((list(range(len(names))), list(names))) | {"isNamed": True}


def placed(axes: list[Axis], points: Floats) -> list[tuple[float, ...]]:
    columns = (axis.place(column) for axis, column in zip(axes, points.T, strict=True))
    return list(zip(*columns, strict=True))
