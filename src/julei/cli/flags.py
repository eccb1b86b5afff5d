"""The command's flags. Those of a method come from its function's signature and docstring."""

import inspect
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args, get_origin

from julei.cli.messages import flag_for, quoted
from julei.present.drawing.look import Style
from julei.present.figures import FIGURES
from julei.present.outputs import FORMATS
from julei.text.wording import Lang, Phrase

# The sections of a help page, in order
GROUPS = ARGUMENTS, CLUSTERS, ANALYSIS, OUTPUT, READING, RARE = (
    Phrase("Arguments"),
    Phrase("Clusters"),
    Phrase("Analysis"),
    Phrase("Output"),
    Phrase("Input"),
    Phrase("Less common"),
)
REQUIRED = inspect.Parameter.empty


class Flag(NamedTuple):
    name: str  # As a keyword in Python. In the group ARGUMENTS, it is given by position.
    kind: Any  # Its type
    help: Phrase
    group: Phrase
    default: Any = None
    remarks: tuple[Phrase, ...] = ()  # Sentences that follow the help

    @property
    def is_required(self) -> bool:
        return self.default is REQUIRED

    @property
    def spellings(self) -> list[str]:
        return list(dict.fromkeys([flag_for(self.name), "--" + self.name.replace("_", "-")]))

    @property
    def negative(self) -> str | None:
        """A switch that is not simply off by default can also be turned off."""
        can_be_off = bool in kinds_in(self.kind) and self.default is not False
        return f"--no-{self.spellings[-1][2:]}" if can_be_off else None

    @property
    def choices(self) -> list[str]:
        return _choices_in(self.kind)

    @property
    def usage(self) -> str:
        """As it is typed: FILE, `--max-k N` or `--tables`."""
        if self.group is ARGUMENTS:
            return self.name.upper()
        kinds = kinds_in(self.kind)
        if bool in kinds:
            return flag_for(self.name)
        if self.choices:
            return f"{flag_for(self.name)} NAME"
        value = next(word for kind, word in _VALUES.items() if kind in kinds)
        return f"{flag_for(self.name)} {value}"

    @property
    def label(self) -> str:
        """As help lists it: its usage, and any other spelling."""
        if self.negative:
            return f"{self.usage}, {self.negative}"
        return self.usage.replace(self.spellings[0], ", ".join(self.spellings), 1)


class Subcommand(NamedTuple):
    flags: Sequence[Flag]
    run: Callable[..., None]  # Takes the flags that were given, by name
    details: Sequence[Phrase] = ()  # Paragraphs for its help


def kinds_in(kind: Any) -> set[Any]:
    """The plain types within a type: `list[str] | None` has str and NoneType."""
    return set().union(*map(kinds_in, get_args(kind))) or {kind}


