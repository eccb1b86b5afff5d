"""The one error that bad input raises, and the checks and phrases that messages share."""

import difflib
import re
from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Integral, Real
from string.templatelib import Template
from typing import Any

from julei.text.other_names import FALSE_FRIENDS, OTHER_NAMES
from julei.text.wording import Phrase, as_phrase

_ALIKE = 0.75  # The share of letters in common, as when two letters of four are swapped


class InputError(ValueError):
    """The data or an argument cannot be used. The message names the cause and the way out.

    It is worded in the language that is in force where it is raised. Give it a t-string or plain
    text, never an f-string, which could not be translated.
    """

    def __init__(self, message: Phrase | Template | str) -> None:
        self.phrase = as_phrase(message)
        super().__init__(str(self.phrase))

    def __reduce__(self) -> tuple[Any, ...]:
        """One that comes from another process is worded anew, in this one's language."""
        return type(self), (self.phrase,), self.__dict__


def shown(value: object) -> str:
    """A name or value as a message shows it: text in quotes, all else bare."""
    return repr(str(value)) if isinstance(value, str) else str(value)


def listed(values: Collection[object], most: int = 6) -> Phrase:
    """The first few values, and how many more there are."""
    text = ", ".join(shown(value) for value in islice(values, most))
    return Phrase(t"{text}" if len(values) <= most else t"{text} and {len(values) - most:,} more")


def counted(count: float, noun: str) -> Phrase:
    """'1 row', '1,200 rows'. Each noun needs its Chinese under `{} noun` and `{} nouns`."""
    phrase = Phrase(t"{count:,.0f}")
    phrase.template += f" {noun}" if count == 1 else f" {noun}s"
    return phrase


def suggestion(value: object, choices: Iterable[object]) -> Phrase:
    """A sentence that offers the choice most like a misspelt value, if one is close."""
    return _offer(str(value).casefold(), {str(each).casefold(): str(each) for each in choices})


def option_suggestion(value: object, choices: Collection[str]) -> Phrase:
    """As `suggestion`, but it also knows what other programs call Julei's options."""
    meant, remark = FALSE_FRIENDS.get(_bare(value), (None, Phrase("")))
    if meant in choices:
        return remark
    others = {name: each for each in choices for name in OTHER_NAMES.get(each, "").split()}
    return _offer(_bare(value), others | {_bare(each): each for each in choices})


def _bare(name: object) -> str:
    return re.sub(r"[\s._-]", "", str(name).casefold())


def _offer(given: str, meanings: dict[str, str]) -> Phrase:
    """The meaning of the same spelling, of the only one that starts so, or of one much like it."""
    started = {meaning for spelling, meaning in meanings.items() if spelling.startswith(given)}
    if given in meanings:
        close = [meanings[given]]
    elif len(started) == 1 and len(given) >= (3 if given.isascii() else 2):
        close = list(started)
    else:
        close = [meanings[each] for each in difflib.get_close_matches(given, meanings, 1, _ALIKE)]
    return Phrase(t" Did you mean {close[0]!r}?" if close else "")


def check_choice(argument: Template | str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of the named choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            t"{argument} must be one of {', '.join(choices)}; got {shown(value)}."
            t"{option_suggestion(value, choices)}"
        )


def check_count(
    argument: str, value: object, most: int | None = None, of: Template | str = ""
) -> int:
    """A whole number from 1 up to `most`, which is the number `of` something."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(t"{argument} must be a whole number; got {shown(value)}.")
    if most is not None and not 1 <= int(value) <= most:
        raise InputError(
            t"{argument} must be from 1 to {most:,}, the number of {Phrase(of)}; got {value}."
        )
    if int(value) < 1:
        raise InputError(t"{argument} must be at least 1; got {value}.")
    return int(value)


def check_number(argument: Template | str, value: object) -> float:
    """A real number, possibly infinite."""
    if isinstance(value, bool) or not isinstance(value, Real) or value != value:
        raise InputError(t"{argument} must be a number; got {shown(value)}.")
    return float(value)


def check_length(argument: str, value: object) -> float:
    """A distance that the user gives."""
    if (length := check_number(argument, value)) < 0:
        raise InputError(t"{argument} is a distance, so it must be at least 0; got {length:g}.")
    return length
