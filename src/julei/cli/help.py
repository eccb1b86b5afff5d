"""The pages of `--help`.

They are laid out here, since argparse cannot break lines between Chinese characters.
"""

import re
import shutil
from collections.abc import Collection, Iterable

from rich.cells import cell_len

from julei.cli.commands import Command
from julei.cli.messages import flag_for, with_flags
from julei.text.wording import Phrase
lazy from julei.cli.flags import ARGUMENTS, GROUPS, Flag

_WIDEST_PAGE = 100
# Lines break at spaces and between Chinese characters, but punctuation stays with its word.
_UNBREAKABLE = re.compile(r" *[（“]?(?:[^\s一-鿿，。；：、（）“”]+|\S)[，。；：、）”]*")


def overview(commands: Collection[Command]) -> str:
    rows = [(each.name, str(each.description)) for each in commands]
    options = [
        ("--lang zh", str(Phrase("Show everything in Chinese (中文). With en, in English."))),
        ("-h, --help", str(Phrase("Show this page. After a command, show that command's flags."))),
        ("--version", str(Phrase("Show the version."))),
        *(row for row in rows if row[0].startswith("-")),
    ]
    first = next(iter(commands))
    return "\n\n".join([
        _opening(Phrase("Cluster analysis (聚类分析) of a table in a file."), first),
        str(Phrase("Usage: julei COMMAND FILE [FLAGS]")),
        _section(Phrase("Commands"), [row for row in rows if row not in options], 21),
        _section(Phrase("Flags"), options, 21),
    ])  # fmt: skip


def command_help(command: Command) -> str:
    flags, _, details = command.load()
    needed = " ".join([command.name, *(each.usage for each in flags if each.is_required)])
    parts = [_opening(command.description, command), str(Phrase(t"Usage: julei {needed} [FLAGS]"))]
    parts += ["\n".join(_wrapped(str(paragraph), 0)) for paragraph in details]
    keywords = {each.name for each in flags if each.group is not ARGUMENTS}
    for group in GROUPS:
        if rows := [(x.label, _explained(x, keywords)) for x in flags if x.group is group]:
            parts.append(_section(group, rows, 24))
    return "\n\n".join(parts)


def _opening(description: Phrase, command: Command) -> str:
    lines = _wrapped(str(description), 0)
    return "\n".join(
        [*lines, "", str(Phrase("Example:")), f"  julei {command.name} {command.example}"]
    )


def _explained(flag: Flag, keywords: Collection[str]) -> str:
    """The flag's help, its choices and its default. Keywords in backticks are shown as flags."""
    sentences = [flag.help, *flag.remarks]
    if flag.choices:
        sentences.append(Phrase(t"Choices: {', '.join(flag.choices)}."))
    if flag.is_required:
        sentences.append(Phrase("Required."))
    elif flag.default is not None and flag.default is not False:
        sentences.append(Phrase(t"Default: {flag.default}."))
    text = with_flags(" ".join(map(str, sentences)).replace("。 ", "。"))
    return re.sub(
        "`(.*?)`", lambda name: flag_for(name[1]) if name[1] in keywords else name[1], text
    )


def _section(heading: Phrase, rows: Iterable[tuple[str, str]], indent: int) -> str:
    """Labels on the left, and texts from the column `indent`. A long label gets its own line."""
    lines = [str(Phrase(t"{heading}:"))]
    for label, text in rows:
        margin = f"  {label}"
        if cell_len(margin) + 2 > indent:
            lines.append(margin)
            margin = ""
        for line in _wrapped(text, indent):
            lines.append(margin + " " * (indent - cell_len(margin)) + line)
            margin = ""
    return "\n".join(lines)


def _wrapped(text: str, indent: int) -> list[str]:
    room = max(20, min(shutil.get_terminal_size().columns, _WIDEST_PAGE) - indent)
    lines = [""]
    for piece in _UNBREAKABLE.findall(text):
        if lines[-1] and cell_len(lines[-1] + piece) > room:
            lines.append(piece.lstrip())
        else:
            lines[-1] += piece
    return lines
