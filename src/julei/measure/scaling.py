"""Scaling each variable, in a way that can be repeated on new rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple, get_args

import numpy as np

from julei.compute.arrays import Floats, transposed
from julei.compute.medians import median
from julei.compute.threads import in_blocks
from julei.data.checks.unplaced import flat_rows, refusal
from julei.data.selection import Flat
from julei.data.table import Table
from julei.text.errors import InputError, check_choice
from julei.text.wording import Phrase

Scale = Literal[
    "zscore", "center", "range", "centered_range", "max", "robust", "log", "log1p", "hellinger",
    "row_zscore", "presence",
]  # fmt: skip

_ROW_BY_ROW = ("log", "log1p", "hellinger", "row_zscore", "presence")  # These fit nothing.
_CELLS = 16_000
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
    "log1p": Phrase("ln(1 + x)"),
    "row_zscore": Phrase("z-scores within each row, with divisor v - 1"),
    "presence": Phrase("1 for present, 0 for absent"),
}


@dataclass(frozen=True, eq=False)
class Scaling:
    """scaled = (x - origin) / divisor + offset, where x is as `curved` gives it.

    Differences need only the first term, the *stretched* values. Its origin is a typical value
    that can be subtracted without loss, so neither an offset of 1e9 nor one far row costs digits.
    """

    name: Scale | None
    origin: Floats
    divisor: Floats
    offset: Floats

    @property
    def is_linear(self) -> bool:
        return self.name not in _ROW_BY_ROW

    def stretched(self, table: Table) -> Floats:
        values = curved(table, self.name)
        is_same = (self.divisor == 1).all() and not self.origin.any()
        return values if is_same else self._applied(values, np.zeros(len(self.offset)))

    def scaled(self, table: Table) -> Floats:
        return self._applied(curved(table, self.name), self.offset)

    def _applied(self, values: Floats, offset: Floats) -> Floats:
        """Scale a few rows at a time, flattened, since NumPy is slow along short rows."""
        rows = min(len(values), _CELLS // len(offset)) or 1
        steps = [(np.subtract, self.origin, 0), (np.divide, self.divisor, 1), (np.add, offset, 0)]
        tiled = [(step, np.tile(by, rows)) for step, by, idle in steps if (by != idle).any()]
        out = np.empty(values.shape)
        for first in range(0, len(values), rows):
            out[first : first + rows] = values[first : first + rows]
            line = out[first : first + rows].ravel()
            for step, by in tiled:
                step(line, by[: len(line)], out=line)
        return out

    def restored(self, stretched: Floats) -> Floats:
        """In the table's own units, if the scaling is linear."""
        return stretched * self.divisor + self.origin

    def note(self) -> Phrase:
        return Phrase("Scaling: {how}.", how=_DESCRIPTIONS[self.name])


def scaling_for(table: Table, scale: Scale | None) -> Scaling:
    """Fit a scaling. A row counts as often as its frequency, and missing values are passed over."""
    return Values(table, scale).scaling()


