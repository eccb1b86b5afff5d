"""Checking the options of a statement against a table of what each takes."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from julei.sas.language.datasets import check_options
from julei.sas.language.syntax import Quoted, Reference
from julei.text.errors import InputError, suggestion


class Kind(NamedTuple):
    takes: str  # For the error message
    value_of: Callable[[Any], Any]  # None for what does not fit


def word_of(given: Any) -> str | None:
    return given.name if isinstance(given, Reference) and not given.options else None


def number(takes: str, holds: Callable[[float], bool]) -> Kind:
    return Kind(
        takes, lambda x: x if isinstance(x, float) and math.isfinite(x) and holds(x) else None
    )


def whole(least: int) -> Kind:
    return Kind(
        f"a whole number from {least} up",
        lambda x: (
            int(x) if isinstance(x, float) and x.is_integer() and least <= x < 2**31 else None
        ),
    )


def choice(*names: str) -> Kind:
    """One of some words, each of which may be cut down to three letters, or have an S added."""

    def value_of(given: Any) -> str | None:
        word = (word_of(given) or "").lower()
        return next((name for name in names if f"{name}s".startswith(word) and len(word) > 2), None)

    return Kind(f"one of {', '.join(names).upper()}", value_of)


def _data_set(is_input: bool) -> Kind:
    return Kind(
        "the name of a data set",
        lambda x: check_options(x, is_input) if isinstance(x, Reference) else None,
    )


FLAG = Kind("no value", lambda x: x if x is True else None)
NUMBER = number("a number", lambda x: True)
POSITIVE = number("a number above 0", lambda x: x > 0)
NOT_NEGATIVE = number("a number from 0 up", lambda x: x >= 0)
NAME = Kind("a name", word_of)
TEXT = Kind("text in quotes", lambda x: str(x) if isinstance(x, Quoted) and x else None)
INPUT, OUTPUT = _data_set(True), _data_set(False)
COSMETIC = Kind("anything", lambda x: x)


def checked(
    given: Iterable[tuple[str, Any]], kinds: Mapping[str, Kind], owner: str
) -> tuple[dict[str, Any], list[str]]:
    """The options by their full names, and the names of those that are only cosmetic.

    A key of `kinds` lists an option's spellings, the full one first.
    """
    spellings = {word: names for names in kinds for word in names.split()}
    options, cosmetic = {}, []
    for word, value in given:
        if word not in spellings:
            raise InputError(
                f"{owner} does not support the option {word.upper()}.{suggestion(word, spellings)}"
            )
        kind = kinds[spellings[word]]
        if kind is COSMETIC:
            cosmetic.append(word.upper())
        elif (fitting := kind.value_of(value)) is None:
            raise InputError(f"{word.upper()}{'' if kind is FLAG else '='} takes {kind.takes}.")
        else:
            options[spellings[word].split()[0]] = fitting
    return options, cosmetic
