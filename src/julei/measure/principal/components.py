"""`components`: principal component analysis, with the tables that papers report."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Unpack, get_args

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, frozen
from julei.data.objects import for_people
from julei.data.selection import MissingRows
from julei.data.table import Table, as_table
from julei.measure.given import is_matrix
from julei.measure.keywords import Shared, UnscaledKeywords, documented
from julei.measure.principal.adequacy import Adequacy, Bartlett, adequacy_of
from julei.measure.principal.axes import Axes, Kept, component_names, loadings_table, variance_table
from julei.measure.principal.rotation import varimax
from julei.measure.scaling import Scale
from julei.measure.space import Coordinates, Space, place
from julei.text.errors import InputError, check_choice
from julei.text.result import Result
from julei.text.tables import texts
from julei.text.wording import Phrase

Rotation = Literal["varimax"]

_PRINTED_ROWS = 40


@dataclass(frozen=True, eq=False, repr=False)
class Components(Result):
    """The principal components of v variables, of which m are kept."""

    space: Space  # Its points are the scores before any rotation.
    rotation_matrix: Floats | None  # (m, m)
    adequacy: Adequacy

    @property
    def n(self) -> int:
        """How many components are kept."""
        return self._axes.count

    @property
    def eigenvalues(self) -> Floats:
        """(v,), falling: those of every component, before any rotation."""
        return self._axes.eigenvalues

    @cached_property
    def loadings(self) -> Floats:
        """(v, m), after any rotation. Under z-scores, the correlations with the components."""
        return frozen(self._rotated(self._axes.loadings))

    @property
    def variances(self) -> Floats:
        """(m,): the variance that each component explains, after any rotation."""
        return frozen((self.loadings**2).sum(axis=0))

    @property
    def coefficients(self) -> Floats:
        """(v, m): the scores are the scaled and centred values times these."""
        return frozen(self._as_scores(self._axes.vectors))

    @cached_property
    def scores(self) -> Floats:
        """(rows, m), with NaN for a row that was left out."""
        return frozen(self.space.objects.spread_values(self._as_scores(self._coordinates.points)))

    @property
    def composite(self) -> Floats:
        """For each row, the mean of its scores, weighted by the components' variances."""
        return frozen(np.einsum("ij,j->i", self.scores, self._weights))

    @property
    def ranking(self) -> Floats:
        """1 for the highest composite score. Equal scores share the best of their ranks."""
        return frozen(pd.Series(self.composite).rank(method="min", ascending=False).to_numpy())

    @property
    def kmo(self) -> float:
        """The Kaiser-Meyer-Olkin measure; NaN if the correlation matrix is singular."""
        return self.adequacy.kmo

    @property
    def kmo_by_variable(self) -> Floats:
        return self.adequacy.kmo_by_variable

    @property
    def bartlett(self) -> Bartlett:
        """Bartlett's test of sphericity, with `statistic`, `df` and `p`."""
        return self.adequacy.bartlett

    @property
    def source(self) -> pd.DataFrame:
        """Every row and column, as given."""
        return self._coordinates.table.source

    @property
    def _coordinates(self) -> Coordinates:
        assert self.space.coordinates is not None
        return self.space.coordinates

    @property
    def _axes(self) -> Axes:
        assert self.space.axes is not None
        return self.space.axes

    @property
    def _weights(self) -> Floats:
        return self.variances / self.variances.sum()

    def _rotated(self, columns: Floats) -> Floats:
        rotation = self.rotation_matrix
        return columns if rotation is None else np.einsum("ij,jk->ik", columns, rotation)

    def _as_scores(self, columns: Floats) -> Floats:
        """Scores are given variance 1 before they are rotated, so that they stay uncorrelated."""
        if self.rotation_matrix is None:
            return columns
        return self._rotated(columns / np.sqrt(self._axes.variances))

    def summary(self) -> list[Phrase]:
        table, scaling = self._coordinates.table, self._coordinates.embedding.scaling
        matrix = t"correlation matrix" if scaling.name == "zscore" else t"covariance matrix"
        lines = [
            Phrase(t"Principal components of {len(self.space):,} rows, from the {matrix}"),
            *table.notes(),
            scaling.note(),
            self.adequacy.note(),
            self._axes.note(),
            Phrase(
                "Loadings are eigenvectors times the roots of their eigenvalues. Each component's "
                "sign makes its loadings add up to a positive number."
            ),
        ]
        if self.rotation_matrix is None:
            lines.append(Phrase("Scores have mean 0, and their eigenvalue as their variance."))
        else:
            lines.append(
                Phrase(
                    "Rotation: varimax, with Kaiser normalisation. Scores have mean 0 and "
                    "variance 1, as in SPSS."
                )
            )
        terms = [f"{weight:.4f} F{j}" for j, weight in enumerate(self._weights, 1)]
        formula = " + ".join(terms if len(terms) <= 8 else [*terms[:7], "…", terms[-1]])
        composite = Phrase(
            t"Composite score: {formula}. The weights are the components' shares of the variance "
            t"that is kept."
        )
        return [*lines, composite]

    def highlights(self) -> dict[str, pd.DataFrame]:
        tables = self.tables()
        keys = "eigenvalues", "loadings", "rotated_variances", "rotated_loadings"
        printed = {key: tables[key] for key in keys if key in tables}
        if len(ranking := tables["ranking"]) > _PRINTED_ROWS:
            return printed | {"top_of_ranking": ranking.iloc[:10]}
        return printed | {"ranking": ranking}

    def tables(self) -> dict[str, pd.DataFrame]:
        names, tables = self._coordinates.table.variables.names, {}
        if not self.adequacy.why_undefined:
            statistic, freedom, p = self.bartlett
            tests = {"kmo": self.kmo, "bartlett_chi2": statistic, "bartlett_df": freedom}
            tables["kmo_and_bartlett"] = pd.DataFrame([tests | {"bartlett_p": p}])
        tables["communalities"] = self._communalities()
        tables |= self._axes.tables(names)
        if self.rotation_matrix is not None:
            total = self.eigenvalues.sum()
            tables["rotated_variances"] = variance_table("squared_loadings", self.variances, total)
            tables["rotated_loadings"] = loadings_table(self.loadings, names)
        tables["score_coefficients"] = loadings_table(self.coefficients, names)
        scores = self.scores_table()
        ranking = scores.dropna().sort_values("composite_rank", kind="stable")
        return tables | {"scores": scores, "ranking": ranking}

    def _communalities(self) -> pd.DataFrame:
        """The share of each variable's variance that the kept components explain."""
        gaps = self._coordinates.located - self._axes.mean
        objects, names = self.space.objects, self._coordinates.table.variables.names
        variances = np.einsum("i,ij,ij->j", objects.weights, gaps, gaps) / (objects.total - 1)
        columns = {"communality": (self.loadings**2).sum(axis=1) / variances}
        if not self.adequacy.why_undefined:
            columns["kmo"] = self.kmo_by_variable
        return pd.DataFrame(columns, for_people(names).rename("variable"))

    def scores_table(self) -> pd.DataFrame:
        """A row for each input row, with its scores, its composite score and its rank."""
        index = for_people(self.space.objects.names).rename("row")
        table = pd.DataFrame(self.scores, index, component_names(self.n), copy=True)
        ranks = pd.array(self.ranking, "Int64")
        return table.assign(composite_score=self.composite, composite_rank=ranks)