class Values:
    """A table's values, after `curved`, as a scaling is fitted to them.

    Only `by_block` and `medians` read every row, so the Dask version replaces just those two.
    """

    def __init__(self, table: Table, scale: Scale | None) -> None:
        if scale is not None:
            check_choice("scale", scale, get_args(Scale))
        self.scale, self.variables = scale, table.variables
        self._values, self._freq = curved(table, scale), table.rows.freq

    def by_block[R](self, task: Callable[[Floats, Floats | None], R]) -> list[R]:
        def block(first: int, last: int) -> R:
            freq = None if self._freq is None else self._freq[first:last]
            return task(self._values[first:last], freq)

        return in_blocks(block, len(self._values), max(1024, 2e5 / len(self.variables)), None)

    def medians(self, of: Callable[[Floats], Floats]) -> Floats:
        def present(column: Floats) -> tuple[Floats, Floats | None]:
            rows = ~gaps if (gaps := np.isnan(column)).any() else slice(None)
            return column[rows], None if self._freq is None else self._freq[rows]

        return np.array([median(*present(column)) for column in transposed(of(self._values))])

    @np.errstate(over="ignore", invalid="ignore")
    def scaling(self) -> Scaling:
        # The quartiles of a sample of the rows; each is one of the column's own values.
        sample = self._values[:: len(self._values) // 64 + 1]
        sample = np.sort(np.where(np.isnan(sample), 0.0, sample), axis=0)
        low, middle, high = sample[len(sample) * np.arange(1, 4) // 4]
        # A middle value is the origin if it is far from 0 and can be added back exactly.
        origin = np.where(np.abs(middle) > 100 * (high - low), middle, 0.0)
        if origin.any():
            origin *= np.all(self.by_block(partial(_restores, origin)), axis=0)
        if self.scale is None or self.scale in _ROW_BY_ROW:
            return Scaling(self.scale, origin, np.ones(len(origin)), origin)
        center, divisor = self._center_and_divisor(origin)
        # Centring before dividing rounds least, unless far rows have dragged the centre away.
        is_typical = (origin == 0) & (np.abs(center - middle) <= 100 * (high - low))
        origin, center = np.where(is_typical, center, origin), np.where(is_typical, 0.0, center)
        return Scaling(self.scale, origin, divisor, -center / divisor)

    def _center_and_divisor(self, origin: Floats) -> tuple[Floats, Floats]:
        """The centre and the divisor of each variable, after the origin is subtracted."""
        extent = partial(_Extent.of, origin, self.scale in ("zscore", "center", "centered_range"))
        n, low, high, mean, variance = _Extent.pooled(self.by_block(extent))
        if not n.all():
            variable = n.argmin()
            raise InputError(t"There are no values in {self.variables.name(variable)}.")
        center, spread = np.where(low == high, low, mean), high - low
        if self.scale == "max":
            center, spread = -origin, np.maximum(np.abs(low + origin), np.abs(high + origin))
        elif self.scale == "range":
            center = low
        elif self.scale == "center":
            spread = np.ones(len(origin))
        elif self.scale == "zscore":
            spread = spread * np.sqrt(variance * n / np.maximum(n - 1, 1))
        elif self.scale == "robust":
            center = self.medians(partial(_less, origin))
            spread = self.medians(partial(_deviations, origin, center))
        if not (is_finite := np.isfinite(center + spread)).all():
            variable = is_finite.argmin()
            raise InputError(
                t"The values in {self.variables.name(variable)} are too large to scale."
            )
        if (has_no_mad := (spread == 0) & (low < high)).any():
            variable = has_no_mad.argmax()
            raise InputError(
                t"The MAD of {self.variables.name(variable)} is 0, as most of its values are "
                t'equal, so it has no robust scale. Use `scale="zscore"` or `scale="range"`.'
            )
        return center, np.where(spread > 0, spread, 1.0)


class _Extent(NamedTuple):
    """Per variable, over the values present."""

    n: Floats
    low: Floats
    high: Floats
    mean: Floats
    variance: Floats  # With divisor n; in units of the range, so that it cannot overflow

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")
    def of(cls, origin: Floats, has_moments: bool, values: Floats, freq: Floats | None) -> _Extent:
        columns = transposed(values) if has_moments or values.shape[1] < 32 else values.T
        low, high = (way.reduce(columns, axis=1) - origin for way in (np.fmin, np.fmax))
        if not has_moments:  # Then n says only whether there are any values.
            return cls(1.0 * (low == low), low, high, *np.zeros((2, len(low))))
        if origin.any():
            columns -= origin[:, None]
        gaps = np.isnan(columns)
        weights = freq
        if gaps.any():
            weights = ~gaps * (1.0 if freq is None else freq)
            columns[gaps] = np.broadcast_to(np.nan_to_num(low)[:, None], gaps.shape)[gaps]
        n = np.full(len(low), len(values) if weights is None else weights.sum(axis=-1), float)

        def average(terms: Floats) -> Floats:
            return (terms if weights is None else terms * weights).sum(axis=1) / np.maximum(n, 1)

        mean = average(columns)
        columns -= mean[:, None]
        columns /= np.where(low < high, high - low, np.inf)[:, None]
        return cls(n, low, high, mean, average(np.square(columns, out=columns)))

    @classmethod
    def pooled(cls, blocks: list[_Extent]) -> _Extent:
        counts, lows, highs, means, variances = map(np.array, zip(*blocks, strict=True))
        n, low, high = counts.sum(axis=0), np.fmin.reduce(lows), np.fmax.reduce(highs)
        shares, unit = counts / np.maximum(n, 1), np.where(low < high, high - low, np.inf)
        mean = (shares * means).sum(axis=0)
        terms = variances * ((highs - lows) / unit) ** 2 + ((means - mean) / unit) ** 2
        return cls(n, low, high, mean, np.nansum(shares * terms, axis=0))


@np.errstate(over="ignore", invalid="ignore")
def _restores(origin: Floats, values: Floats, _: Floats | None) -> Floats:
    """Per variable, whether subtracting the origin and adding it back changes no value."""
    return ((values - origin + origin == values) | np.isnan(values)).all(axis=0)


def _less(origin: Floats, values: Floats) -> Floats:
    return values - origin


def _deviations(origin: Floats, center: Floats, values: Floats) -> Floats:
    gaps = values - origin
    gaps -= center
    return np.abs(gaps, out=gaps)


def unscalable_under(scale: Scale | None) -> Flat | None:
    """The kind of row that a scaling cannot place."""
    if scale == "hellinger":
        return "zero"
    return "constant" if scale == "row_zscore" else None


def curved(table: Table, scale: Scale | None) -> Floats:
    """The values after a scaling that is not linear, such as a logarithm. Others leave them."""
    values = table.values
    if scale == "log":
        table.refuse(values <= 0, t'`scale="log"` needs values above 0')
        return np.log(values)
    if scale == "hellinger":
        table.refuse(values < 0, t'`scale="hellinger"` needs values from 0 up')
        totals = np.nansum(values, axis=1, keepdims=True)
        if not totals.all():
            row = table.rows.name(int(totals.argmin()))
            problem = t'`scale="hellinger"` needs shares of each row, but {row} adds up to 0.'
            raise refusal(problem, table.rows, flat_rows(values, "zero"))
        return np.sqrt(values / totals)
    if scale == "log1p":
        table.refuse(values <= -1, t'`scale="log1p"` needs values above -1')
        return np.log1p(values)
    if scale == "presence":
        table.refuse(values < 0, t'`scale="presence"` needs values from 0 up')
        return np.sign(values)
    return _row_scores(table) if scale == "row_zscore" else values


def _row_scores(table: Table) -> Floats:
    gaps = table.values - np.fmin.reduce(table.values, axis=1, keepdims=True)
    ranges = np.fmax.reduce(gaps, axis=1, keepdims=True)
    if not ranges.all():
        problem = (
            t'`scale="row_zscore"` needs values that differ within each row, but '
            t"{table.rows.name(int(ranges.argmin()))} is constant."
        )
        raise refusal(problem, table.rows, flat_rows(table.values, "constant"))
    gaps /= ranges  # So that no square overflows
    gaps -= np.nanmean(gaps, axis=1, keepdims=True)
    return gaps / np.nanstd(gaps, axis=1, ddof=1, keepdims=True)
