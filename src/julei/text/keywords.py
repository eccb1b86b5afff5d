"""The keywords that mean the same in every function, documented once for `help` and `--help`."""

import inspect
import textwrap
from collections.abc import Callable

SHARED = {
    "p": "The power of the `minkowski` metric, at least 1.",
    "types": "For `gower`, by column: interval, ordinal, nominal or asymmetric (binary, where two "
    "zeros are no match). By default text is nominal, an ordered category ordinal, True/False "
    "asymmetric, and all else interval.",
    "of": "Whether the objects are the rows (Q-type) or the variables (R-type).",
    "columns": "The variables to use. By default, the measurements: not identifiers, totals "
    "or earlier results. first-last stands for a run of columns.",
    "exclude": "Columns that are not to be variables.",
    "na": "Values that mean missing, such as -999; or none, if every number is a measurement.",
    "scale": "How to scale each variable first. By default, not at all.",
    "variable_weights": "A weight per variable, in order or by name, which multiplies its term in "
    "the distance. A weight of 0 leaves the variable out.",
    "freq": "How many times each row counts: a column's name, or whole numbers. Rows with 0 are "
    "left out.",
    "missing": "With missing values: stop with an error, drop those rows, measure each pair on "
    "the values that both have, or take them as 0.",
    "seed": "Fixes the random choices, so that a run repeats exactly.",
    "threads": "How many threads to use. By default, one per core. It never changes the result.",
    "progress": "Whether long work shows its progress on stderr. By default, on a terminal.",
}


def documented[F: Callable[..., object]](function: F) -> F:
    """Add the shared keywords that a function takes, and does not describe, to its Parameters."""
    text = inspect.cleandoc(function.__doc__ or "")
    entries = "".join(
        f"\n{name}\n" + textwrap.indent(textwrap.fill(SHARED[name], 88), "    ")
        for name in inspect.signature(function).parameters
        if name in SHARED and f"\n{name}\n" not in text
    )
    function.__doc__ = text.replace("\n\nReturns\n", f"{entries}\n\nReturns\n")
    return function
