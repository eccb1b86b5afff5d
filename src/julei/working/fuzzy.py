"""The squares R, R², R⁴, ... of a fuzzy relation up to its closure, and the closure's λ-cuts."""

import numpy as np

from julei.compute.arrays import Floats
from julei.fuzzy.equivalence import ROUNDING, FuzzyTree
from julei.measure.distances import matrix_table
from julei.text.tables import as_step
from julei.text.wording import Phrase
from julei.working.layout import Tables, braced, names_of

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def fuzzy_steps(tree: FuzzyTree) -> Tables:
    return _powers(tree) | _cuts(tree)


def _symbol(power: int) -> str:
    return "R" if power == 1 else f"R{str(power).translate(_RAISED)}"


def _squared(relation: Floats) -> Floats:
    return np.minimum(relation[:, :, None], relation[None]).max(axis=1)


def _powers(tree: FuzzyTree) -> Tables:
    tables, power, relation = {}, 1, tree.relation
    rose = np.zeros(relation.shape, bool)
    sentence = Phrase(
        "R is the fuzzy similarity matrix. Entry (i, j) of R∘R is the largest, over all k, of "
        "min[R(i,k), R(k,j)]."
    )
    while True:
        name, next_name, square = _symbol(power), _symbol(2 * power), _squared(relation)
        rises = square * (1 - ROUNDING) > relation
        sentences = [sentence]
        if not rises.any():
            sentences.append(
                Phrase(t"{next_name} = {name}, so {name} is the transitive closure t(R).")
            )
        table = matrix_table(relation, tree.space.objects)
        tables[name] = as_step(table, sentences, zip(*rose.nonzero(), strict=True))
        table.attrs["decimals"] = _decimals(tree.levels, table.attrs["decimals"])
        if not rises.any():
            return tables
        sentence = Phrase(t"{next_name} = {name}∘{name}. The entries that rose are marked (*).")
        power, relation, rose = 2 * power, square, rises


def _decimals(levels: Floats, least: int) -> int:
    """Enough to tell the levels apart, which are often all close to 1."""
    enough = (d for d in range(least, 17) if len({f"{x:.{d}f}" for x in levels}) == len(levels))
    return next(enough, 17)


def _cuts(tree: FuzzyTree) -> Tables:
    tables, names, decimals = {}, names_of(tree.space.objects), _decimals(tree.levels, 4)
    for level in tree.levels:
        cut, shown = tree.cut(level=level), np.format_float_positional(level, decimals, trim="-")
        classes = ", ".join(braced(names, rows) for rows in cut.positions)
        sentence = Phrase(t"An entry is 1 where t(R) ≥ {shown}. The classes are {classes}.")
        together = (cut.assigned[:, None] == cut.assigned).astype(float)
        key = f"R(λ = {shown})"
        tables[key] = as_step(matrix_table(together, tree.space.objects), [sentence])
    return tables
