"""One command line, from its words to its exit status. Only the chosen subcommand is imported."""

import sys
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile
from typing import get_args
lazy import warnings

from julei import __version__
from julei.cli.commands import commands
from julei.text.wording import Lang, language
lazy from julei.cli.help import command_help, overview
lazy from julei.cli.messages import note, with_leading_flag
lazy from julei.cli.parsing import parsed
lazy from julei.compute.warning_filters import own_warning_filters
lazy from julei.text.errors import InputError, check_choice, option_suggestion, shown


def run(
    arguments: Sequence[str] | None = None, before_work: Callable[[], None] = lambda: None
) -> int:
    """Run the command, and return its exit status.

    `before_work` is called when the subcommand has been imported and its flags parsed.
    """
    words = list(sys.argv[1:] if arguments is None else arguments)
    with language(language_in(words)):
        try:
            _dispatch(words, before_work)
            sys.stdout.flush()
        except InputError as error:
            note(t"error: {error.phrase}")
            return 2
        except MemoryError:
            note(t"error: There is not enough memory for this job.")
            return 2
    return 0


def language_in(words: Sequence[str]) -> Lang | None:
    """The language that `--lang` names. It is needed before parsing, to word the usage errors."""
    return next((lang for lang in get_args(Lang) if lang in _given_languages(words)), None)


def _given_languages(words: Sequence[str]) -> list[str]:
    flags = _before_double_dash(words)
    joined = [word.removeprefix("--lang=") for word in flags if word.startswith("--lang=")]
    return joined + [value for flag, value in pairwise([*flags, ""]) if flag == "--lang"]


def _before_double_dash(words: Sequence[str]) -> list[str]:
    """After `--`, no word is a flag."""
    return list(takewhile(lambda word: word != "--", words))


def _dispatch(words: list[str], before_work: Callable[[], None]) -> None:
    for lang in _given_languages(words):
        check_choice("--lang", lang, get_args(Lang))
    flags, known = _before_double_dash(words), commands()
    name = _pop_name(words)
    wants_help = "--help" in flags or "-h" in flags
    if "--version" in flags and not wants_help:
        print(__version__)
    elif name is None:
        print(overview(known.values()))
    elif name not in known:
        raise InputError(
            t"There is no command {shown(name)}.{option_suggestion(name, known)} "
            t"To list the commands, run julei --help."
        )
    elif wants_help:
        print(command_help(known[name]))
    else:
        with own_warning_filters(), warnings.catch_warnings(record=True) as warned:
            subcommand = known[name].load()
            given = parsed(name, subcommand.flags, words)
            before_work()
            try:
                subcommand.run(**given)
            except InputError as error:
                keywords = given.keys() - {"file", "model", "k"}
                raise InputError(t"{with_leading_flag(str(error), keywords)}") from None
        for message in dict.fromkeys(str(warning.message) for warning in warned):
            note(message)


def _pop_name(words: list[str]) -> str | None:
    """Take out the subcommand's name: the first word that is not about language or help."""
    for place, (previous, word) in enumerate(pairwise(["", *words])):
        if previous != "--lang" and word.partition("=")[0] not in ("--lang", "--help", "-h"):
            return words.pop(place)
    return None
