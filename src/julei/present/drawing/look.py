"""How figures look: their style, title, size and resolution.

Like the language, the look is set for a `with` block, and whatever is drawn inside it follows.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple, TypedDict, get_args

from julei.text.errors import InputError, check_choice, check_count, shown

Style = Literal["color", "gray"]
type Size = str | float | tuple[float, float]

_PER_INCH = {"cm": 2.54, "mm": 25.4, "in": 1.0}
_LENGTH = r"(\d+\.?\d*)(cm|mm|in)?"
_SIZE = re.compile(rf"{_LENGTH}(?:[x×*,]{_LENGTH})?")
_LEAST_CM, _MOST_CM, _LEAST_DPI, _MOST_DPI = 4, 200, 30, 2400


class Inches(NamedTuple):
    width: float
    height: float | None = None  # None leaves it to the figure.


class Look(NamedTuple):
    style: Style = "color"
    title: str | None = None  # None keeps the figure's own title, and "" gives it none.
    size: Inches | None = None
    dpi: int = 300


class LookKeywords(TypedDict, total=False):
    """What every function of `plot` takes."""

    style: Style | None
    title: str | None
    size: Size | None


_DEFAULT = Look()
_look = ContextVar("look", default=_DEFAULT)


def current_look() -> Look:
    return _look.get()


@contextmanager
def using(look: Look) -> Iterator[None]:
    token = _look.set(look)
    try:
        yield
    finally:
        _look.reset(token)


def look_of(
    style: Style | None = None,
    title: str | None = None,
    size: Size | None = None,
    dpi: int | None = None,
) -> Look:
    """The current look, changed by those of the user's keywords that are set."""
    look = current_look()
    if style is not None:
        check_choice("style", style, get_args(Style))
        look = look._replace(style=style)
    if title is not None:
        look = look._replace(title=str(title))
    if size is not None:
        look = look._replace(size=_inches(size))
    if dpi is not None:
        if not _LEAST_DPI <= check_count("dpi", dpi) <= _MOST_DPI:
            raise InputError(t"`dpi=` must be from {_LEAST_DPI} to {_MOST_DPI}; got {dpi}.")
        look = look._replace(dpi=int(dpi))
    return look


def _inches(size: Size) -> Inches:
    """From a width, or a width and a height. Numbers without a unit are centimetres."""
    text = "x".join(map(str, size)) if isinstance(size, tuple | list) else str(size)
    if not (match := _SIZE.fullmatch(text.replace(" ", "").lower())):
        raise InputError(
            t"`size=` takes a width, or a width and a height, such as 8cm, 170x120mm or 3.5in; "
            t"got {shown(size)}."
        )
    width, first_unit, height, last_unit = match.groups()
    lengths = [float(width) / _PER_INCH[first_unit or last_unit or "cm"]]
    if height:
        lengths.append(float(height) / _PER_INCH[last_unit or first_unit or "cm"])
    if not all(_LEAST_CM <= round(length * 2.54, 6) <= _MOST_CM for length in lengths):
        raise InputError(
            t"Each side in `size=` must be from {_LEAST_CM} to {_MOST_CM} cm; got {shown(size)}."
        )
    return Inches(*lengths)
