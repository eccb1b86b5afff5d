"""`Description`: its tables as numbers, and as a paper lays them out."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from julei.assess.profiles.significance import Crosstab, anova, as_counts
from julei.compute.arrays import Floats
from julei.data.objects import joined
from julei.partition.sums import Moments
from julei.text.result import Result
from julei.text.tables import headed_by_user, p_value, texts, with_daggers
from julei.text.wording import Phrase, heading

_MOST_LISTED = 12
ON_DAGGERS = Phrase("† marks a variable that took no part in the clustering.")


@dataclass(frozen=True, eq=False, repr=False)
class Description(Result):
    """How clusters differ in each column."""

    clusters: pd.Index  # What each is called. A RangeIndex holds their plain numbers.
    sizes: Floats
    variables: pd.Index  # Those that are numbers
    sums: Moments
    crosstabs: tuple[Crosstab, ...]
    has_clustered: bool  # Some of the columns are those that the clusters were found from.
    left_out: int  # The rows in no cluster
    skipped: tuple[str, ...]
    file: str | None
    carried: frozenset[str] = frozenset()  # The columns known to have had no part in the clustering

    def summary(self) -> list[Phrase]:
        n, k = self.sizes.sum(), len(self.clusters)
        return [Phrase(t"Description of the clusters: k = {k:,}, n = {n:,.15g}"), *self.notes()]

    def notes(self) -> list[Phrase]:
        """What a reader of the tables must know."""
        notes = []
        if len(self.variables):
            notes.append(Phrase("Means ± SD are in original units; the SD has divisor n - 1."))
        if self.has_clustered:
            notes.append(
                Phrase(
                    "The clusters were chosen to differ in the clustered variables, so the "
                    "p-values of those variables only describe, and are not tests."
                )
            )
        if self.carried:
            notes.append(ON_DAGGERS)
        if self.crosstabs:
            notes.append(Phrase("Shares are within each cluster; χ² is Pearson's, uncorrected."))
        if sparse := [each.name for each in self.crosstabs if each.is_sparse]:
            names = joined(pd.Index(sparse), _MOST_LISTED)
            notes.append(Phrase(t"Expected counts are small, so p is only rough, for: {names}."))
        if self.left_out:
            notes.append(Phrase(t"Rows in no cluster are not described: {self.left_out:,}."))
        if self.skipped:
            names = joined(pd.Index(self.skipped), _MOST_LISTED)
            notes.append(Phrase(t"Not measurements or categories, so not described: {names}."))
        return notes

    def without_carried(self) -> Description:
        kept = ~self.variables.isin(self.carried)
        return replace(
            self,
            variables=self.variables[kept],
            sums=Moments(*(each[:, kept] for each in self.sums)),
            crosstabs=tuple(each for each in self.crosstabs if each.name not in self.carried),
            skipped=(),
            carried=frozenset(),
        )

    @property
    def _deviations(self) -> Floats:
        counts, _, squares = self.sums
        return np.sqrt(squares / np.where(counts > 1, counts - 1, np.nan))

    def tables(self) -> dict[str, pd.DataFrame]:
        """All as numbers. `means` and `categories` have a row per cell of the paper's table."""
        k, v = self.sums.means.shape
        means = {
            "cluster": np.tile(self.clusters, v),
            "n": as_counts(self.sums.counts.T.ravel()),
            "mean": self.sums.means.T.ravel(),
            "sd": self._deviations.T.ravel(),
        }
        tables = {
            "means": pd.DataFrame(means, self.variables.repeat(k)),
            "anova": anova(self.sums, self.variables),
            "categories": self._categories(),
        }
        return {key: with_daggers(table, self.carried) for key, table in tables.items()}

    def _categories(self) -> pd.DataFrame:
        rows = [
            (table.name, category, *cell, table.chi2, table.df, table.p)
            for table in self.crosstabs
            for category, counts, shares in zip(
                texts(table.categories), as_counts(table.counts), table.shares, strict=True
            )
            for cell in zip(self.clusters, counts, shares, strict=True)
        ]
        columns = ["variable", "category", "cluster", "count", "share", "chi2", "df", "p"]
        return pd.DataFrame(rows, columns=columns).set_index("variable")

    def highlights(self) -> dict[str, pd.DataFrame]:
        """As a paper shows them, with a column for each cluster."""
        tables = {}
        if len(self.variables):
            tables = {"mean_sd": self._mean_sd(), "anova": anova(self.sums, self.variables)}
        if self.crosstabs:
            tables["crosstabs"] = self._crosstabs()
        return {key: with_daggers(table, self.carried) for key, table in tables.items()}

    def _headings(self) -> list[str]:
        if isinstance(self.clusters, pd.RangeIndex):
            return [str(Phrase(t"Cluster {number}")) for number in self.clusters]
        return texts(self.clusters)

    def _mean_sd(self) -> pd.DataFrame:
        sizes, rows = self.sizes.tolist(), []
        arrays = self.sums.counts, self.sums.means, self._deviations
        for counts, means, deviations in zip(*(each.T.tolist() for each in arrays), strict=True):
            form = _form(means, deviations)
            cells = zip(sizes, counts, means, deviations, strict=True)
            rows.append([_mean_cell(*cell, form) for cell in cells])
        size_name = heading("size") if "n" in self.variables else "n"
        index = pd.Index([size_name, *self.variables], name="variable")
        rows = [[f"{size:.15g}" for size in sizes], *rows]
        return headed_by_user(pd.DataFrame(rows, index, self._headings()))

    def _crosstabs(self) -> pd.DataFrame:
        names, rows = [], []
        for table in self.crosstabs:
            test = [f"{table.chi2:.2f}", str(table.df), p_value(table.p)] if table.df else [""] * 3
            lines = zip(texts(table.categories), table.counts, table.shares, strict=True)
            for place, (category, counts, shares) in enumerate(lines):
                cells = map(_count_cell, counts, shares, strict=True)
                names.append("" if place else table.name)
                rows.append([category, *cells, *([""] * 3 if place else test)])
        columns = [heading("category"), *self._headings(), *map(heading, ("chi2", "df", "p"))]
        return headed_by_user(pd.DataFrame(rows, pd.Index(names, name="variable"), columns))


def _form(means: list[float], deviations: list[float]) -> str:
    """One format for a variable: two decimals, or more to give its largest SD two digits."""
    largest = max((abs(each) for each in means if math.isfinite(each)), default=0)
    spread = max((each for each in deviations if 0 < each < math.inf), default=largest or 1)
    if largest >= 1e12 or spread < 1e-6:
        return ".4g"
    return f"z.{0 if spread >= 1000 else max(2, 1 - math.floor(math.log10(spread)))}f"


def _mean_cell(size: float, count: float, mean: float, deviation: float, form: str) -> str:
    """Where values are missing, the cell gives its own n."""
    if not count:
        return ""
    text = f"{mean:{form}}" if math.isnan(deviation) else f"{mean:{form}} ± {deviation:{form}}"
    return text if math.isclose(count, size, rel_tol=1e-12) else f"{text} (n = {count:.15g})"


def _count_cell(count: float, share: float) -> str:
    return "" if math.isnan(share) else f"{count:.15g} ({share:.1%})"
