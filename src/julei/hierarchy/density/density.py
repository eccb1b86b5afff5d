"""Density linkage and two-stage density linkage: single linkage on d* = (1/f_i + 1/f_j) / 2.

d* is a volume, so a merge's height is its dim-th root: a distance, like every other height.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, frozen
from julei.compute.threads import Job
from julei.hierarchy.density.graph import Ball, graph_of
from julei.hierarchy.density.hybrid import hybrid_graph
from julei.hierarchy.density.linking import Links, linked
from julei.hierarchy.merges import children_of
from julei.hierarchy.routes import TIE_RULE_UP_TO
from julei.hierarchy.tree import shape
from julei.hierarchy.tree.tree import Tree, closed_heights
from julei.measure.space import Space
from julei.partition.statistics import ratio
from julei.text.errors import check_count
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DensityTree(Tree):
    """A tree whose history has densities, on a scale where the greatest finite one is 100."""

    sparsity: Floats  # 1/f of each leaf, as a volume
    unit: float  # The length in which volumes are measured
    dim: float
    mode: int
    links: Links
    first_stage: int  # How many merges the first stage made

    @property
    def densities(self) -> Floats:
        """Of each leaf. It is infinite for one with `neighbors` - 1 or more exact copies."""
        return self._as_density(self.sparsity)

    @property
    def greatest_density(self) -> float:
        """What 100 stands for: frequencies in the ball, over their total times its volume."""
        log_ball = self.dim / 2 * math.log(math.pi) - math.lgamma(self.dim / 2 + 1)
        log_volume = log_ball + self.dim * math.log(self.unit) + math.log(self._least_sparsity)
        with np.errstate(over="ignore"):
            return float(np.exp(-log_volume) / self.space.objects.total)

    @cached_property
    def modes(self) -> Floats:
        """For every node, the number of modal clusters within it."""
        n = len(self.space)
        fusions = shape.totals(self.children, np.zeros(n), self.links.is_modal.astype(float))
        return frozen((1 + fusions) * (self.leaf_counts >= self.mode))

    @property
    def modal_clusters(self) -> int:
        return int(self.modes[self.roots].sum())

    def summary(self) -> list[Phrase]:
        lines = [
            Phrase(
                "Modal clusters, of {mode:,} or more: {count:,}. Densities are in {dim:g} "
                "dimensions, and the greatest is 100.",
                mode=self.mode, count=self.modal_clusters, dim=self.dim,
            )
        ]  # fmt: skip
        if not self.sparsity.all():
            lines.append(Phrase("Copies of a row make its density infinite. Raise `neighbors=`."))
        return super().summary() + lines

    def _tie_note(self, count: int) -> Phrase:
        return Phrase("Tied merges: {count:,}. The smallest clusters merge first.", count=count)

    @cached_property
    def _least_sparsity(self) -> float:
        return float(self.sparsity[self.sparsity > 0].min(initial=1.0))

    def _as_density(self, sparsity: Floats) -> Floats:
        return 100 * ratio(self._least_sparsity, sparsity)

    def _history(self, start: int) -> pd.DataFrame:
        lesser, greater = self._as_density(self.links.peaks[start:]).T
        return (
            super()
            ._history(start)
            .assign(
                fusion_density=self._as_density(self.links.merges.values[start:]),
                lesser_peak=lesser,
                greater_peak=greater,
                joins_modes=self.links.is_modal[start:].copy(),
            )
        )


def density_tree(
    space: Space, name: str, ball: Ball, mode: int | None, within: Floats | None, job: Job
) -> DensityTree:
    """A ball with neither neighbours nor a radius asks for the hybrid form."""
    if ball.neighbors:
        graph, basis = graph_of(space, ball), Phrase("{k:,} neighbours", k=ball.neighbors)
    elif ball.radius:
        graph, basis = graph_of(space, ball), Phrase("a radius of {r:g}", r=ball.radius)
    else:
        assert within is not None
        graph, basis = hybrid_graph(space, within, ball.dim), Phrase("preliminary clusters")
    mode = (ball.neighbors or 2) if mode is None else check_count("mode", mode)
    links, first_stage = linked(graph.edges, graph.sparsity, mode, name == "twostage")
    values = links.merges.values
    gaps = int(np.isinf(values).sum())
    heights = graph.unit * values[: len(values) - gaps] ** (1 / ball.dim)
    if name == "twostage":
        method = Phrase("two-stage density linkage on {basis}", basis=basis)
    else:
        method = Phrase("density linkage on {basis}", basis=basis)
    return DensityTree(
        space, children_of(links.merges), closed_heights(heights, gaps),
        links.ties if len(space) <= TIE_RULE_UP_TO else None, method, job,
        gaps=gaps, sparsity=graph.sparsity, unit=graph.unit, dim=ball.dim, mode=mode, links=links,
        first_stage=first_stage,
    )  # fmt: skip
