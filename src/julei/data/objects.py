"""The things being clustered: their names, which of them take part, and how often each counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints, Position
from julei.data.foreign import in_pandas
from julei.text.errors import InputError, shown
from julei.text.tables import texts
from julei.text.wording import Phrase

Of = Literal["rows", "variables"]


def is_unnamed(names: pd.Index) -> bool:
    """Whether these names are only positions, counted from 0."""
    return isinstance(names, pd.RangeIndex) and (names.start, names.step) == (0, 1)


def for_people(names: pd.Index) -> pd.Index:
    """Names as tables show them: positions count from 1."""
    return pd.RangeIndex(1, len(names) + 1) if is_unnamed(names) else names.to_flat_index()


@dataclass(frozen=True, eq=False)
class Objects:
    names: pd.Index  # Of every object given, including those left out
    kept: Ints | None = None  # The positions of the objects that take part; None if all do
    freq: Floats | None = None  # The frequency of each object that takes part
    of: Of = "rows"

    def __len__(self) -> int:
        return len(self.names if self.kept is None else self.kept)

    @property
    def represented(self) -> int:
        """The number of objects in the whole table, of which these may be only a sample."""
        return len(self)

    @property
    def noun(self) -> str:
        return self.of[:-1]

    @property
    def weights(self) -> Floats:
        return np.ones(len(self)) if self.freq is None else self.freq

    @property
    def total(self) -> float:
        """The n of the formulas: the sum of the frequencies."""
        return len(self) if self.freq is None else float(self.freq.sum())

    @cached_property
    def kept_names(self) -> pd.Index:
        return self.names if self.kept is None else self.names[self.kept]

    @cached_property
    def shown_names(self) -> pd.Index:
        names = for_people(self.names)
        return (names if self.kept is None else names[self.kept]).rename(self.noun)

    def name(self, position: Position) -> Phrase:
        """How an error message names the object at a position among those that take part."""
        names = self.kept_names[position : position + 1]
        name = texts(names)[0] if names.dtype.kind in "iufM" else shown(names[0])
        return Phrase(t"row {name}" if self.of == "rows" else t"variable {name}")

    def spread(self, labels: Ints) -> Ints:
        """One label per given object, with -1 for those left out."""
        if self.kept is None:
            return labels
        every = np.full(len(self.names), -1)
        every[self.kept] = labels
        return every

    def spread_values(self, values: Floats) -> Floats:
        """A value, or a row of them, per given object, with NaN for those left out."""
        if self.kept is None:
            return values
        every = np.full((len(self.names), *values.shape[1:]), np.nan)
        every[self.kept] = values
        return every

    def notes(self) -> list[Phrase]:
        notes = []
        if self.freq is not None:
            notes.append(Phrase("The frequencies add up to {total:,.0f}.", total=self.total))
        if len(self) < len(self.names):
            assert self.kept is not None
            left = for_people(self.names).delete(self.kept)
            notes.append(
                Phrase("Left out ({count:,}): {names}.", count=len(left), names=joined(left, 10))
            )
        return notes


def joined(names: pd.Index, most: int, count: int = 0) -> str:
    """The first names as one text, with a count of the others. `count` includes any not given."""
    text, others = ", ".join(texts(names[:most])), max(count, len(names)) - most
    return f"{text}, … (+{others:,})" if others > 0 else text


def one_per_row(argument: str, values: Any, names: pd.Index) -> pd.Series:
    """An argument with a value per row. A Series that has the rows' names is put in their order."""
    values = in_pandas(values)
    if np.ndim(values) != 1 or len(values) != len(names):
        got = " × ".join(f"{size:,}" for size in np.shape(values)) or shown(values)[:40]
        raise InputError(
            t"{argument} needs one value for each of the {len(names):,} rows; got {got}."
        )
    if not isinstance(values, pd.Series):
        return pd.Series(
            values if isinstance(values, list | pd.Categorical) else np.asarray(values), names
        )
    if names.is_unique and not values.index.equals(names) and names.isin(values.index).all():
        return values.reindex(names)
    return values.set_axis(names)


def frequencies(freq: Any, names: pd.Index) -> Floats:
    """Checked counts, with NaN for a missing one."""
    given = one_per_row("freq", freq, names)
    counts = pd.to_numeric(given, errors="coerce").to_numpy(float, na_value=np.nan, copy=True)
    valid = (counts >= 0) & (counts <= 2.0**53) & (counts == np.floor(counts))
    wrong = np.flatnonzero(~valid & given.notna().to_numpy())
    if len(wrong):
        raise InputError(
            t"freq counts copies of a row, so it takes whole numbers from 0 up; "
            t"{Objects(names).name(wrong[0])} has {shown(given.iloc[wrong[0]])}."
        )
    return counts
