"""Clustering by a fuzzy equivalence relation: the max-min transitive closure of a similarity.

The closure of two objects is the weakest link on their path in the maximum spanning tree. Every
measure is a falling function of a dissimilarity, so that is the minimum spanning tree, and neither
matrix powers nor the matrix itself are needed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd

from julei.compute import memory
from julei.compute.arrays import Floats, Ints, frozen
from julei.data.matrix import squared_up
from julei.data.objects import Of
from julei.hierarchy import routes
from julei.hierarchy.hierarchical import check_enough
from julei.hierarchy.merges import children_of
from julei.hierarchy.tree import shape
from julei.hierarchy.tree.tree import LAST_MERGES, Tree
from julei.measure.distances import Distances, matrix_table
from julei.measure.given import refuse_table_keywords, space_of
from julei.measure.keywords import Keywords, Shared, documented
from julei.measure.metrics import Types
from julei.measure.pairs.rows import largest
from julei.measure.similarities import (
    LINEAR,
    Measure,
    Similarities,
    from_dissimilarities,
    space_under,
)
from julei.measure.space import Space, place
from julei.partition.plain import PlainPartition
from julei.text.errors import InputError, check_count, check_number, shown
from julei.text.tables import texts
from julei.text.wording import Phrase

MATRICES_UP_TO = 400  # With more objects, `tables()` leaves out the tables of size n².
ROUNDING = 1e-11
_SIGNED = ("cosine", "correlation", "spearman", "dot")


@dataclass(frozen=True, eq=False)
class _Relation:
    """How a space's dissimilarities become degrees from 0 to 1."""

    space: Space
    measure: str
    c: float | None = None
    least: float = 0.0
    most: float = 0.0
    given: Floats | None = None

    @property
    def is_shifted(self) -> bool:
        """Whether some similarity is negative, so that all become (1 + r)/2."""
        return self.measure in _SIGNED and self.unshifted(np.array([self.most]))[0] < -ROUNDING

    def unshifted(self, d: Floats) -> Floats:
        return from_dissimilarities(self.measure, d, self.c, self.least, self.most)

    def degrees(self, d: Floats) -> Floats:
        r = self.unshifted(d)
        return np.clip((1 + r) / 2 if self.is_shifted else r, 0, 1)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FuzzyTree(Tree):
    """A `Tree` whose heights are 1 - λ."""

    merge_levels: Floats  # The λ of each merge
    source: _Relation

    @cached_property
    def levels(self) -> Floats:
        """Each λ at which the classes change, from 1 down."""
        every = np.append(1.0, self.merge_levels)
        return frozen(every[np.append(True, every[1:] < every[:-1] * (1 - ROUNDING))])

    @cached_property
    def relation(self) -> Floats:
        """The (n, n) similarity R, built when first asked for."""
        if self.source.given is not None:
            return frozen(self.source.given)
        memory.require_matrix(len(self.space), 20, t"The relation", t"Use `levels` and `cut`.")
        with self.job.running():
            d = self.source.space.with_matrix().condensed
        assert d is not None
        return frozen(squared_up(self.source.degrees(d), np.ones(len(self.space))))

    @cached_property
    def closure(self) -> Floats:
        """The (n, n) max-min transitive closure of R, built when first asked for."""
        n, counts = len(self.space), self.leaf_counts.astype(np.int64)
        memory.require_matrix(n, 16, t"The closure", t"Use `levels` and `cut`.")
        starts, in_order = shape.first_places(self.children, self.leaf_counts), np.ones((n, n))
        for nodes, level in zip(self.children, self.merge_levels, strict=True):
            left, right = (slice(starts[node], starts[node] + counts[node]) for node in nodes)
            in_order[left, right] = in_order[right, left] = level
        return frozen(in_order[np.ix_(starts[:n], starts[:n])])

    def cut(
        self,
        k: int | None = None,
        *,
        height: float | None = None,
        min_size: int | None = None,
        level: float | None = None,
    ) -> PlainPartition:
        """Exactly k classes, or those whose closure is at least `level`, allowing for rounding."""
        if level is None:
            return super().cut(k, height=height, min_size=min_size)
        if (k, height) != (None, None):
            raise InputError("Give either `k=` or `level=`.")
        if not 0 <= check_number("level", level) <= 1:
            raise InputError(t"level must be from 0 to 1; got {level:g}.")
        merged = int(self._merges_at(level))
        if min_size is None:
            return super().cut(len(self.space) - merged)
        return self._partition(
            np.arange(len(self.heights)) < merged, check_count("min_size", min_size)
        )

    def summary(self) -> list[Phrase]:
        objects = self.space.objects
        template = "{count:,} {objects}: {method}"
        title = Phrase(template, count=len(objects), objects=Phrase(objects.of), method=self.method)
        lines = [title, *(note for note in self.space.notes() if "metric" not in note.values)]
        if self.source.is_shifted:
            lines.append(Phrase("Some similarities are negative, so all are mapped by (1 + r)/2."))
        return [*lines, self.space.statistics_note()]

    def highlights(self) -> dict[str, pd.DataFrame]:
        return {"levels": self._levels_table(self.levels[-LAST_MERGES:])}

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"levels": self._levels_table(self.levels)}
        if len(self.space) <= MATRICES_UP_TO:
            tables["relation"] = matrix_table(self.relation, self.space.objects)
            tables["closure"] = matrix_table(self.closure, self.space.objects)
        return tables | super().tables()

    def _merges_at(self, levels: Any) -> Any:
        return np.searchsorted(-self.merge_levels, -levels * (1 - ROUNDING), side="right")

    def _levels_table(self, levels: Floats) -> pd.DataFrame:
        merged, names = self._merges_at(levels), self.space.objects.shown_names
        pseudo_f = np.append(np.nan, self.statistics["pseudo_f"])[merged]
        table = pd.DataFrame(
            {"level": levels, "clusters": len(names) - merged, "pseudo_f": pseudo_f}
        )
        if len(names) <= MATRICES_UP_TO:
            table["members"] = list(self._members_after(merged))
        return table

    def _members_after(self, counts: Ints) -> Iterator[str]:
        """The classes as text, after each of these rising numbers of merges."""
        names = texts(self.space.objects.shown_names)
        nodes = [[row] for row in range(len(names))]
        classes = [f"{{{name}}}" for name in names]  # Each class's text is kept at its first row.
        for count in counts:
            for left, right in self.children[len(nodes) - len(names) : count]:
                nodes.append(rows := sorted(nodes[left] + nodes[right]))
                classes[max(nodes[left][0], nodes[right][0])] = ""
                classes[rows[0]] = f"{{{', '.join(names[row] for row in rows)}}}"
            yield ", ".join(filter(None, classes))


