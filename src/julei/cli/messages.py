"""Notes and errors on stderr, in the command's own spelling of the options."""

import re
import shlex
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from julei.text.tables import printable
from julei.text.wording import Phrase

_KEYWORD = re.compile(r'`(\w+)=(?:"([^`]*)"|([^`]*))`')
_FROM_MATRIX = re.compile(r"`jl\.(\w+)\.from_(?:matrix\(data\)|file\(path\))`")


def quoted(words: Iterable[str]) -> str:
    """Words as they are typed in this platform's shell."""
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Double quotes are the only kind that both cmd and PowerShell know."""
    if re.fullmatch(r"[\w.:/\\+-]+", word):
        return word
    # Within them a quote is doubled, and so is each backslash that comes just before a quote.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def with_flags(message: str) -> str:
    """Rewrite `missing="drop"` as --missing drop, and so on."""

    def flag(match: re.Match[str]) -> str:
        name, value = match[1].replace("_", "-"), match[2] or match[3]
        if name == "k":
            return f"-k {value or ''}".rstrip()
        if value in ("True", "False"):
            return f"--{'no-' * (value == 'False')}{name}"
        return f"--{name} {quoted([value])}" if value else f"--{name}"

    return _FROM_MATRIX.sub(
        lambda match: f"--input {match[1].lower()}", _KEYWORD.sub(flag, message)
    )


def note_written(paths: Collection[Path]) -> None:
    if paths:
        note(str(Phrase("Wrote {files}.", files=", ".join(map(str, paths)))))


def note(message: str) -> None:
    print("julei:", *map(printable, message.splitlines()), file=sys.stderr)
