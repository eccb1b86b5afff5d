"""`spanning_tree`: graph clustering on the minimum spanning tree."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints, frozen
from julei.hierarchy import routes
from julei.hierarchy.hierarchical import check_enough
from julei.hierarchy.merges import Merges, children_of
from julei.hierarchy.tree import shape
from julei.hierarchy.tree.tree import LAST_MERGES, Tree
from julei.measure.given import space_of
from julei.measure.keywords import Shared, SpaceKeywords, documented
from julei.partition.numbering import by_first_appearance
from julei.partition.plain import PlainPartition
from julei.partition.statistics import ratio
from julei.text.errors import InputError, check_number
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SpanningTree(Tree):
    """The single-linkage tree, with the edge behind each merge."""

    edge_rows: Ints  # (n - 1, 2), among the objects that took part

    @property
    def edges(self) -> pd.DataFrame:
        """Shortest first: the names at both ends, the length, and its ratio to the edges nearby."""
        return self._edges(self.names, slice(None))

    @property
    def inconsistency(self) -> Floats:
        """Each edge's length over the mean of those within two steps, on its sparser side.

        Edges of length 0 are passed over. NaN for an edge with no other nearby.
        """
        ends, n = self.edge_rows, len(self.space)

        def nearby(values: Floats) -> Floats:
            at_nodes = np.bincount(ends.ravel(), values.repeat(2), n)
            one_step = at_nodes[ends] - values[:, None]
            beyond = np.bincount(ends.ravel(), one_step[:, ::-1].ravel(), n)
            return one_step + (beyond[ends] - one_step[:, ::-1])

        counts = nearby((self.heights > 0).astype(float))
        means = np.where(counts > 0, ratio(nearby(self.heights).clip(0), counts), np.nan)
        return ratio(self.heights, np.fmax(*means.T))

    def cut(
        self,
        k: int | None = None,
        *,
        height: float | None = None,
        min_size: int | None = None,
        inconsistency: float | None = None,
    ) -> PlainPartition:
        """Remove the k - 1 longest edges, those longer than `height`, or the inconsistent ones.

        By Zahn's rule, an edge is cut if it is over `inconsistency` times those nearby; 2 is usual.
        """
        if inconsistency is None:
            return super().cut(k, height=height, min_size=min_size)
        if (k, height, min_size) != (None, None, None):
            raise InputError("`inconsistency=` cannot be combined with another way to cut.")
        is_cut = self.inconsistency > check_number("inconsistency", inconsistency) * (1 + 1e-9)
        order = np.argsort(is_cut, kind="stable")
        top = shape.tops(
            children_of(Merges(self.edge_rows[order], self.heights[order])), ~is_cut[order]
        )
        return PlainPartition(self.space, by_first_appearance(top[: len(self.space)]), self.method)

    def highlights(self) -> dict[str, pd.DataFrame]:
        return {
            "longest_edges": self._edges(self.space.objects.shown_names, slice(-LAST_MERGES, None))
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "edges": self._edges(self.space.objects.shown_names, slice(None)),
            **super().tables(),
        }

    def _edges(self, names: pd.Index, which: slice) -> pd.DataFrame:
        first, second = self.edge_rows[which].T
        lengths = {"length": self.heights[which], "inconsistency": self.inconsistency[which]}
        return pd.DataFrame({"from": names[first], "to": names[second], **lengths})


@documented
def spanning_tree(data: Any, **keywords: Unpack[SpaceKeywords]) -> SpanningTree:
    """Join all objects by the shortest total of edges, and cluster by cutting some (图论聚类).

    Parameters
    ----------
    data
        Rows by variables, or `Distances`, or `Similarities`.
    metric
        By default euclidean for rows and correlation_sine for variables.

    Returns
    -------
    SpanningTree
        A `Tree` with `edges`.

    Examples
    --------
    >>> spanning_tree([0, 1, 2, 7, 8, 9]).cut(inconsistency=2).members
    [[0, 1, 2], [3, 4, 5]]
    """
    shared = Shared(**keywords)
    job = shared.job
    with job.running():
        space = space_of(data, shared)
        check_enough(space)
        edges = routes.spanning_edges(space)
        method, rows = Phrase("minimum spanning tree"), frozen(np.sort(edges.pairs, axis=1))
        return SpanningTree(
            space, children_of(edges), edges.values, None, method, job, edge_rows=rows
        )
