"""The one error that bad input raises, and the checks and phrases that messages share."""

import difflib
from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Integral, Real


class InputError(ValueError):
    """The data or an argument cannot be used. The message names the cause and the way out."""


def shown(value: object) -> str:
    """A name or value as a message shows it: text in quotes, all else bare."""
    return repr(str(value)) if isinstance(value, str) else str(value)


def listed(values: Collection[object], most: int = 6) -> str:
    """The first few values, and how many more there are."""
    text = ", ".join(shown(value) for value in islice(values, most))
    return text if len(values) <= most else f"{text} and {len(values) - most:,} more"


def counted(count: float, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def suggestion(value: object, choices: Iterable[object]) -> str:
    """A sentence that offers the choice most like a misspelt value, if one is close."""
    close = difflib.get_close_matches(str(value).lower(), [str(each) for each in choices], n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def check_choice(argument: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of the named choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            f"{argument} must be one of {', '.join(choices)}; got {shown(value)}."
            + suggestion(value, choices)
        )


def check_count(argument: str, value: object, most: int | None = None, of: str = "") -> int:
    """A whole number from 1 up to `most`, which is the number `of` something."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{argument} must be a whole number; got {shown(value)}.")
    if most is not None and not 1 <= int(value) <= most:
        raise InputError(f"{argument} must be from 1 to {most:,}, the number of {of}; got {value}.")
    if int(value) < 1:
        raise InputError(f"{argument} must be at least 1; got {value}.")
    return int(value)


def check_number(argument: str, value: object) -> float:
    """A real number, possibly infinite."""
    if isinstance(value, bool) or not isinstance(value, Real) or value != value:
        raise InputError(f"{argument} must be a number; got {shown(value)}.")
    return float(value)


def check_length(argument: str, value: object) -> float:
    """A distance that the user gives."""
    if (length := check_number(argument, value)) < 0:
        raise InputError(f"{argument} is a distance, so it must be at least 0; got {length:g}.")
    return length
