"""Scaling each variable, in a way that can be repeated on new rows."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.data.columns import Columns, is_foreign
from julei.data.table import Missing, Table, as_table
from julei.text.errors import InputError, check_choice
from julei.text.keywords import documented
from julei.text.wording import Phrase

Scale = Literal["zscore", "center", "range", "centered_range", "max", "robust", "log", "hellinger"]

_DESCRIPTIONS = {
    None: Phrase("none"),
    "zscore": Phrase("z-scores, with divisor n - 1"),
    "center": Phrase("x - mean"),
    "range": Phrase("(x - min) / range"),
    "centered_range": Phrase("(x - mean) / range"),
    "max": Phrase("x / max |x|"),
    "robust": Phrase("(x - median) / MAD"),
    "log": Phrase("natural logarithms"),
    "hellinger": Phrase("square roots of row shares"),
}


@dataclass(frozen=True, eq=False)
class Scaling:
    """scaled = (x - origin) / divisor + offset, after any logarithm or root.

    Differences need only the first term, the *stretched* values. Its origin is a typical value
    that can be subtracted without loss, so neither an offset of 1e9 nor one far row costs digits.
    """

    name: Scale | None
    origin: Floats
    divisor: Floats
    offset: Floats

    def stretched(self, table: Table) -> Floats:
        values = _curved(table, self.name)
        if self.origin.any():
            values = values - self.origin
        return values if (self.divisor == 1).all() else values / self.divisor

    def scaled(self, table: Table) -> Floats:
        return self.stretched(table) + self.offset

    def note(self) -> Phrase:
        return Phrase("Scaling: {how}.", how=_DESCRIPTIONS[self.name])


@np.errstate(over="ignore", invalid="ignore")
def scaling_for(table: Table, scale: Scale | None) -> Scaling:
    """Fit a scaling. A row counts as often as its frequency, and missing values are passed over."""
    if scale is not None:
        check_choice("scale", scale, get_args(Scale))
    values, freq = _curved(table, scale), table.rows.freq
    origin, divisor = _exact_origin(values), np.ones(values.shape[1])
    if scale in (None, "log", "hellinger"):
        return Scaling(scale, origin, divisor, origin)
    center = np.empty_like(divisor)
    for variable in range(len(divisor)):
        column, present = values[:, variable] - origin[variable], ~np.isnan(values[:, variable])
        column, weights = column[present], None if freq is None else freq[present]
        if not len(column):
            raise InputError(f"There are no values in {table.variables.name(variable)}.")
        center[variable], spread = _center_and_spread(column, weights, scale, origin[variable])
        if not np.isfinite(center[variable] + spread):
            raise InputError(
                f"The values in {table.variables.name(variable)} are too large to scale."
            )
        if not spread and column.min() < column.max():
            raise InputError(
                f"The MAD of {table.variables.name(variable)} is 0, as most of its values are "
                'equal, so it has no robust scale. Use `scale="zscore"` or `scale="range"`.'
            )
        divisor[variable] = spread or 1.0
    # Centring before dividing rounds least, unless far rows have dragged the centre away.
    low, middle, high = _quartiles(values)
    is_typical = (origin == 0) & (np.abs(center - middle) <= 100 * (high - low))
    origin, center = np.where(is_typical, center, origin), np.where(is_typical, 0.0, center)
    return Scaling(scale, origin, divisor, -center / divisor)


def _center_and_spread(
    column: Floats, weights: Floats | None, scale: str | None, origin: float
) -> tuple[float, float]:
    low, high = column.min(), column.max()
    if scale == "max":
        return -origin, max(abs(low + origin), abs(high + origin))
    if scale == "range" or low == high:
        return low, high - low
    if scale == "robust":
        middle = median(column, weights)
        return middle, median(np.abs(column - middle), weights)
    mean = np.average(column, weights=weights)
    if scale != "zscore":
        return mean, 1.0 if scale == "center" else high - low
    n = len(column) if weights is None else weights.sum()
    squares = ((column - mean) / (high - low)) ** 2  # In units of the range, they cannot overflow.
    return mean, (high - low) * np.sqrt(np.average(squares, weights=weights) * n / (n - 1))


def median(values: Floats, weights: Floats | None) -> float:
    """The median, with each value repeated as often as its weight."""
    if weights is None:
        return float(np.median(values))
    order = np.argsort(values)
    passed = np.cumsum(weights[order])
    low, high = (np.searchsorted(passed, passed[-1] / 2, side=side) for side in ("left", "right"))
    return (values[order[low]] + values[order[high]]) / 2


def _curved(table: Table, scale: Scale | None) -> Floats:
    values = table.values
    if scale == "log":
        table.refuse(values <= 0, '`scale="log"` needs values above 0')
        return np.log(values)
    if scale == "hellinger":
        table.refuse(values < 0, '`scale="hellinger"` needs values from 0 up')
        totals = np.nansum(values, axis=1, keepdims=True)
        if not totals.all():
            row = table.rows.name(int(totals.argmin()))
            raise InputError(
                f'`scale="hellinger"` needs shares of each row, but {row} adds up to 0.'
            )
        return np.sqrt(values / totals)
    return values


def _quartiles(values: Floats) -> Floats:
    """Those of a sample of the rows; each is one of the column's own values."""
    sample = np.sort(np.nan_to_num(values[:: len(values) // 64 + 1]), axis=0)
    return sample[len(sample) * np.arange(1, 4) // 4]


def _exact_origin(values: Floats) -> Floats:
    """Per column, a middle value if that is far from 0 and can be added back exactly; else 0."""
    low, middle, high = _quartiles(values)
    origin = np.where(np.abs(middle) > 100 * (high - low), middle, 0.0)
    for variable in np.flatnonzero(origin):
        column = values[:, variable]
        if not np.array_equal(column - origin[variable] + origin[variable], column, equal_nan=True):
            origin[variable] = 0.0
    return origin


@documented
def standardize(
    data: Any,
    scale: Scale = "zscore",
    *,
    columns: Columns = None,
    freq: Any = None,
    missing: Missing = "error",
) -> Any:
    """Scale the variables of a table.

    Parameters
    ----------
    data
        Rows by variables.
    scale
        How to scale each variable.

    Returns
    -------
    The same kind of table. Columns that were not scaled are as they were.

    Examples
    --------
    >>> standardize([1, 2, 3]).tolist()
    [-1.0, 0.0, 1.0]
    """
    table = as_table(data, columns, freq, missing)
    scaled, kept = scaling_for(table, scale).scaled(table), table.rows.kept
    if is_foreign(data):
        import narwhals

        frame = narwhals.from_native(data, eager_only=True)
        return (
            (frame if kept is None else frame[kept.tolist()])
            .with_columns(
                narwhals.new_series(name, values, backend=frame.implementation).fill_nan(None)
                for name, values in zip(table.variables.names, scaled.T, strict=True)
            )
            .to_native()
        )
    result = table.source.copy() if kept is None else table.source.iloc[kept]
    result.isetitem(table.used, scaled)
    if isinstance(data, pd.Series):
        return result.iloc[:, 0].rename(data.name)
    if isinstance(data, pd.DataFrame | dict):
        return result
    return result.to_numpy(copy=True).reshape(-1, *np.shape(data)[1:])