@documented
def fuzzy_equivalence(
    data: Any,
    measure: Measure | None = None,
    *,
    c: float | None = None,
    types: Types = None,
    of: Of = "rows",
    **keywords: Unpack[Keywords],
) -> FuzzyTree:
    """Close a fuzzy similarity under max-min composition, and cut it at each λ (模糊聚类).

    Parameters
    ----------
    data
        Rows by variables, or `Similarities` from 0 to 1.
    measure
        The similarity. By default max_min, which needs values from 0 up.
    c
        The constant in 1 - c·d (cityblock, euclidean, chebyshev) and in c/d (reciprocal). By
        default, the largest that keeps every similarity within 0 to 1.

    Returns
    -------
    FuzzyTree

    Examples
    --------
    >>> tree = fuzzy_equivalence([1, 2, 6, 8], "cityblock", c=0.1)
    >>> tree.levels.tolist(), tree.cut(level=0.8).members
    ([1.0, 0.9, 0.8, 0.6], [[0, 1], [2, 3]])
    """
    shared = Shared(types=types, of=of, **keywords)
    if isinstance(data, Distances):
        raise InputError("A fuzzy relation holds similarities. For distances, use spanning_tree.")
    with shared.job.running():
        if isinstance(data, Similarities):
            refuse_table_keywords(shared, measure=measure, c=c)
            relation = _given(data, shared.freq)
        else:
            name = measure or "max_min"
            relation = _Relation(space_under(data, name, c, shared), name, c)
        space = relation.space
        check_enough(space)
        edges = routes.spanning_edges(space)
        relation = _with_extremes(relation, edges.values)
        levels = relation.degrees(edges.values)
        if relation.measure == "dot" and space.coordinates:
            # A dot product is no distance, so the statistics use Euclidean distances.
            table, metric = space.coordinates.table, space.coordinates.embedding.metric
            weights = metric.weights if of == "rows" else None
            space = place(table, "euclidean", None, None, of, shared.scale, weights, shared.missing)
        elif relation.measure.endswith("_min") or relation.measure == "exponential":
            basis = "mean_min" if relation.measure == "max_min" else relation.measure
            space = replace(space, metric=f"1 - {basis}")
    method = Phrase("fuzzy equivalence, by the {measure} similarity", measure=relation.measure)
    children, job = children_of(edges), shared.job
    return FuzzyTree(
        space, children, 1 - levels, None, method, job, merge_levels=frozen(levels), source=relation
    )


def _given(data: Similarities, freq: Any) -> _Relation:
    r = data.values
    is_wrong = (
        (r < -ROUNDING) | (r > 1 + ROUNDING) | (np.eye(len(r), dtype=bool) & (r < 1 - ROUNDING))
    )
    if is_wrong.any():
        i, j = np.argwhere(is_wrong)[0]
        raise InputError(
            t"Entry ({shown(data.names[i])}, {shown(data.names[j])}) is {r[i, j]:g}, but a fuzzy "
            t"relation is from 0 to 1, with 1 on its diagonal. Map correlations by (1 + r)/2."
        )
    space = space_of(data, Shared(metric="correlation", freq=freq))
    if len(space) < len(r):
        raise InputError("With a given relation, every `freq=` must be at least 1.")
    return _Relation(space, "given", given=r)


def _with_extremes(relation: _Relation, lengths: Floats) -> _Relation:
    """Add the least and the largest dissimilarity where the measure needs them, and check c."""
    measure, c = relation.measure, relation.c
    least = lengths[lengths > 0].min(initial=np.inf) if measure == "reciprocal" else lengths[0]
    most = 0.0
    if measure in (*LINEAR, *_SIGNED):  # For cosines, stop at the first that is negative.
        enough = 1.001 if measure in ("cosine", "correlation", "spearman") else np.inf
        most = largest(relation.space.pairs(), measure in LINEAR, enough)
    allowed = least if measure == "reciprocal" else 1 / most if most else np.inf
    if c is not None and c > allowed * (1 + ROUNDING):
        # Rounded down, so that the advised value is accepted.
        advised = Context(6, ROUND_FLOOR).create_decimal(f"{allowed:.13g}")
        raise InputError(
            t"With c = {c:g} some similarities fall outside 0 to 1. Lower `c=` to {advised:g} or "
            t"less."
        )
    return replace(relation, least=least, most=most)
