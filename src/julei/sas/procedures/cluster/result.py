"""One run of PROC CLUSTER: the library's tree, with its heights on SAS's scales."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.hierarchy.density.density import DensityTree
from julei.hierarchy.tree.tree import Tree
from julei.partition.statistics import ratio
from julei.sas.listing import cells_of

# Each method's title, and what its measure is called.
METHODS = {
    "average": ("Average Linkage Cluster Analysis", "RMS Distance"),
    "centroid": ("Centroid Hierarchical Cluster Analysis", "Centroid Distance"),
    "complete": ("Complete Linkage Cluster Analysis", "Maximum Distance"),
    "density": ("Density Linkage Cluster Analysis", "Fusion Density"),
    "eml": ("Equal Variance Maximum Likelihood Method", "Log Likelihood Ratio"),
    "flexible": ("Flexible-Beta Cluster Analysis", "Flexible Distance"),
    "mcquitty": ("McQuitty's Similarity Analysis", "McQuitty's Similarity"),
    "median": ("Median Hierarchical Cluster Analysis", "Median Distance"),
    "single": ("Single Linkage Cluster Analysis", "Minimum Distance"),
    "twostage": ("Two-Stage Density Linkage Clustering", "Fusion Density"),
    "ward": ("Ward's Minimum Variance Cluster Analysis", "Between Cluster Sum of Squares"),
}
SQUARING = ("average", "centroid", "median", "ward")
DENSITY_METHODS = ("density", "twostage")


@dataclass(frozen=True, eq=False)
class Clustering:
    tree: Tree
    options: dict[str, Any]
    frame: pd.DataFrame  # The rows of the BY group
    variables: list[str]
    id: str | None
    weights: Floats  # Of every row; 0 for one left out as incomplete
    is_matrix: bool

    @property
    def method(self) -> str:
        return self.options["method"]

    @property
    def is_unsquared(self) -> bool:
        return "nosquare" in self.options and self.method in SQUARING

    @property
    def has_squares(self) -> bool:
        """Whether SAS has sums of squares for this input and method."""
        return not self.is_matrix or self.method in ("average", "centroid", "ward")

    @cached_property
    def rows(self) -> Ints:
        """The leaves, as positions in `frame`."""
        kept = self.tree.space.objects.kept
        return np.arange(len(self.frame)) if kept is None else kept

    @property
    def values(self) -> Floats:
        """The leaves' values of the variables, as the data set has them."""
        return self.frame[self.variables].to_numpy()[self.rows]

    @cached_property
    def history(self) -> pd.DataFrame:
        """The real merges: not those that only join the parts that density linkage left apart."""
        return self.tree.history.iloc[: len(self.tree.heights) - self.tree.gaps]

    @cached_property
    def joined(self) -> Ints:
        """The two nodes of each merge. The density methods put the larger first."""
        children = self.tree.children[: len(self.history)]
        if not isinstance(self.tree, DensityTree):
            return children
        left, right = self.tree.sizes[children].T
        return np.where((right > left)[:, None], children[:, ::-1], children)

    def row_names(self, with_id: bool = True) -> list[str]:
        ids = cells_of(self.frame[self.id]) if self.id and with_id else [""] * len(self.frame)
        return [name or f"OB{row}" for row, name in enumerate(ids, 1)]

    def node_names(self, with_id: bool = True) -> Any:
        clusters = [f"CL{count}" for count in range(len(self.rows) - 1, 0, -1)]
        return np.append(np.array(self.row_names(with_id), object)[self.rows], clusters)

    @cached_property
    def typical_distance(self) -> tuple[str, float]:
        """The name and the value of what SAS divides distances by."""
        squared = 2 * self.tree.statistics["within_ss"][-1] / (self.tree.sizes[-1] - 1)
        if self.is_unsquared and self.is_matrix:  # The library got the distances' square roots.
            return "Mean", squared
        if self.is_unsquared or self.method in ("complete", "flexible", "mcquitty", "single"):
            n = self.tree.sizes[-1]
            return "Mean", self.tree.distance_sums.sum() / (n * (n - 1) / 2)
        return "Root-Mean-Square", np.sqrt(squared)

    @cached_property
    def density_scale(self) -> float:
        assert isinstance(self.tree, DensityTree)
        return self.tree.greatest_density / 100 if "nonorm" in self.options else 1.0

    @cached_property
    def measure(self) -> Floats:
        """The method's measure at each merge, as SAS prints it."""
        if self.method in DENSITY_METHODS:
            return self.history["fusion_density"].to_numpy() * self.density_scale
        if self.method == "eml":
            return self.history["log_likelihood_ratio"].to_numpy()
        heights, is_normalized = self.tree.heights, "nonorm" not in self.options
        if self.method == "ward":
            # With NOSQUARE on coordinates, SAS prints a "False" sum of squares.
            is_false = self.is_unsquared and not self.is_matrix
            between = heights / 2 if is_false else self.tree.statistics["between_ss"]
            total = between.sum() if is_false else self.tree.statistics["within_ss"][-1]
            return ratio(between, total) if is_normalized else between
        heights = heights**2 if self.is_unsquared and self.is_matrix else heights
        return ratio(heights, self.typical_distance[1]) if is_normalized else heights

    @property
    def measure_name(self) -> str:
        name = METHODS[self.method][1]
        if self.is_unsquared and self.method == "average":
            name = "Average Distance"
        elif self.is_unsquared and not self.is_matrix:
            name = f"False {name}"
        if "nonorm" in self.options or self.method == "eml":
            return name
        return f"Normalized {name}" if self.method in DENSITY_METHODS else f"Norm {name}"
