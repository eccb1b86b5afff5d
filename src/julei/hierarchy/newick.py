"""A tree in the Newick format, written without recursion."""

import re

from julei.compute.arrays import Floats, Ints

_NEEDS_QUOTES = re.compile(r"[\s()\[\]':;,_]|^$")  # A bare underscore would be read as a space.


def newick(children: Ints, heights: Floats, names: list[str]) -> str:
    n, pairs = len(names), children.tolist()
    levels = [0.0] * n + heights.tolist()
    parts: list[str] = []
    waiting: list[int | str] = [";", 2 * n - 2]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            parts.append(item)
        elif item < n:
            name = names[item]
            parts.append(
                "'{}'".format(name.replace("'", "''")) if _NEEDS_QUOTES.search(name) else name
            )
        else:
            left, right = pairs[item - n]
            to_left, to_right = levels[item] - levels[left], levels[item] - levels[right]
            parts.append("(")
            waiting += [f":{to_right:.15g})", right, f":{to_left:.15g},", left]
    return "".join(parts)
