"""Parsing a subcommand's flags with argparse, and wording the mistakes in either language."""

import argparse
import re
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, get_args, get_origin

from julei.cli.flags import ARGUMENTS, OVERALL, Flag, kinds_in
from julei.cli.messages import flag_for
from julei.text.errors import InputError, option_suggestion, shown
from julei.text.wording import Phrase

_LIKE_A_FLAG = re.compile(r"--.+|-[A-Za-z]")


def parsed(command: str, flags: Sequence[Flag], words: Sequence[str]) -> dict[str, Any]:
    """The values that the words give, by name. Flags that were not given are left out."""
    named = [flag for flag in flags if flag.group is not ARGUMENTS]
    end = words.index("--") if "--" in words else len(words)  # After it, no word is a flag.
    try:
        found, rest = _parser(named).parse_known_args(words[:end])
    except argparse.ArgumentError as error:
        typed = str(error.argument_name).split("/")[0]
        if any(typed in flag.spellings and bool not in kinds_in(flag.kind) for flag in named):
            raise InputError(t"{typed} needs a value.") from None
        raise InputError(t"{typed} takes no value.") from None
    for word in rest:
        if _LIKE_A_FLAG.fullmatch(word):
            typed = word.partition("=")[0]
            known = [each for flag in named for each in (*flag.spellings, flag.negative) if each]
            raise InputError(t"{command} has no flag {typed}.{option_suggestion(typed, known)}")

    texts, rest = vars(found), [*rest, *words[end + 1 :]]
    see_help = Phrase(t"See julei {command} --help.")
    for flag in flags:
        if flag.group is ARGUMENTS and rest:
            texts[flag.name] = [rest.pop(0)]
    if rest:
        raise InputError(
            t"{shown(rest[0])} belongs to no flag. Join a list with commas. {see_help}"
        )
    given = {flag.name: _value(flag, texts[flag.name]) for flag in flags if texts.get(flag.name)}
    for flag in flags:
        if flag.is_required and flag.name not in given:
            raise InputError(t"{command} needs {flag.usage}. {see_help}")
    return given


def _parser(flags: Sequence[Flag]) -> argparse.ArgumentParser:
    """It only collects, for each flag, a list of what was typed."""
    parser = argparse.ArgumentParser(
        "julei", add_help=False, allow_abbrev=False, exit_on_error=False, color=False
    )
    for flag in flags:
        if bool in kinds_in(flag.kind):
            parser.add_argument(*flag.spellings, dest=flag.name, action="append_const", const=True)
            if flag.negative:
                parser.add_argument(
                    flag.negative, dest=flag.name, action="append_const", const=False
                )
        elif flag.name == "sort_by":  # It may go without a value.
            parser.add_argument(*flag.spellings, action="append", nargs="?", const=OVERALL)
        else:
            parser.add_argument(*flag.spellings, dest=flag.name, action="append")
    return parser


def _value(flag: Flag, texts: list[Any]) -> Any:
    if any(get_origin(kind) is list for kind in (flag.kind, *get_args(flag.kind))):
        return [_converted(flag, text) for text in texts]
    if len(texts) > 1:
        raise InputError(t"{flag_for(flag.name)} is given more than once.")
    return _converted(flag, texts[0])


def _converted(flag: Flag, text: Any) -> Any:
    kinds, typed = kinds_in(flag.kind), flag_for(flag.name)
    if flag.choices and text not in flag.choices:
        raise InputError(
            t"{typed} must be one of {', '.join(flag.choices)}; got {shown(text)}."
            t"{option_suggestion(text, flag.choices)}"
        )
    if Path in kinds:
        return Path(text)
    if str in kinds or not kinds & {int, float}:
        return text
    try:
        number = Decimal(text)
    except InvalidOperation:
        number = Decimal("NaN")
    if float in kinds:
        if number.is_nan():
            raise InputError(t"{typed} must be a number; got {shown(text)}.")
        return float(number)
    if not (number.is_finite() and number.copy_abs() < 2**63 and number == int(number)):
        got = text if number.is_finite() else shown(text)
        raise InputError(t"{typed} must be a whole number; got {got}.")
    return int(number)
