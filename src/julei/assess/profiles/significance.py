"""The one-way analysis of variance, and Pearson's χ² test of independence."""

from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from scipy import special

from julei.compute.arrays import Floats, Ints
from julei.partition.categories import Categories
from julei.partition.statistics import pseudo_f, ratio
from julei.partition.sums import Moments


def anova(sums: Moments, variables: pd.Index) -> pd.DataFrame:
    """Each variable counts only the rows, and the clusters, in which it has values."""
    n, k = sums.counts.sum(axis=0), (sums.counts > 0).sum(axis=0)
    between, within = sums.between, sums.squares.sum(axis=0)
    df_between, df_within = np.maximum(k - 1, 0), n - k
    f = pseudo_f(between, within, n, k)
    columns = {
        "df_between": df_between,
        "df_within": as_counts(df_within),
        "ms_between": np.where(df_between > 0, ratio(between, df_between), np.nan),
        "ms_within": np.where(df_within > 0, ratio(within, df_within), np.nan),
        "f": f,
        "p": special.fdtrc(df_between, df_within, f),
        "eta2": ratio(between, between + within),
    }
    return pd.DataFrame(columns, variables)


def as_counts(values: Floats) -> Floats | Ints:
    """Integers, unless the frequencies were fractions."""
    return values.astype(np.int64) if (values == np.floor(values)).all() else values


class Crosstab(NamedTuple):
    name: str
    categories: pd.Index  # Those that occur in some cluster
    counts: Floats  # (categories, k)
    chi2: float  # Without Yates's correction. NaN if only one category or one cluster has rows.
    df: int
    p: float
    is_sparse: bool  # Cochran's rule fails: an expected count is under 1, or over a fifth under 5.

    @classmethod
    def of(cls, column: Categories, labels: Ints, weights: Floats, k: int) -> Crosstab:
        known = (column.codes >= 0) & (labels >= 0)
        cells = column.codes[known] * k + labels[known]
        counts = np.bincount(cells, weights[known], len(column.labels) * k).reshape(-1, k)
        occurs = counts.any(axis=1)
        found = column.name, column.labels[occurs], counts[occurs].astype(float)
        seen = counts[np.ix_(occurs, counts.any(axis=0))]
        if min(seen.shape) < 2:
            return cls(*found, np.nan, 0, np.nan, False)
        expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
        chi2, df = ((seen - expected) ** 2 / expected).sum(), (len(seen) - 1) * (seen.shape[1] - 1)
        is_sparse = bool(expected.min() < 1 or (expected < 5).mean() > 0.2)
        return cls(*found, float(chi2), df, float(special.chdtrc(df, chi2)), is_sparse)

    @property
    def shares(self) -> Floats:
        """Of each cluster's rows that have a value."""
        return ratio(self.counts, self.counts.sum(axis=0))
