"""`Tree`: the result of hierarchical clustering. What is costly is computed on demand."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Unpack

import numpy as np
import pandas as pd

from julei.compute.arrays import Bools, Floats, Ints, frozen
from julei.compute.threads import Job
from julei.data.objects import is_unnamed
from julei.hierarchy.centers import exact_costs
from julei.hierarchy.leaves.cluster_means import PartitionOfMeans
from julei.hierarchy.linkage import Linkage
from julei.hierarchy.merges import TIE_TOLERANCE
from julei.hierarchy.tree import cophenetic, history, shape
from julei.hierarchy.tree.from_linkage import checked_merges, space_of_leaves
from julei.hierarchy.tree.newick import newick
from julei.measure.keywords import Shared, SpaceKeywords, documented
from julei.measure.space import Space
from julei.partition.numbering import by_first_appearance
from julei.partition.plain import PlainPartition
from julei.partition.readonly import ReadOnly
from julei.text.errors import InputError, check_count, check_number
from julei.text.result import Result
from julei.text.tables import texts
from julei.text.wording import Phrase
lazy from julei.partition.merged import merged

LAST_MERGES = 15
_NOT_PRINTED = ["between_ss", "within_ss", "rmsstd", "expected_r2"]


def closed_heights(heights: Floats, gaps: int) -> Floats:
    """Add the heights of `gaps` merges that only join unconnected parts, above all the others."""
    return np.append(heights, np.full(gaps, 1.25 * heights.max(initial=0.0) or 1.0))


@dataclass(frozen=True, eq=False, repr=False)
class Tree(ReadOnly, Result):
    """The n - 1 merges that take n objects to one cluster."""

    space: Space
    children: Ints  # (n - 1, 2): objects are the nodes 0 to n - 1, and merge i makes node n + i
    heights: Floats
    ties: Bools | None
    method: Phrase
    job: Job
    ordered: bool = False  # Only neighbouring runs of rows were merged.
    gaps: int = 0  # The last so many merges only join parts that the method left unconnected.
    within: Floats | None = None  # Each leaf's own sum of squares, if the leaves are clusters
    trimmed: int = 0  # How many objects were left out for their low density
    preclusters: PlainPartition | None = None  # Of all rows, if the leaves are these clusters
    is_given: bool = False  # It was built elsewhere.
    is_rooted: bool = False  # The distances are squared ones, and the heights are their roots.
    rule: Linkage | None = None  # The Lance-Williams linkage that built it, if one did

    circular: ClassVar[bool] = False

    @staticmethod
    @documented
    def from_linkage(
        linkage: Any, data: Any = None, *, names: Any = None, **keywords: Unpack[SpaceKeywords]
    ) -> Tree:
        """A tree from the linkage matrix of SciPy, fastcluster or seaborn.

        Alone it gives cuts, the dendrogram and Newick text. With the `data` that were clustered, a
        table or `Distances`, it gives all that a tree does. The keywords are those of `distances`.

        >>> Tree.from_linkage([[0, 2, 1, 2], [1, 3, 5, 3]], names=["a", "b", "c"]).cut(2).members
        [['a', 'c'], ['b']]
        """
        children, heights = checked_merges(linkage)
        job = Shared(**keywords).job
        with job.running():
            space = space_of_leaves(len(heights) + 1, data, names, keywords)
        method = Phrase("a given linkage matrix")
        return Tree(space, children, heights, None, method, job, is_given=True)

    @property
    def max_k(self) -> int:
        return len(self.space)

    @property
    def is_sequence(self) -> bool:
        return self.ordered

    @property
    def of_leaves(self) -> Tree:
        """The same tree, but its cuts label its leaves even where those are preclusters."""
        return self if self.preclusters is None else replace(self, preclusters=None)

    @property
    def names(self) -> pd.Index:
        """The leaves: the objects that took part."""
        return self.space.objects.kept_names

    @property
    def linkage(self) -> Floats:
        """SciPy's (n - 1, 4) matrix: two nodes, their height, and the number of leaves beneath.

        The lower node is first, as in SciPy's own, unless the order of the leaves has a meaning.
        """
        nodes = self.children if self.ordered or self.is_given else np.sort(self.children, axis=1)
        return np.column_stack([nodes, self.heights, self.leaf_counts[len(self.space) :]])

    @property
    def roots(self) -> Ints:
        """The nodes at which the method stopped: one, unless it left parts unconnected."""
        made = len(self.heights) - self.gaps
        is_root = np.ones(len(self.space) + made, bool)
        is_root[self.children[:made]] = False
        return np.flatnonzero(is_root)

    @property
    def monotone(self) -> bool:
        """Whether no merge is lower than the one before it."""
        return bool((np.diff(self.heights) >= -TIE_TOLERANCE * np.abs(self.heights[1:])).all())

    @property
    def history(self) -> pd.DataFrame:
        """One row per merge, in order. `CL7` is the cluster whose merge left 7 clusters.

        `within_ss` is the sum over all clusters after the merge; `rmsstd` is the new cluster's own.
        """
        return self._history(0)

    @cached_property
    def cophenetic_correlation(self) -> float:
        """Between the distances and the heights at which pairs join. It takes O(n²) time.

        Where the heights are roots of the distances, as for ward under gower, roots are compared.
        """
        counts, n = self.sizes[self.children].prod(axis=1), self.space.objects.total
        return cophenetic.correlation(self.heights, self._cross_sums, counts, n * (n - 1) / 2)

    def cut(
        self, k: int | None = None, *, height: float | None = None, min_size: int | None = None
    ) -> PlainPartition:
        """The partition into exactly k clusters, or the one at a height.

        Parameters
        ----------
        k
            Undo the last k - 1 merges.
        height
            Keep a merge if it and all beneath it are at or below this height.
        min_size
            Leave smaller clusters out, with the label -1. They do not count towards k: the cut is
            the highest that has k clusters of this size.
        """
        if (k is None) == (height is None):
            raise InputError("Give either `k=` or `height=`.")
        least = 1 if min_size is None else check_count("min_size", min_size)
        if height is not None:
            kept = shape.all_beneath(self.children, self.heights <= check_number("height", height))
            kept[len(kept) - self.gaps :] = False
        else:
            leaves = t"preclusters" if self.preclusters else self.space.objects.of
            k = check_count("k", k, len(self.space), leaves)
            kept = np.arange(len(self.heights)) < self._merges_for(k, least)
        return self._partition(kept, least)

    def to_newick(self) -> str:
        """The tree in the Newick format. A branch is as long as the heights at its ends differ."""
        return newick(self.children, self.heights, texts(self.space.objects.shown_names))

    def summary(self) -> list[Phrase]:
        objects = self.space.objects
        title = Phrase(
            "Hierarchical clustering of {count:,} {objects}: {method}",
            count=int(objects.total) if self.preclusters else len(objects),
            objects=Phrase(objects.of), method=self.method,
        )  # fmt: skip
        if self.preclusters:
            lines = [title, *self.preclusters.conventions(), self._precluster_note()]
        else:
            lines = [title, *self.space.notes(), self.space.statistics_note()]
            if self.within is not None:  # `rmsstd=` allows no scaling, so none is advised.
                lines = [line for line in lines if "scale" not in line.values]
        if self.is_rooted:
            lines.append(Phrase("The distance counts as squared already; heights are roots."))
        if self.ties is not None and self.ties.any():
            lines.append(self._tie_note(int(self.ties.sum())))
        if self.trimmed:
            lines.append(Phrase("Trimmed for their low density: {count:,}.", count=self.trimmed))
        if self.within is not None and not self.preclusters:
            lines.append(Phrase("Each row is a cluster, whose own sum of squares is counted."))
        if self.gaps:
            lines.append(
                Phrase(
                    "Merging stops at {count:,} clusters, which are not adjacent. To complete the "
                    "tree they are joined at the top, smallest first.",
                    count=self.gaps + 1,
                )
            )
        if not self.monotone:
            lines.append(
                Phrase("The tree has inversions: some merges are lower than earlier ones.")
            )
        return lines

    def _precluster_note(self) -> Phrase:
        assert self.within is not None
        return Phrase(
            "An approximation: k-means first put the rows in the preclusters P1 to P{count}, which "
            "no cut divides. {share:.1%} of the sum of squares lies within them. The "
            "statistics are those of all rows.",
            count=len(self.space),
            share=self.within.sum() / self.statistics["within_ss"][-1],
        )

    def _tie_note(self, count: int) -> Phrase:
        return Phrase(
            "Tied merges: {count:,}. As in SAS, the earliest rows merge first.", count=count
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        if self.preclusters is None:
            return {"history": self.history} | self.space.component_tables()
        columns = {"size": self.preclusters.sizes, "within_ss": self.within}
        leaves = pd.DataFrame(columns, self.names.rename("precluster"))
        tables = {"history": self.history, "preclusters": leaves}
        return tables | self.preclusters.space.component_tables()

    def highlights(self) -> dict[str, pd.DataFrame]:
        return self.last_merges(LAST_MERGES)

    def last_merges(self, count: int) -> dict[str, pd.DataFrame]:
        """The main columns of the last rows of the history, keyed by the table's name."""
        start = max(0, len(self.heights) - count)
        table = self._history(start).drop(columns=_NOT_PRINTED)
        if (ties := table.pop("tie")).any():
            table["tie"] = ties
        table = table.dropna(axis=1, how="all")
        return {"last_merges" if start else "history": table}

    @cached_property
    def leaf_counts(self) -> Floats:
        """For every node, the number of leaves beneath it."""
        return frozen(shape.totals(self.children, np.ones(len(self.space))))

    @cached_property
    def sizes(self) -> Floats:
        """For every node, the sum of the frequencies beneath it."""
        freq = self.space.objects.freq
        return self.leaf_counts if freq is None else frozen(shape.totals(self.children, freq))

    @cached_property
    def _cross_sums(self) -> Floats:
        """For each merge, Σ d and Σ d² between its two sides, with d in the heights' units."""
        pairs = self.space.pairs()
        if self.is_rooted:
            pairs = pairs._replace(formula=pairs.formula._replace(exponent=0.5))
        with self.job.running():
            return cophenetic.cross_sums(self.children, pairs, self.space.objects.weights)

    @property
    def distance_sums(self) -> Floats:
        """For each merge, Σ d between its two sides. It takes O(n²) time."""
        return frozen(self._cross_sums[:, int(self.is_rooted)])

    @cached_property
    def principal_variances(self) -> Floats | None:
        """The eigenvalues of the covariance matrix, on which the CCC rests."""
        if self.preclusters:
            return self.preclusters.principal_variances
        points, weights = self.space.statistics_points, self.space.objects.weights
        return None if points is None else frozen(history.variances(points, weights, self.within))

    @property
    def statistics(self) -> dict[str, Floats]:
        """The columns of `history` that rest on sums of squares, without the cost of the names."""
        return {name: frozen(column) for name, column in self._statistics.items()}

    @cached_property
    def _statistics(self) -> dict[str, Floats]:
        points = self.space.statistics_points
        if points is not None:
            between = exact_costs.between(self.children, points, self.space.objects.weights)
        elif not self.space.is_measurable:
            between = np.full(len(self.heights), np.nan)
        else:
            squares = self.distance_sums if self.space.euclidean == 2 else self._cross_sums[:, 1]
            between = history.between_from_squares(self.children, squares, self.sizes)
        v = 1 if points is None else points.shape[1]
        return history.statistics(
            self.children, between, self.sizes, v, self.principal_variances, self.within
        )

    def _history(self, start: int) -> pd.DataFrame:
        n = len(self.space)
        unknown = self.ties is None
        ties = np.zeros(n - 1, bool) if self.ties is None else self.ties
        columns: dict[str, Any] = {
            "clusters": np.arange(n - 1 - start, 0, -1),
            "first": self.node_names(self.children[start:, 0]),
            "second": self.node_names(self.children[start:, 1]),
            "size": self.sizes[n + start :].astype(np.int64),
            "height": self.heights[start:].copy(),
            "tie": pd.arrays.BooleanArray(ties[start:].copy(), np.full(n - 1 - start, unknown)),
        }
        columns |= {name: column[start:].copy() for name, column in self.statistics.items()}
        return pd.DataFrame(columns, copy=False)

    def node_names(self, nodes: Ints) -> pd.Series:
        """As SAS names them: an object's own name, or OB and its row number; CL and a count."""
        n, objects = len(self.space), self.space.objects
        names, is_leaf = np.empty(len(nodes), object), nodes < n
        leaves = objects.shown_names[nodes[is_leaf]]
        is_numbered = is_unnamed(objects.names) and objects.of == "rows"
        names[is_leaf] = [f"OB{row}" for row in leaves.tolist()] if is_numbered else texts(leaves)
        names[~is_leaf] = [f"CL{count}" for count in (2 * n - 1 - nodes[~is_leaf]).tolist()]
        return pd.Series(names, dtype=object, copy=False)

    def _merges_for(self, k: int, min_size: int) -> int:
        """The largest number of merges that leaves k clusters of at least this size."""
        n = len(self.space)
        if min_size == 1:
            return n - k
        is_large = (self.sizes >= min_size).astype(np.int64)
        counts = np.cumsum(
            np.append(is_large[:n].sum(), is_large[n:] - is_large[self.children].sum(axis=1))
        )
        if k in counts[: n - self.gaps]:  # Pooling small parts does not make a large one.
            counts = counts[: n - self.gaps]
        if k not in counts:
            raise InputError(
                t"No cut has {k:,} clusters of {min_size:,} or more; the most is {counts.max():,}. "
                t"Lower `k=` or `min_size=`."
            )
        return int(np.flatnonzero(counts == k)[-1])

    def _partition(self, kept: Bools, min_size: int = 1) -> PlainPartition:
        top = shape.tops(self.children, kept)[: len(self.space)]
        if min_size > 1:
            top[self.sizes[top] < min_size] = -1
            if top.max() < 0:
                raise InputError(
                    t"No cluster at this height has {min_size:,} members. Lower `min_size=`."
                )
        groups = by_first_appearance(top)
        if self.preclusters:
            return merged(self.preclusters, groups, self.method)
        if self.within is not None:
            return PartitionOfMeans(self.space, groups, self.method, self.within)
        return PlainPartition(self.space, groups, self.method)
