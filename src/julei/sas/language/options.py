"""Checking the options of a statement against a table of what each takes."""

import math
from collections.abc import Callable, Iterable, Mapping
from string.templatelib import Template
from typing import Any, NamedTuple

from julei.sas.language.datasets import check_options
from julei.sas.language.syntax import Quoted, Reference
from julei.text.errors import InputError, suggestion


class Kind(NamedTuple):
    takes: Template  # What the option takes, for the error message
    value_of: Callable[[Any], Any]  # Gives None for a value that is not allowed


def word_of(given: Any) -> str | None:
    return given.name if isinstance(given, Reference) and not given.options else None


def number(takes: Template, holds: Callable[[float], bool], kind: type = float) -> Kind:
    def value_of(given: Any) -> Any:
        is_finite = isinstance(given, float) and math.isfinite(given)
        return kind(given) if is_finite and holds(given) else None

    return Kind(takes, value_of)


def whole(least: int) -> Kind:
    takes = t"a whole number from {least} up"
    return number(takes, lambda x: x.is_integer() and least <= x < 2**31, int)


def among(takes: Template, **values: Any) -> Kind:
    """One of some words, spelt in full, each of which stands for a value."""
    return Kind(takes, lambda given: values.get((word_of(given) or "").lower()))


def choice(*names: str) -> Kind:
    """One of some words, each of which may be cut down to three letters, or have an S added."""

    def value_of(given: Any) -> str | None:
        word = (word_of(given) or "").lower()
        return next((name for name in names if f"{name}s".startswith(word) and len(word) > 2), None)

    return Kind(t"one of {', '.join(names).upper()}", value_of)


def _data_set(is_input: bool) -> Kind:
    return Kind(
        t"the name of a data set",
        lambda x: check_options(x, is_input) if isinstance(x, Reference) else None,
    )


FLAG = Kind(t"", lambda x: x if x is True else None)
NUMBER = number(t"a number", lambda x: True)
POSITIVE = number(t"a number above 0", lambda x: x > 0)
NOT_NEGATIVE = number(t"a number from 0 up", lambda x: x >= 0)
NAME = Kind(t"a name", word_of)
TEXT = Kind(t"text in quotes", lambda x: str(x) if isinstance(x, Quoted) and x else None)
INPUT, OUTPUT = _data_set(True), _data_set(False)
COSMETIC = Kind(t"", lambda x: x)  # An option that changes no result, and is ignored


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
                t"{owner} does not support the option {word.upper()}.{suggestion(word, spellings)}"
            )
        kind = kinds[spellings[word]]
        if kind is COSMETIC:
            cosmetic.append(word.upper())
        elif (fitting := kind.value_of(value)) is None:
            name = word.upper()
            raise InputError(
                t"{name} takes no value." if kind is FLAG else t"{name}= takes {kind.takes}."
            )
        else:
            options[spellings[word].split()[0]] = fitting
    return options, cosmetic
