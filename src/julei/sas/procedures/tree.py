"""PROC TREE: a data set of nodes becomes a `Tree` again, which is then cut and drawn."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.compute.threads import Job
from julei.data.objects import Objects
from julei.hierarchy.tree import shape
from julei.hierarchy.tree.tree import Tree, closed_heights
from julei.measure.space import Space
from julei.partition.partition import Partition
from julei.present.analysis import Analysis
from julei.sas.formats import best
from julei.sas.language.datasets import with_columns
from julei.sas.language.options import COSMETIC, FLAG, NAME, NUMBER, OUTPUT, whole
from julei.sas.language.procstep import Call, Procedure
from julei.sas.listing import cells_of, numbers, words
from julei.text.errors import InputError, shown
from julei.text.wording import Phrase

_HEIGHTS = {"h": "_height_", "m": "_mode_", "n": "_ncl_", "r": "_rsq_"}


class _Nodes(NamedTuple):
    """The rows of the data set, as a binary tree."""

    leaves: Ints
    clusters: dict[int, int]  # The other rows, from the bottom up, with their nodes
    children: Ints
    rows: Ints  # The row of each real merge. A node with three children has two merges.
    depth: Floats  # Each row's number of steps from the root


def _tree(call: Call) -> None:
    options = call.options
    name, parent = call.variable("name", usual="_name_"), call.variable("parent", usual="_parent_")
    if not name or not parent:
        raise InputError("PROC TREE needs _NAME_ and _PARENT_, as an OUTTREE= data set has them.")
    cuts = options.keys() & {"nclusters", "level"}
    if len(cuts) > 1 or ("out" in options and not cuts):
        raise InputError("To make clusters, PROC TREE needs either NCLUSTERS= or LEVEL=.")
    level, height = call.variable("", numeric=True, usual="_ncl_"), _height_variable(call)
    freq, id = call.variable("freq", numeric=True, usual="_freq_"), call.variable("id") or name
    carried = list(dict.fromkeys([id, *call.variables("copy")]))

    def cut(frame: pd.DataFrame) -> None:
        names, parents = cells_of(frame[name]), cells_of(frame[parent])
        counts = frame[freq].fillna(0).to_numpy() if freq else np.ones(len(frame))
        levels = frame[level].to_numpy() if level else None
        nodes = _nodes(names, parents, counts, levels)
        heights = frame[height].to_numpy() if height else nodes.depth
        sign = -1 if _falls_to_the_root(call, height) else 1
        base = np.nan_to_num(sign * heights[nodes.leaves], posinf=0, neginf=0).min()
        rises = np.nan_to_num(sign * heights[nodes.rows] - base, neginf=0)
        gaps, measure = len(nodes.children) - len(rises), height or "depth"
        labels = pd.Index(cells_of(frame[id].iloc[nodes.leaves]))
        tree = Tree(
            Space(Objects(labels, freq=counts[nodes.leaves]), "given", 0),
            nodes.children, closed_heights(rises, gaps), None,
            Phrase("{height}", height=measure if sign > 0 else f"{-base:g} - {measure}"),
            Job(), gaps=gaps,
        )  # fmt: skip
        partition, least = None, options.get("dock", 0) + 1
        if "level" in options:
            partition = tree.cut(height=sign * options["level"] - base, min_size=least)
        elif cuts:
            partition = tree.cut(_count(call, tree, nodes, levels), min_size=least)
        if partition and "out" in options:
            call.output("out", _members(frame[carried], names, nodes, tree, partition))
        if call.prints:
            call.workspace.draw("tree", Analysis(tree, partition))
        if "list" in options:
            call.heading("The TREE Procedure")
            columns = [words("Name", names), words("Parent", parents)]
            call.listing.table("Nodes", [*columns, numbers("Height", heights, best(8))])

    call.for_each_group(cut)
    call.store("out")


def _height_variable(call: Call) -> str | None:
    """The variable that holds the heights, or None to use each node's depth below the root."""
    word = call.options.get("height", "").lower()
    if not word:
        usual = call.variable("height", numeric=True, usual="_height_")
        return usual or call.variable("", numeric=True, usual="_ncl_")
    if word in ("l", "length"):
        return None
    if word not in (*_HEIGHTS, "height", "mode", "ncl", "rsq"):
        raise InputError("HEIGHT= takes one of HEIGHT, LENGTH, MODE, NCL and RSQ.")
    if not (name := call.variable("", numeric=True, usual=_HEIGHTS[word[0]])):
        raise InputError(t"HEIGHT={word.upper()} needs the variable {_HEIGHTS[word[0]].upper()}.")
    return name


def _falls_to_the_root(call: Call, height: str | None) -> bool:
    if call.options.keys() & {"similar", "dissimilar"}:
        return "similar" in call.options
    if height and height.lower() == "_height_":
        return call.data.find("_dens_") is not None
    falling = ("_ncl_", "_rsq_", "_dens_", "_varexp_", "_propor_", "_minpro_", "_lnlike_")
    return height is None or height.lower() in falling


