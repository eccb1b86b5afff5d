"""Parsing a subcommand's flags with cyclopts, and wording its complaints in either language."""

import inspect
from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation
from itertools import pairwise
from typing import Annotated, Any

from cyclopts import App, ArgumentCollection, CycloptsError, Parameter, exceptions

from julei.cli.flags import ARGUMENTS, OVERALL, Flag, kinds_in
from julei.text.errors import InputError, option_suggestion, shown
from julei.text.wording import Phrase

_MAY_START_WITH_A_DASH = ("file", "sep", "na")  # As in `-` for standard input, and `--na -999`


def parsed(command: str, flags: Sequence[Flag], words: Sequence[str]) -> dict[str, Any]:
    """The values that the words give, by name. Flags that were not given are left out."""
    app = App(
        name=command,
        default_command=function_with(flags),
        help_flags=(),
        version_flags=(),
        config=_refuse_fractions,  # It sees the flags as they were typed.
    )
    # `--sort-by` may go without a value, which cyclopts has no way to declare.
    words = [
        f"--sort-by={OVERALL}" if word == "--sort-by" and following.startswith("-") else word
        for word, following in pairwise([*words, "-"])
    ]
    try:
        return dict(app.parse_args(words, exit_on_error=False, print_error=False)[1].arguments)
    except CycloptsError as error:
        raise InputError(_complaint(error, command, flags)) from None


def function_with(flags: Sequence[Flag]) -> Callable[..., None]:
    """An empty function whose signature declares these flags, which is the form cyclopts reads."""

    def declared() -> None: ...

    parameters = list(map(_parameter, flags))
    declared.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    declared.__annotations__ = {each.name: each.annotation for each in parameters}
    return declared


def _parameter(flag: Flag) -> inspect.Parameter:
    is_argument = flag.group is ARGUMENTS
    details = Parameter(
        None if is_argument else flag.spellings,
        help=str(flag.help),
        negative=flag.negative or (),
        allow_leading_hyphen=flag.name in _MAY_START_WITH_A_DASH,
    )
    return inspect.Parameter(
        flag.name,
        inspect.Parameter.POSITIONAL_ONLY if is_argument else inspect.Parameter.KEYWORD_ONLY,
        default=flag.default,
        annotation=Annotated[flag.kind, details],
    )


def _refuse_fractions(_app: Any, _commands: Any, arguments: ArgumentCollection) -> None:
    """cyclopts would round 2.7 to 3 for a flag that takes a whole number."""
    for argument in arguments:
        kinds = kinds_in(argument.hint)
        if int in kinds and not kinds & {float, str}:
            for token in argument.tokens:
                if _is_fraction(token.value):
                    raise InputError(t"{token.keyword} must be a whole number; got {token.value}.")


def _is_fraction(text: str) -> bool:
    try:
        return (number := Decimal(text)) != number.to_integral_value()
    except InvalidOperation:  # cyclopts refuses what is no number at all.
        return False


def _complaint(error: CycloptsError, command: str, flags: Sequence[Flag]) -> Phrase:
    name = error.argument.field_info.name if error.argument else None
    flag = next((each for each in flags if each.name == name), None)
    see_help = Phrase(t"See julei {command} --help.")
    match error:
        case exceptions.UnknownOptionError(token=token):
            given = (token.keyword or token.value).partition("=")[0]
            known = [spelling for each in error.argument_collection for spelling in each.names]
            return Phrase(t"{command} has no flag {given}.{option_suggestion(given, known)}")
        case exceptions.UnusedCliTokensError(unused_tokens=[first, *_]):
            return Phrase(t"{shown(first)} belongs to no flag. Join a list with commas. {see_help}")
        case exceptions.RepeatArgumentError(token=token):
            return Phrase(t"{token.keyword} is given more than once.")
        case exceptions.MissingArgumentError(keyword=str(keyword)):
            return Phrase(t"{keyword} needs a value.")
        case exceptions.MissingArgumentError() if flag:
            return Phrase(t"{command} needs {flag.usage}. {see_help}")
        case exceptions.CoercionError(token=token) if flag and token:
            return _bad_value(flag, token.keyword or flag.usage, token.value)
    return Phrase(t"These arguments cannot be read. {see_help}")


def _bad_value(flag: Flag, typed: str, value: str) -> Phrase:
    if flag.choices:
        return Phrase(
            t"{typed} must be one of {', '.join(flag.choices)}; got {shown(value)}."
            t"{option_suggestion(value, flag.choices)}"
        )
    if float in kinds_in(flag.kind):
        return Phrase(t"{typed} must be a number; got {shown(value)}.")
    if int in kinds_in(flag.kind):
        return Phrase(t"{typed} must be a whole number; got {shown(value)}.")
    return Phrase(t"{typed} cannot take the value {shown(value)}.")
