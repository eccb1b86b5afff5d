"""Mistakes in the command line itself, where cyclopts would guess or stay silent."""

import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from typing import Any, Literal, get_args, get_origin

from cyclopts import (
    ArgumentCollection,
    CoercionError,
    CycloptsError,
    UnknownCommandError,
    UnknownOptionError,
)

from julei.text.errors import InputError, option_suggestion

_GUESS = re.compile(r" Did you mean \S+\?")


def refuse_fractions(_app: Any, _commands: Any, arguments: ArgumentCollection) -> None:
    """cyclopts would round 2.7 to 3 for a flag that takes a whole number."""
    for argument in arguments:
        kinds = _kinds_in(argument.hint)
        if int in kinds and not kinds & {float, str}:
            for token in argument.tokens:
                if _is_fraction(token.value):
                    flag = token.keyword or argument.name
                    raise InputError(f"{flag} must be a whole number; got {token.value}.")


def _kinds_in(hint: Any) -> set[Any]:
    return set().union(*map(_kinds_in, get_args(hint))) or {hint}


def _is_fraction(text: str) -> bool:
    try:
        return (number := Decimal(text)) != number.to_integral_value()
    except InvalidOperation:  # cyclopts refuses what is no number at all.
        return False


def explained(error: CycloptsError, commands: Iterable[str]) -> str:
    """cyclopts's message, with the suggestion that Python would give in place of its own."""
    if isinstance(error, UnknownCommandError) and error.unused_tokens:
        given, choices = error.unused_tokens[0], list(commands)
    elif isinstance(error, UnknownOptionError):
        given = (error.token.keyword or error.token.value).partition("=")[0]
        choices = [name for argument in error.argument_collection for name in argument.names]
    elif (
        isinstance(error, CoercionError)
        and error.token
        and get_origin(error.target_type) is Literal
    ):
        given, choices = error.token.value, list(get_args(error.target_type))
    else:
        return str(error)
    return _GUESS.sub("", str(error)) + str(option_suggestion(given, choices))
