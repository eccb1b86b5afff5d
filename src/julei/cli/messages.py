"""Notes and errors on stderr, in the command's own spelling of the options."""

import re
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from string.templatelib import Template
lazy import shlex

from julei.text.wording import Phrase, as_phrase
lazy from julei.text.tables import printable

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


def flag_for(keyword: str) -> str:
    return {"k": "-k", "n": "-n", "output": "-o"}.get(keyword, "--" + keyword.replace("_", "-"))


def with_flags(message: str) -> str:
    """Rewrite `missing="drop"` as --missing drop, and so on."""

    def flag(match: re.Match[str]) -> str:
        name, value = flag_for(match[1]), match[2] or match[3]
        if value == "False":
            return f"--no-{name[2:]}"
        return name if not value or value == "True" else f"{name} {quoted([value])}"

    return _FROM_MATRIX.sub(
        lambda match: f"--input {match[1].lower()}", _KEYWORD.sub(flag, message)
    )


def with_leading_flag(message: str, keywords: Collection[str]) -> str:
    """Many errors open with the name of the keyword at fault. Show it as its flag."""
    return re.sub(r"^\w+(?= )", lambda m: flag_for(m[0]) if m[0] in keywords else m[0], message)


def flagged(line: Phrase) -> Phrase:
    """A line of a summary, with its keywords shown as flags."""
    text = str(line)
    return line if with_flags(text) == text else Phrase(t"{with_flags(text)}")


def note_written(paths: Collection[Path]) -> None:
    if paths:
        note(Phrase("Wrote {files}.", files=", ".join(map(str, paths))))


def note(message: Phrase | Template | str) -> None:
    lines = with_flags(str(as_phrase(message))).splitlines()
    print("julei:", *map(printable, lines), file=sys.stderr)
