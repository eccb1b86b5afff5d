"""The matrices D(0), D(1), ... of hierarchical clustering.

The tree's own merges are replayed through the linkage's recurrence. The objects are G1 to Gn, and
merge i makes G(n + i), which takes the place of the earlier of its two parts.
"""

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.data.matrix import squared_up
from julei.hierarchy import linkage as rules
from julei.hierarchy.hierarchical import space_merged
from julei.hierarchy.linkage import Linkage, for_sizes, updated
from julei.hierarchy.merges import TIE_TOLERANCE
from julei.hierarchy.routes import first_matrix
from julei.hierarchy.tree.tree import Tree
from julei.measure.distances import matrix_table
from julei.text.tables import as_step
from julei.text.wording import Phrase
from julei.working.layout import Tables, braced, lower_triangle, names_of

_MOST_TIES = 6  # Of the pairs that tie with the least, so many are named.


def merging_steps(tree: Tree) -> Tables:
    assert tree.rule is not None
    linkage, n, names = tree.rule, len(tree.space), names_of(tree.space.objects)
    symbol = "D²" if linkage.squared else "D"
    # The library's entries for Ward are twice the textbook's rise in the sum of squares.
    factor = 0.5 if linkage.name == "ward" and linkage.squared else 1.0
    with tree.job.running():
        first = first_matrix(space_merged(tree.space, linkage, tree.within), linkage)
    matrix = np.pad(squared_up(first, np.zeros(n)), (0, n - 1))  # By node
    live, members, tables = list(range(n)), [[row] for row in range(n)], _similarities(tree)
    sentences = _opening(tree, linkage, symbol, names)
    for step, (earlier, later) in enumerate(tree.children.tolist()):
        shown = factor * matrix[np.ix_(live, live)]
        row, column = live.index(later), live.index(earlier)
        members.append(members[earlier] + members[later])
        sentences += _merge(tree, step, shown[row, column], symbol, braced(names, members[-1]))
        sentences += _ties(tree, shown, (row, column), live)
        table = lower_triangle(shown, pd.Index(map(_name, live), name="cluster"))
        tables[f"{symbol}({step})"] = as_step(table, sentences, [(row, column)])
        live[column], sentences = n + step, []
        del live[row]
        _update(matrix, tree, step, live)
    return tables


def _name(node: int) -> str:
    return f"G{node + 1}"


def _update(matrix: Floats, tree: Tree, step: int, live: list[int]) -> None:
    """Fill in the row and the column of the cluster that this step makes."""
    assert tree.rule is not None
    (earlier, later), new, sizes = tree.children[step], len(tree.space) + step, tree.sizes
    merge = for_sizes(tree.rule.recurrence, sizes[earlier], sizes[later])
    for other in set(live) - {new}:
        d_kj, d_lj, d_kl = matrix[earlier, other], matrix[later, other], matrix[earlier, later]
        matrix[new, other] = matrix[other, new] = updated(merge, d_kj, d_lj, d_kl, sizes[other])


def _similarities(tree: Tree) -> Tables:
    """The coefficients that the distances were made from, if they were."""
    space, coefficients = tree.space, tree.space.correlations
    if coefficients is None and space.coordinates and not space.has_gaps:
        points, traits = space.coordinates.points, space.coordinates.embedding.metric.traits
        if traits.angle is not None:  # The points have length √½.
            coefficients = 2 * np.einsum("iv,jv->ij", points, points)
    if coefficients is None:
        return {}
    sentence = Phrase("The distances are made from these similarity coefficients.")
    table = matrix_table(coefficients, space.objects)
    return {"similarity_coefficients": as_step(table, [sentence])}


def _opening(tree: Tree, linkage: Linkage, symbol: str, names: list[str]) -> list[Phrase]:
    clusters = ", ".join(f"{_name(row)} = {braced(names, [row])}" for row in range(len(names)))
    formula = _formula(linkage).replace("D(", f"{symbol}(")
    lines = [
        Phrase(t"At first each is a cluster of its own: {clusters}."),
        Phrase(t"When K and L merge into M, then for any other cluster J: {formula}."),
    ]
    if linkage.name == "ward" and linkage.squared:
        lines.append(
            Phrase(
                "D²(K,L) is the rise in the sum of squares if K and L merge. For two single "
                "objects that is half their squared distance. The tree's height is √(2D²)."
            )
        )
    elif linkage.squared:
        lines.append(Phrase("The entries are squared distances. The tree's height is √D²."))
    if tree.space.objects.freq is not None:
        sizes = ", ".join(f"{size:g}" for size in tree.space.objects.freq)
        lines.append(Phrase(t"The sizes n of these clusters are their frequencies: {sizes}."))
    return lines


def _formula(linkage: Linkage) -> str:
    rule, a_k, a_l, b, g = linkage.recurrence
    average = "[nK·D(K,J) + nL·D(L,J)]/nM"
    terms = {"D(K,J)": a_k, "D(L,J)": a_l, "D(K,L)": b, "|D(K,J) - D(L,J)|": g}
    constant = " + ".join(f"{factor:g}·{term}" for term, factor in terms.items() if factor)
    right = {
        rules.MINIMUM: "min{D(K,J), D(L,J)}",
        rules.MAXIMUM: "max{D(K,J), D(L,J)}",
        rules.CONSTANT: constant or "0",
        rules.BY_SIZE: f"{1 - b:g}·{average} + {b:g}·D(K,L)" if b else average,
        rules.CENTROID: f"{average} - nK·nL·D(K,L)/nM²",
        rules.WARD: "[(nJ + nK)·D(K,J) + (nJ + nL)·D(L,J) - nJ·D(K,L)]/(nJ + nM)",
    }[rule]
    return f"D(M,J) = {right}".replace("+ -", "- ")


def _merge(tree: Tree, step: int, value: float, symbol: str, members: str) -> list[Phrase]:
    first, second = map(_name, tree.children[step])
    entry = f"{symbol}({first},{second}) = {value:.6g}"
    made = f"{_name(len(tree.space) + step)} = {members}"
    if tree.ordered:
        least = Phrase(t"The least entry between neighbours (*) is {entry}")
    else:
        least = Phrase(t"The least entry (*) is {entry}")
    return [Phrase(t"{least}, so {first} and {second} merge into {made}.")]


def _ties(tree: Tree, shown: Floats, cell: tuple[int, int], live: list[int]) -> list[Phrase]:
    may_merge = (np.eye if tree.ordered else np.tri)(len(live), k=-1, dtype=bool)
    may_merge[cell] = False
    is_equal = np.isclose(shown, shown[cell], rtol=TIE_TOLERANCE, atol=0)
    pairs = [f"({_name(live[j])},{_name(live[i])})" for i, j in np.argwhere(may_merge & is_equal)]
    if not pairs:
        return []
    tied = ", ".join(pairs[:_MOST_TIES]) + (", …" if len(pairs) > _MOST_TIES else "")
    return [Phrase(t"It ties with {tied}. Any of the tied pairs may merge first.")]
