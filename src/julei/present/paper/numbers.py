"""Numbers as a paper prints them: few digits, true minus signs, and powers of ten."""

import math
import re

import pandas as pd

from julei.text.tables import number_text

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MEAN_SQUARES = ("ms_between", "ms_within")  # Each row has its own units.
_OFTEN_HUGE = ("_ss", "loss", "gain", "broken_stick", "variation", "eigenvalue", "pseudo_f", "_t2")
_HUGE = 1e6


def needs_rounding(key: str, values: pd.Series) -> bool:
    """Whether a column of one of Julei's statistics is better given to four significant digits."""
    if values.dtype.kind != "f":
        return False
    can_be_huge = key == "f" or key.endswith(_OFTEN_HUGE)
    return key in _MEAN_SQUARES or (
        can_be_huge and values.abs().between(_HUGE, math.inf, "left").any()
    )


def rounded(number: float) -> str:
    """To four significant digits, or to a whole number if it has five or six.

    >>> rounded(0.012345678), rounded(123456.78), rounded(285583698.3252)
    ('0.01235', '123457', '2.856e+08')
    """
    if not number or not math.isfinite(number):
        return number_text(number, "z.0f")
    short = f"{number:.3e}"
    power = int(short.partition("e")[2])
    return f"{number:.{max(0, 3 - power)}f}" if -3 <= power < 6 else short


def typeset(cell: str) -> str:
    """Unlike a hyphen, a minus sign never ends a line. Nor is a cell's own n ever broken.

    >>> typeset("-2.856e+08 ± 1e-12")
    '−2.856×10⁸ ± 1×10⁻¹²'
    """
    cell = re.sub(r"e([+-]\d+)", lambda x: "×10" + str(int(x[1])).translate(_RAISED), cell)
    return cell.replace("-", "−").replace("n = ", "n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")
