"""Notes and errors on stderr, in the command's own spelling of the options."""

import re
import sys
from collections.abc import Collection
from pathlib import Path

from julei.text.tables import printable
from julei.text.wording import Phrase

_KEYWORD = re.compile(r'`(\w+)=(?:"([^`]*)"|([^`]*))`')
_FROM_MATRIX = re.compile(r"`jl\.(\w+)\.from_(?:matrix\(data\)|file\(path\))`")


def with_flags(message: str) -> str:
    """Rewrite `missing="drop"` as --missing drop, and so on."""

    def flag(match: re.Match[str]) -> str:
        name, value = match[1].replace("_", "-"), match[2] or match[3]
        if name == "k":
            return f"-k {value or ''}".rstrip()
        if value in ("True", "False"):
            return f"--{'no-' * (value == 'False')}{name}"
        return (
            f"--{name} {value if re.fullmatch('[a-z0-9_.-]+', value) else repr(value)}"
            if value
            else f"--{name}"
        )

    return _FROM_MATRIX.sub(
        lambda match: f"--input {match[1].lower()}", _KEYWORD.sub(flag, message)
    )


def note_written(paths: Collection[Path]) -> None:
    if paths:
        note(str(Phrase("Wrote {files}.", files=", ".join(map(str, paths)))))


def note(message: str) -> None:
    print("julei:", *map(printable, message.splitlines()), file=sys.stderr)
