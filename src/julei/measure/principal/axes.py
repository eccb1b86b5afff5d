"""The principal axes of scaled values, and how many of them to keep.

They come from the singular values of the centred table, which loses half as many digits as the
covariance matrix would. The cost is O(n v min(n, v)).
"""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, frozen
from julei.compute.threads import serial_blas
from julei.data.objects import Objects, for_people
from julei.measure.decompose import decomposed, rank_of
from julei.text.errors import InputError, counted, shown
from julei.text.wording import Phrase

Kept = int | float | Literal["kaiser"]

_ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class Axes:
    wanted: Kept
    mean: Floats  # (v,)
    eigenvalues: Floats  # (v,), falling: the variance along each axis, with divisor n - 1
    vectors: Floats  # (v, kept): the axes, of length 1
    mean_eigenvalue: float  # Over the variables that are not constant: 1 for a correlation matrix

    @property
    def count(self) -> int:
        return self.vectors.shape[1]

    @property
    def variances(self) -> Floats:
        """The eigenvalues of the components that are kept."""
        return self.eigenvalues[: self.count]

    @property
    def loadings(self) -> Floats:
        return self.vectors * np.sqrt(self.variances)

    @property
    def share(self) -> float:
        """Of the variance, in the components that are kept."""
        return float(self.variances.sum() / self.eigenvalues.sum())

    def note(self) -> Phrase:
        if isinstance(self.wanted, Integral):
            rule = Phrase("as asked")
        elif isinstance(self.wanted, str):
            rule = Phrase("by Kaiser's rule: eigenvalues above their mean")
        else:
            rule = Phrase(t"the fewest that reach {self.wanted:.1%}")
        return Phrase(
            t"Principal components kept: {self.count:,} of {len(self.mean):,} ({rule}), with "
            t"{self.share:.1%} of the variance."
        )

    def tables(self, names: pd.Index) -> dict[str, pd.DataFrame]:
        """`names` are those of the variables. Eigenvalues of 0 are not listed."""
        values = self.eigenvalues[self.eigenvalues > 0]
        eigenvalues = variance_table("eigenvalue", values, values.sum())
        return {"eigenvalues": eigenvalues, "loadings": loadings_table(self.loadings, names)}


def principal_axes(argument: str, wanted: Kept, values: Floats, rows: Objects) -> Axes:
    """The axes of complete rows. `argument` is the keyword that said how many are `wanted`."""
    mean = values[0] + np.average(values - values[0], axis=0, weights=rows.freq)
    centered = (values - mean) * np.sqrt(rows.weights)[:, None]
    varying = int(centered.any(axis=0).sum())
    if not varying:
        raise InputError("Principal components need at least 2 rows that differ.")
    with serial_blas:
        roots, axes = decomposed(centered)
    rank, eigenvalues = min(rank_of(roots), len(values) - 1), np.zeros(len(mean))
    eigenvalues[:rank] = roots[:rank] ** 2 / (rows.total - 1)
    usual = float(eigenvalues.sum() / varying)
    vectors = axes[: _count(argument, wanted, eigenvalues[:rank], usual)].T
    vectors = np.ascontiguousarray(vectors * signs_of(vectors))
    return Axes(wanted, mean, frozen(eigenvalues), vectors, usual)


def _count(argument: str, wanted: Kept, eigenvalues: Floats, mean: float) -> int:
    total, rank = eigenvalues.sum(), len(eigenvalues)
    if isinstance(wanted, str) and wanted == "kaiser":
        return max(1, int((eigenvalues > mean * (1 + _ROUNDING)).sum()))
    if isinstance(wanted, Integral):
        if wanted > rank:
            raise InputError(
                t"The table has only {counted(rank, 'principal component')} with any variance, "
                t"not {wanted:,}. Lower `{argument}=`."
            )
        if wanted >= 1 and not isinstance(wanted, bool):
            return int(wanted)
    elif isinstance(wanted, Real) and 0 < float(wanted) <= 1:
        return int((eigenvalues.cumsum() < total * (float(wanted) - _ROUNDING)).sum()) + 1
    raise InputError(
        t"`{argument}=` takes a number of components such as 3, a share of the variance such as "
        t"0.85, or kaiser; got {shown(wanted)}."
    )


def signs_of(columns: Floats) -> Floats:
    """The signs that make each column's sum positive, or its first entry if the sum is 0."""
    sums, least = columns.sum(axis=0), _ROUNDING * np.abs(columns).max(axis=0)
    firsts = columns[(np.abs(columns) > least).argmax(axis=0), np.arange(len(sums))]
    return np.where(np.where(np.abs(sums) > least, sums, firsts) < 0, -1.0, 1.0)


def component_names(count: int) -> list[str]:
    return [f"component_{number}" for number in range(1, count + 1)]


def variance_table(key: str, variances: Floats, total: float) -> pd.DataFrame:
    percents = 100 * variances / total
    columns = {key: variances, "percent_of_variance": percents}
    index = pd.RangeIndex(1, len(variances) + 1, name="component")
    return pd.DataFrame(columns | {"cumulative_percent_of_variance": percents.cumsum()}, index)


def loadings_table(loadings: Floats, names: pd.Index) -> pd.DataFrame:
    """A table of variables by components."""
    index = for_people(names).rename("variable")
    return pd.DataFrame(loadings, index, component_names(loadings.shape[1]), copy=True)
