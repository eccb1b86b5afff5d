"""PROC CLUSTER's OUTTREE= data set: a row for each node, in the order in which they are joined."""

from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.hierarchy.density.density import DensityTree
from julei.hierarchy.tree import shape
from julei.partition.statistics import ratio
from julei.sas.language.datasets import as_columns, stacked, with_columns, with_variables
from julei.sas.procedures.cluster.result import Clustering

_SECOND_STAGE = -1e-12  # SAS gives the merges of modal clusters a tiny negative height.


def nodes_of(result: Clustering, copied: list[str]) -> pd.DataFrame:
    tree, names, n = result.tree, result.node_names(), len(result.rows)
    count = n + len(result.joined)
    parents = np.full(count, "", object)
    parents[result.joined] = names[n:count, None]
    columns: dict[str, Any] = {
        "_NAME_": names[:count],
        "_PARENT_": parents,
        "_NCL_": _by_node(result, n, result.history["clusters"]),
        "_FREQ_": tree.sizes[:count],
        **_heights(result),
        **(_squares(result) if result.has_squares else {}),
    }
    if not result.is_matrix:
        columns = with_variables(columns | _of_coordinates(result), _means(result))
    taken = {name.lower() for name in columns.keys() - result.variables}
    carried = [
        name for name in dict.fromkeys([result.id, *copied]) if name and name.lower() not in taken
    ]
    leaves = result.frame[carried].iloc[result.rows].reset_index(drop=True)
    own = as_columns(leaves.reindex(range(count)))
    nodes = with_columns(pd.DataFrame(columns), dict(own.items()))
    nodes = nodes.iloc[np.append(result.joined, tree.roots)]
    trimmed = np.setdiff1d(np.flatnonzero(result.weights), result.rows)
    if not len(trimmed):
        return nodes
    marks = {"_NAME_": np.array(result.row_names())[trimmed], "_FREQ_": -result.weights[trimmed]}
    kept = carried if result.is_matrix else list(dict.fromkeys(carried + result.variables))
    return stacked([nodes, as_columns(with_columns(result.frame[kept].iloc[trimmed], marks))])


def average_links(result: Clustering, rows: int) -> Floats:
    """_AVLINK_ for the rows of `nodes_of`. Unlike the other variables, it takes O(n²) time."""
    tree = result.tree
    links = _by_node(result, np.nan, tree.distance_sums / tree.sizes[tree.children].prod(axis=1))
    order = np.append(result.joined, tree.roots)
    return np.append(links[order], np.full(rows - len(order), np.nan))


def _by_node(result: Clustering, of_leaves: Any, of_merges: Any) -> Floats:
    merges = np.asarray(of_merges, float)[: len(result.joined)]
    return np.append(np.broadcast_to(of_leaves, len(result.rows)), merges)


def _heights(result: Clustering) -> dict[str, Floats]:
    tree, history = result.tree, result.history
    if isinstance(tree, DensityTree):
        own, scale = tree.densities * result.density_scale, result.density_scale
        is_first_stage = np.arange(len(history)) < tree.first_stage
        heights = np.where(is_first_stage, result.measure, _SECOND_STAGE)
        return {
            "_HEIGHT_": _by_node(result, own, heights),
            "_DENS_": _by_node(result, own, history["greater_peak"] * scale),
            "_MODE_": tree.modes[: len(own) + len(history)],
        }
    columns = {"_HEIGHT_": _by_node(result, 0.0, result.measure)}
    if result.method == "eml":
        columns["_LNLR_"] = _by_node(result, np.nan, result.measure)
        columns["_LNLIKE_"] = _by_node(result, np.nan, history["log_likelihood"])
    return columns


def _squares(result: Clustering) -> dict[str, Floats]:
    tree, history = result.tree, result.history.replace(np.inf, np.nan)
    within = np.zeros(len(result.rows)) if tree.within is None else tree.within
    freedom = (1 if result.is_matrix else len(result.variables)) * (tree.sizes[: len(within)] - 1)
    r2 = 1 - ratio(within.sum(), tree.statistics["within_ss"][-1])
    return {
        "_RMSSTD_": _by_node(result, np.sqrt(within / freedom.clip(1)), history["rmsstd"]),
        "_SPRSQ_": _by_node(result, 0.0, history["semipartial_r2"]),
        "_RSQ_": _by_node(result, r2, history["r2"]),
        "_PSF_": _by_node(result, np.nan, history["pseudo_f"]),
        "_PST2_": _by_node(result, np.nan, history["pseudo_t2"]),
    }


def _of_coordinates(result: Clustering) -> dict[str, Floats]:
    tree, history = result.tree, result.history
    left, right = tree.sizes[tree.children].T
    gain = ratio(1 - history["expected_r2"].to_numpy(), 1 - history["r2"].to_numpy())
    columns = {
        "_ERSQ_": history["expected_r2"],
        "_RATIO_": gain,
        "_LOGR_": np.log(gain),
        "_CCC_": history["ccc"],
        "_DIST_": np.sqrt(tree.statistics["between_ss"] * (1 / left + 1 / right)),
        "_AVLINK_": np.full(len(left), np.nan),  # Left to `average_links`
    }
    return {name: _by_node(result, np.nan, column) for name, column in columns.items()}


def _means(result: Clustering) -> dict[str, Floats]:
    """Each node's means, in the variables' own units even under STANDARD."""
    tree, n = result.tree, len(result.rows)
    return {
        name: _by_node(
            result, x, shape.totals(tree.children, x * tree.sizes[:n])[n:] / tree.sizes[n:]
        )
        for name, x in zip(result.variables, result.values.T, strict=True)
    }
