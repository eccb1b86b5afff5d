"""Whether the variables are correlated enough for a few components to sum them up."""

from typing import NamedTuple

import numpy as np
lazy from scipy.special import chdtrc

from julei.compute.arrays import Floats, frozen
from julei.compute.threads import serial_blas
from julei.data.objects import Objects
from julei.measure.decompose import decomposed, rank_of
from julei.measure.metrics import standard_scores
from julei.text.wording import Phrase


class Bartlett(NamedTuple):
    """The test that no two variables are correlated: χ² = -(n - 1 - (2v + 5) / 6) ln |R|."""

    statistic: float
    df: int
    p: float


class Adequacy(NamedTuple):
    kmo: float
    kmo_by_variable: Floats
    bartlett: Bartlett
    why_undefined: Phrase | None = None

    def note(self) -> Phrase:
        if self.why_undefined:
            return self.why_undefined
        statistic, freedom, p = self.bartlett
        level = "< 0.001" if p < 0.001 else f"= {p:.3f}"
        return Phrase(
            t"KMO = {self.kmo:.3f}. Bartlett's test of sphericity: χ² = {statistic:.3f}, "
            t"df = {freedom:,}, p {level}."
        )


def adequacy_of(values: Floats, rows: Objects, names: list[str]) -> Adequacy:
    """KMO is Σr² / (Σr² + Σq²) over pairs of variables, where q is their partial correlation."""
    n, v = values.shape
    freedom = v * (v - 1) // 2

    def undefined(reason: Phrase) -> Adequacy:
        bartlett = Bartlett(np.nan, freedom, np.nan)
        return Adequacy(np.nan, frozen(np.full(v, np.nan)), bartlett, reason)

    if n <= v:
        return undefined(
            Phrase(
                t"KMO and Bartlett's test need more rows than variables, and there are {n:,} rows "
                t"and {v:,} variables. The components are still valid."
            )
        )
    with serial_blas:
        roots, axes = decomposed(standard_scores(values, rows.weights)[0])
        if (rank := rank_of(roots)) < v:
            tied = np.flatnonzero(np.abs(axes[rank:]).max(axis=0) > 1e-6)
            listed = ", ".join(names[variable] for variable in tied[:12])
            return undefined(
                Phrase(
                    t"KMO and Bartlett's test are undefined, as the correlation matrix is "
                    t"singular: among {listed}, one variable follows exactly from others. The "
                    t"components are still valid. To get the tests, leave it out with `exclude=`."
                )
            )
        correlations, inverse = axes.T * roots**2 @ axes, axes.T / roots**2 @ axes
    partial = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    r2, q2 = (_off_diagonal_squares(each) for each in (correlations, partial))
    if not r2.any():
        return undefined(
            Phrase(
                "No two variables are correlated, so KMO is undefined, and the components sum "
                "nothing up."
            )
        )._replace(bartlett=Bartlett(0.0, freedom, 1.0))
    statistic = max(0.0, float(-(rows.total - 1 - (2 * v + 5) / 6) * 2 * np.log(roots).sum()))
    bartlett = Bartlett(statistic, freedom, float(chdtrc(freedom, statistic)))
    with np.errstate(invalid="ignore"):  # It is 0/0 for a variable that is correlated with none.
        return Adequacy(float(r2.sum() / (r2 + q2).sum()), frozen(r2 / (r2 + q2)), bartlett)


def _off_diagonal_squares(matrix: Floats) -> Floats:
    """Each variable's sum. A correlation that is only a rounding error counts as 0."""
    squares = np.where(np.abs(matrix) > 1e-14, matrix**2, 0.0)
    np.fill_diagonal(squares, 0.0)
    return squares.sum(axis=1)
