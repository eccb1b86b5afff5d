"""`julei --install-completion`: cyclopts writes the script, from every subcommand's flags."""

from pathlib import Path
from typing import Literal

from cyclopts import App
from cyclopts.completion import ShellDetectionError

from julei.cli.commands import commands
from julei.cli.flags import LANG, OUTPUT, Flag, Subcommand
from julei.cli.messages import note
from julei.cli.parsing import function_with
from julei.text.errors import InputError
from julei.text.wording import Phrase

Shell = Literal["bash", "zsh", "fish", "powershell"]


def _install(shell: Shell | None = None, output: Path | None = None, **_: object) -> None:
    app = App(name="julei")
    for name, command in commands().items():
        app.command(function_with(command.load().flags), name=name, help=str(command.description))
    try:
        path = app.install_completion(shell=shell, output=output)
    except ShellDetectionError:
        raise InputError("Cannot tell which shell this is. Name it with --shell.") from None
    note(
        t"Wrote {path}, and set the shell to load it. Start a new shell. (zsh also needs compinit.)"
    )


SUBCOMMAND: Subcommand = Subcommand(
    [
        Flag("shell", Shell | None, Phrase("The shell. By default, the one in use."), OUTPUT),
        Flag("output", Path | None, Phrase("Where to write the script."), OUTPUT),
        LANG,
    ],
    _install,
)
