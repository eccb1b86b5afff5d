"""`julei --install-completion`: cyclopts writes the script, from every subcommand's flags."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter
from cyclopts.completion import ShellDetectionError

from julei.cli.commands import commands
from julei.cli.flags import ARGUMENTS, LANG, OUTPUT, Flag, Subcommand
from julei.cli.messages import note
from julei.text.errors import InputError
from julei.text.wording import Phrase

Shell = Literal["bash", "zsh", "fish", "powershell"]


def _install(shell: Shell | None = None, output: Path | None = None, **_: object) -> None:
    app = App(name="julei")
    for name, command in commands().items():
        app.command(_function_with(command.load().flags), name=name, help=str(command.description))
    try:
        path = app.install_completion(shell=shell, output=output)
    except ShellDetectionError:
        raise InputError("Cannot tell which shell this is. Name it with --shell.") from None
    note(
        t"Wrote {path}, and set the shell to load it. Start a new shell. (zsh also needs compinit.)"
    )


def _function_with(flags: Sequence[Flag]) -> Callable[..., None]:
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
    )
    return inspect.Parameter(
        flag.name,
        inspect.Parameter.POSITIONAL_ONLY if is_argument else inspect.Parameter.KEYWORD_ONLY,
        default=flag.default,
        annotation=Annotated[flag.kind, details],
    )


SUBCOMMAND: Subcommand = Subcommand(
    [
        Flag("shell", Shell | None, Phrase("The shell. By default, the one in use."), OUTPUT),
        Flag("output", Path | None, Phrase("Where to write the script."), OUTPUT),
        LANG,
    ],
    _install,
)