@documented
def components(
    data: Any,
    n: Kept | None = None,
    *,
    rotation: Rotation | None = None,
    scale: Scale = "zscore",
    missing: MissingRows = "error",
    **keywords: Unpack[UnscaledKeywords],
) -> Components:
    """Sum up the variables in a few uncorrelated components (主成分分析).

    Parameters
    ----------
    data
        Rows by variables.
    n
        How many components to keep: a number such as 3, a share of the variance such as 0.85, or
        kaiser. By default kaiser, which keeps the eigenvalues above their mean.
    rotation
        Rotate the components that are kept, so that each has a few large loadings.
    scale
        How to scale each variable first. zscore analyses the correlation matrix, and center the
        covariance matrix.
    missing
        With missing values: stop with an error, drop those rows, or fill in 0, the variable's mean
        or its median.

    Returns
    -------
    Components
        With `eigenvalues`, `loadings`, `scores`, `composite`, `ranking`, `kmo` and `bartlett`.

    Examples
    --------
    >>> result = components([[1, 2], [2, 1], [3, 4], [4, 3]])
    >>> result.eigenvalues.round(2).tolist(), result.loadings.round(2).tolist()
    ([1.6, 0.4], [[0.89], [0.89]])
    """
    shared = Shared(missing=missing, **keywords)
    check_choice("missing", missing, get_args(MissingRows))
    if rotation is not None:
        check_choice("rotation", rotation, get_args(Rotation))
    if is_matrix(data):
        raise InputError("Principal components need a table of data, not a matrix.")
    with shared.job.running():
        table = as_table(data, shared)
        wanted = "kaiser" if n is None else n
        space = place(table, "euclidean", None, None, "rows", scale or "center", None, missing,
                      components=wanted, components_keyword="n")  # fmt: skip
        assert space.coordinates is not None
        assert space.axes is not None
        _check_variables(table, space.constant_variables)
        names = texts(for_people(table.variables.names))
        adequacy = adequacy_of(space.coordinates.located, table.rows, names)
        return Components(
            space, frozen(varimax(space.axes.loadings)) if rotation else None, adequacy
        )


def _check_variables(table: Table, constant: list[int]) -> None:
    if len(table.variables) < 2:
        raise InputError("Principal components need at least 2 variables.")
    if constant:
        raise InputError(
            t"The {table.variables.name(constant[0])} is constant, so it has no correlation with "
            t"any other. Leave it out with `exclude=`."
        )
