"""A tree in the Newick format, written without recursion."""

import re

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.hierarchy.tree import shape

_NEEDS_QUOTES = re.compile(r"[\s()\[\]':;,_]|^$")  # A bare underscore would be read as a space.


def newick(children: Ints, heights: Floats, names: list[str]) -> str:
    """Write each node's name or closing bracket with its branch length, children first."""
    n = len(names)
    counts = shape.totals(children, np.ones(n))
    places, levels = shape.first_places(children, counts), np.append(np.zeros(n), heights)
    lengths, firsts = np.zeros(2 * n - 1), np.zeros(2 * n - 1, np.bool_)
    lengths[children], firsts[children[:, 0]] = heights[:, None] - levels[children], True
    opened = np.bincount(places[n:], minlength=n)[places[:n]].tolist()
    heads = ["(" * count + _quoted(name) for count, name in zip(opened, names, strict=True)]
    marks = ["," if is_first else "" for is_first in firsts.tolist()]
    ends = zip(heads + [")"] * (n - 1), lengths.tolist(), marks, strict=True)
    parts = np.array([f"{head}:{length:.15g}{mark}" for head, length, mark in ends], object)
    return "".join(parts[np.argsort(places + counts, kind="stable")[:-1]]) + ");"


def _quoted(name: str) -> str:
    return "'{}'".format(name.replace("'", "''")) if _NEEDS_QUOTES.search(name) else name