def _nodes(names: list[str], parents: list[str], counts: Floats, levels: Floats | None) -> _Nodes:
    # An observation may be named like a cluster, but the cluster is larger, or else comes later.
    row_of = {names[row]: row for row in np.argsort(counts, kind="stable").tolist()}
    if levels is not None:
        is_parent = pd.Index(names, object).isin(parents)
        places = pd.DataFrame({"name": pd.Series(names, dtype=object), "level": levels})
        places = places[is_parent & (levels < np.fmax.reduce(levels))]
        if twice := places["name"][places.duplicated()].tolist():
            raise InputError(
                t"The data hold several trees: {shown(twice[0])} is there twice. Repeat the BY "
                t"statement of the step that made them."
            )
    below: list[list[int]] = [[] for _ in names]
    roots = []
    for row in np.flatnonzero(counts > 0).tolist():
        if (parent := parents[row]) in ("", "."):
            roots.append(row)
        elif parent in row_of:
            below[row_of[parent]].append(row)
        else:
            raise InputError(t"The parent of {shown(names[row])}, {shown(parent)}, has no row.")
    depth, downwards = [0.0] * len(names), list(roots)
    for row in downwards:
        for child in below[row]:
            depth[child] = depth[row] + 1
        downwards += below[row]
    if len(downwards) < np.count_nonzero(counts > 0):
        raise InputError("The data are not a tree: some rows do not lead up to a root.")
    leaves = sorted(row for row in downwards if not below[row])
    if len(leaves) < 2:
        raise InputError("The tree has fewer than 2 leaves.")
    clusters = [row for row in reversed(downwards) if below[row]]
    if levels is not None:
        clusters.sort(key=(-levels).tolist().__getitem__)
    node = {row: place for place, row in enumerate(leaves)}
    children: list[tuple[int, int]] = []
    rows: list[int] = []

    def joined(parts: list[int]) -> int:
        if any(part not in node for part in parts):
            raise InputError("The data are not a tree: a parent's _NCL_ must be below its child's.")
        top = node[parts[0]]
        for part in parts[1:]:
            children.append((top, node[part]))
            top = len(leaves) + len(children) - 1
        return top

    for row in clusters:
        node[row] = joined(below[row])
        rows += [row] * (len(below[row]) - 1)
    joined(sorted(roots, key=lambda row: counts[row]))
    return _Nodes(
        np.array(leaves),
        {row: node[row] for row in clusters},
        np.array(children),
        np.array(rows, np.int64),
        np.array(depth),
    )


def _count(call: Call, tree: Tree, nodes: _Nodes, levels: Floats | None) -> int:
    k, n = call.options["nclusters"], len(nodes.leaves)
    if k > n:
        raise InputError(t"NCLUSTERS={k} is more than the {n:,} leaves of the tree.")
    if call.options.get("dock") or k == n:
        return k
    if k <= tree.gaps:
        call.note(t"The tree stops at {tree.gaps + 1:,} clusters, so it is cut there.")
        return tree.gaps + 1
    last = nodes.rows[n - k - 1]  # The cut must not split a node, and must match a level.
    if last in nodes.rows[n - k :] or (levels is not None and levels[last] < k):
        raise InputError(t"The tree has no level with {k} clusters.")
    return k


def _members(
    frame: pd.DataFrame, names: list[str], nodes: _Nodes, tree: Tree, partition: Partition
) -> pd.DataFrame:
    """A row for each leaf, and for each row without frequency, which is in no cluster."""
    n, labels = len(nodes.leaves), partition.assigned
    starts = shape.first_places(tree.children, tree.leaf_counts)
    label_of_node = labels[np.argsort(starts[:n])][starts]
    is_cluster = tree.leaf_counts == np.bincount(labels + 1)[label_of_node + 1]
    node_of = dict(zip(nodes.leaves, range(n), strict=True)) | nodes.clusters
    name_of = {label_of_node[node]: names[row] for row, node in node_of.items() if is_cluster[node]}
    name_of[-1] = ""
    every = np.full(len(frame), -1)
    every[nodes.leaves] = labels
    is_listed = ~np.isin(np.arange(len(frame)), list(nodes.clusters))
    added = {
        "CLUSTER": np.where(every < 0, np.nan, every + 1),
        "CLUSNAME": np.array([name_of.get(label, "") for label in every], object),
    }
    return with_columns(frame, added)[is_listed]


TREE = Procedure(
    "TREE",
    _tree,
    {
        "out": OUTPUT,
        "nclusters ncl n": whole(1),
        "level": NUMBER,
        "dock": whole(0),
        "height h": NAME,
        **dict.fromkeys(["noprint", "list", "similar sim", "dissimilar dis"], FLAG),
        "horizontal hor graphics lineprinter sort descending des spaces s pages pos tickpos ntick "
        "inc maxheight maxh minheight minh haxis vaxis hpages vpages lines cframe name "
        "description gout fillchar fc joinchar jc leafchar lc treechar tc hordisplay": COSMETIC,
    },
    ("name", "parent", "height", "id", "copy", "freq"),
    reads_only_named=True,
)