def _choices_in(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [*_choices_in(part) for part in get_args(kind)]


_VALUES = {Path: "PATH", str: "TEXT", float: "X", int: "N"}
# Keywords for which Python takes more than a command line can spell
_SPELT_AS: dict[str, Any] = {
    **dict.fromkeys(
        ("columns", "exclude", "na", "order", "types", "variable_weights", "methods", "where"),
        list[str] | None,
    ),
    **dict.fromkeys(("freq", "rmsstd", "init", "labels", "components", "n"), str | None),
}
_REMARKS = {
    "init": Phrase("Rows as NAME,NAME; density seeds as radius=1,separation=2,min_density=3."),
    "columns": Phrase("Separate the names with commas."),
    "types": Phrase("As NAME=TYPE,FIRST-LAST=TYPE."),
    "variable_weights": Phrase("As 1,2,1 or NAME=2."),
}
# Shared keywords that few people need. A method lists its own in the table of methods.
_RARE = {
    "p", "types", "variable_weights", "freq", "n_init", "max_iter", "tol", "seed", "threads",
    "progress", "encoding", "sep", "decimal", "keep_lines", "skip_lines", "hidden", "order",
}  # fmt: skip


def flags_of(function: Callable[..., Any], group: Phrase, rare: Collection[str] = ()) -> list[Flag]:
    """A flag for each parameter of a function after the first."""
    described = dict(
        re.findall(r"^(\w+)\n((?: {4}.*\n?)+)", inspect.getdoc(function) or "", re.MULTILINE)
    )
    return [
        Flag(
            name,
            _SPELT_AS.get(name) or _by_name_only(parameter.annotation),
            _from_docstring(described[name]),
            RARE if name in _RARE or name in rare else CLUSTERS if name == "k" else group,
            parameter.default,
            (_REMARKS[name],) if name in _REMARKS else (),
        )
        for name, parameter in list(inspect.signature(function).parameters.items())[1:]
    ]


def details_of(function: Callable[..., Any]) -> list[Phrase]:
    """The paragraphs of a docstring between its first line and its Parameters."""
    opening = (inspect.getdoc(function) or "").partition("\n\nParameters\n")[0]
    return [_from_docstring(paragraph) for paragraph in opening.split("\n\n")[1:]]


def _from_docstring(text: str) -> Phrase:
    """Its Chinese is in text/zh/help.toml."""
    return Phrase(" ".join(text.split()))


def _by_name_only(kind: Any) -> Any:
    """Where Python takes a name or an object, as for a metric, the flag takes only the names."""
    return Literal[*choices] | None if (choices := _choices_in(kind)) else kind


FILE = Flag("file", str, Phrase("The table, or - for standard input."), ARGUMENTS, REQUIRED)
# By the keyword of a result's `cut`
CUTS = {
    name: Flag(name, kind | None, text, CLUSTERS)
    for name, kind, text in (
        (
            "k",
            int,
            Phrase("The number of clusters. By default, the best from 2 up, as choose-k finds it."),
        ),
        ("height", float, Phrase("Cut at this height instead.")),
        (
            "min_size",
            int,
            Phrase("Leave out clusters smaller than this. They do not count towards k."),
        ),
        ("level", float, Phrase("Cut at this λ instead.")),
        (
            "inconsistency",
            float,
            Phrase("Cut each edge that is over this many times as long as the edges near it."),
        ),
    )
}
INPUT = Flag(
    "input",
    Literal["data", "distances", "similarities"],
    Phrase("What the file holds."),
    READING,
    "data",
)
STEPS = Flag(
    "steps",
    bool,
    Phrase("Show the working step by step, as a textbook does. For up to 50 objects."),
    OUTPUT,
    False,
)
SCHEDULER = Flag(
    "scheduler",
    str | None,
    Phrase(
        "Run on Dask: the address of a scheduler, or `local` to start workers here. The file is "
        "then Parquet, and may be a folder or a quoted pattern such as 'parts/*.parquet'."
    ),
    RARE,
)
LANG = Flag(
    "lang",
    Lang | None,
    Phrase("The language of all output: zh is Chinese (中文). By default, JULEI_LANG or else en."),
    OUTPUT,
)
OVERALL = "overall"
# For the methods that end in clusters
ARRANGING = [
    Flag(
        "sort_by",
        str | None,
        Phrase(
            "Number the clusters by the mean of this column, highest first. Without a column, or "
            "with `overall`, by the mean z-score of all the variables."
        ),
        CLUSTERS,
    ),
    Flag("ascending", bool, Phrase("Sort the clusters with the lowest first."), CLUSTERS, False),
    Flag(
        "names",
        list[str] | None,
        Phrase("A name for each cluster, in their order after any sorting, as high,middle,low."),
        CLUSTERS,
    ),
    Flag(
        "describe",
        bool,
        Phrase("Also print mean ± SD, the analysis of variance, and crosstabs with χ²."),
        OUTPUT,
        False,
    ),
]
COMMON = [
    Flag("by", str | None, Phrase("Repeat the analysis for each value of this column."), READING),
    Flag(
        "copy",
        list[str] | None,
        Phrase("Columns to carry into the output without clustering them."),
        READING,
    ),
    Flag(
        "output",
        list[Path] | None,
        Phrase(t"A file to write: {', '.join(FORMATS)}. May repeat."),
        OUTPUT,
    ),
    Flag(
        "figure",
        list[Literal[*FIGURES]] | None,  # type: ignore[valid-type]
        Phrase(
            "The figure that a picture file shows. May repeat: once for each picture file, or "
            "with one file, whose name each figure then extends. A Word paper shows them all."
        ),
        OUTPUT,
    ),
    Flag("style", Style | None, Phrase("gray draws figures for print without colour."), OUTPUT),
    Flag(
        "title",
        str | None,
        Phrase("The title of a picture, report or paper. '' gives a picture none."),
        OUTPUT,
    ),
    Flag(
        "size",
        str | None,
        Phrase("A picture's width, or width and height: 8cm, 170x120mm, 3.5in."),
        OUTPUT,
    ),
    Flag("dpi", int | None, Phrase("The dots per inch of an image. By default, 300."), OUTPUT),
    Flag("tables", bool, Phrase("Print every table in full."), OUTPUT, False),
    LANG,
]


def command_line(command: str, file: str, given: dict[str, Any]) -> str:
    """The command line that gives a subcommand these flags."""
    words = ["julei", command, file]
    for name, values in given.items():
        flag = flag_for(name)
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, bool):
                words.append(flag if value else f"--no-{flag[2:]}")
            else:
                words += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
    return quoted(words)
