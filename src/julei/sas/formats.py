"""SAS's number formats."""

import math
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

import numpy as np

Format = Callable[[float], str]

_HALF_UP = Context(prec=400, rounding=ROUND_HALF_UP)


def _rounded(value: float, decimals: int) -> str:
    """Halves go away from zero, as in SAS, even if they fall short by a rounding error."""
    scaled = abs(value) * 10.0**decimals if decimals < 100 else math.inf
    if scaled < 1e9 and abs(scaled % 1 - 0.5) > 1e-4:  # Far from a half, Python rounds alike.
        return f"{value:z.{decimals}f}"
    return f"{_HALF_UP.quantize(Decimal(f'{value:.15g}'), Decimal(10) ** -decimals):zf}"


def fixed(decimals: int, width: int = 16) -> Format:
    """SAS's w.d. To fit the width it drops a leading zero, and then decimals."""

    def text(value: float) -> str:
        if not math.isfinite(value):
            return "." if math.isnan(value) else "Infty" if value > 0 else "-Infty"
        for kept in range(decimals, -1, -1):
            digits = _rounded(value, kept)
            if len(digits) > width and digits.lstrip("-").startswith("0."):
                digits = digits.replace("0.", ".", 1)
            if len(digits) <= width:
                return digits
        return digits if len(digits) <= 12 else f"{value:.4E}"

    return text


def best(width: int) -> Format:
    """SAS's BESTw.: as many digits as fit, without zeros at the end."""
    widest = fixed(width - 2, width)

    def text(value: float) -> str:
        if 0 < abs(value) < 10.0 ** -(width // 2 + 1):
            return f"{value:.{max(1, width - 6)}E}"
        digits = widest(value)
        has_decimals = "." in digits[:-1] and "E" not in digits
        return digits.rstrip("0").rstrip(".") if has_decimals else digits

    return text


def banded(value: float) -> str:
    """SAS's D8. format: numbers of similar size get the same number of decimals."""
    if value == 0:
        return "0"
    size = float(f"{abs(value):.6g}")
    if size < 1e-5:
        return f"{value:.2E}"
    return fixed(6 if size < 1e-3 else 4 if size < 100 else 1)(value)


def whole_digits(values: Any) -> int:
    """How many digits the largest of some values has before its point: 0 for 0.5, -1 for 0.05."""
    sizes = np.abs(np.asarray(values, float))
    largest = sizes[np.isfinite(sizes)].max(initial=0.0)
    return math.floor(math.log10(largest) + 1e-9) + 1 if largest else 1


def aligned(values: Any, digits: int) -> Format:
    """One number of decimals for all the values, such that the largest shows `digits` digits."""
    before = whole_digits(values)
    return best(digits + 2) if before < -3 else fixed(max(0, digits - max(0, before)))


def as_needed(values: Any) -> Format:
    """PROC PRINT's choice for a column: the fewest decimals that lose nothing, up to six digits."""
    before, numbers = whole_digits(values), np.asarray(values, float)
    if not -5 < before < 13:
        return best(12)
    most, numbers = max(2, 6 - before if before > 0 else 5 - before), numbers[np.isfinite(numbers)]
    is_exact = (np.allclose(numbers, numbers.round(d), rtol=1e-13, atol=0) for d in range(most))
    return fixed(next((d for d, exact in enumerate(is_exact) if exact), most))


WHOLE = fixed(0)
