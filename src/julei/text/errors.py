"""The one error that bad input raises, and the checks and phrases that messages share."""

import difflib
import re
from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Integral, Real

from julei.text.other_names import FALSE_FRIENDS, OTHER_NAMES

_ALIKE = 0.75  # The share of letters in common, as when two letters of four are swapped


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
    return _offer(str(value).casefold(), {str(each).casefold(): str(each) for each in choices})


def option_suggestion(value: object, choices: Collection[str]) -> str:
    """As `suggestion`, but it also knows what other programs call Julei's options."""
    meant, remark = FALSE_FRIENDS.get(_bare(value), (None, ""))
    if meant in choices:
        return remark
    others = {name: each for each in choices for name in OTHER_NAMES.get(each, "").split()}
    return _offer(_bare(value), others | {_bare(each): each for each in choices})


def _bare(name: object) -> str:
    return re.sub(r"[\s._-]", "", str(name).casefold())


def _offer(given: str, meanings: dict[str, str]) -> str:
    """The meaning of the same spelling, of the only one that starts so, or of one much like it."""
    started = {meaning for spelling, meaning in meanings.items() if spelling.startswith(given)}
    if given in meanings:
        close = [meanings[given]]
    elif len(started) == 1 and len(given) >= (3 if given.isascii() else 2):
        close = list(started)
    else:
        close = [meanings[each] for each in difflib.get_close_matches(given, meanings, 1, _ALIKE)]
    return f" Did you mean {close[0]!r}?" if close else ""


def check_choice(argument: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of the named choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            f"{argument} must be one of {', '.join(choices)}; got {shown(value)}."
            + option_suggestion(value, choices)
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
