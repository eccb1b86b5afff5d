"""The command's flags. Those of an analysis come from its function's signature and docstring."""

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
from cyclopts import Group, Parameter

from julei.cli.messages import quoted
from julei.data.columns.names import with_ranges
from julei.dynamic.starts.density import DensitySeeds
from julei.hierarchy.linkage import Method
from julei.measure.metrics import MetricName
from julei.present.figures import FIGURES
from julei.present.outputs import FORMATS
from julei.text.errors import InputError
from julei.text.wording import Lang

ANALYSIS, CLUSTERS, READING, OUTPUT = map(
    Group.create_ordered, ("Analysis", "Clusters", "Input", "Output")
)

# Where Python takes more than a command line can spell.
_SPELT_AS: dict[str, Any] = {
    "method": Method | None,
    "metric": MetricName | None,
    "columns": list[str] | None,
    "exclude": list[str] | None,
    "na": list[str] | None,
    "order": list[str] | None,
    "types": list[str] | None,
    "variable_weights": list[str] | None,
    "freq": str | None,
    "rmsstd": str | None,
    "init": str,
    "labels": str,
    "methods": list[str] | None,
}
_HINTS = {
    "init": " Rows as NAME,NAME; density seeds as radius=1,separation=2,min_density=3.",
    "columns": " Separate the names with commas.",
    "types": " As NAME=TYPE,FIRST-LAST=TYPE.",
    "variable_weights": " As 1,2,1 or NAME=2.",
}


def option(
    name: str, kind: Any, text: str, group: Group, default: Any = None, flags: tuple[str, ...] = ()
) -> inspect.Parameter:
    negative = None if kind == bool | None else ()
    details = Parameter(
        flags or None,
        help=text,
        group=group,
        negative=negative,
        allow_leading_hyphen=name in ("sep", "na"),
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, details]
    )


def options_of(function: Callable[..., Any], group: Group) -> list[inspect.Parameter]:
    """A flag for each parameter of a function after the first."""
    described = dict(
        re.findall(r"^(\w+)\n((?: {4}.*\n?)+)", inspect.getdoc(function) or "", re.MULTILINE)
    )
    return [
        option(
            name,
            _SPELT_AS.get(name, parameter.annotation),
            " ".join(described[name].split()) + _HINTS.get(name, ""),
            group,
            parameter.default,
            ("-k", "--k") if name == "k" else (),
        )
        for name, parameter in list(inspect.signature(function).parameters.items())[1:]
    ]


FILE = inspect.Parameter(
    "file",
    inspect.Parameter.POSITIONAL_ONLY,
    annotation=Annotated[
        str, Parameter(help="The table, or - for standard input.", allow_leading_hyphen=True)
    ],
)
CUT = [
    option(
        "k",
        int | None,
        "The number of clusters. By default, the best from 2 up, as choose-k finds it.",
        CLUSTERS,
        flags=("-k", "--k"),
    )
]
CUT_TREE = [
    *CUT,
    option("height", float | None, "Cut at this height instead.", CLUSTERS),
    option(
        "min_size", int | None, "Leave smaller clusters out; they do not count towards k.", CLUSTERS
    ),
]
CUT_LEVEL = [option("level", float | None, "Cut at this λ instead.", CLUSTERS)]
CUT_EDGES = [
    option(
        "inconsistency", float | None, "Cut the edges over this many times those nearby.", CLUSTERS
    )
]
EVERY_CUT = [*CUT_TREE, *CUT_LEVEL, *CUT_EDGES]
MATRIX_INPUT = [
    option(
        "input",
        Literal["data", "distances", "similarities"],
        "What the file holds.",
        READING,
        "data",
    ),
]
SCHEDULER = option(
    "scheduler",
    str | None,
    "Run on Dask: the address of a scheduler, or `local` to start workers here. The file is then "
    "Parquet, and may be a folder or a quoted pattern such as 'parts/*.parquet'.",
    READING,
)
LANG = option("lang", Lang, "The language of all output: zh is Chinese (中文).", OUTPUT, "en")
COMMON = [
    option("by", str | None, "Repeat the analysis for each value of this column.", READING),
    option(
        "copy",
        list[str] | None,
        "Columns to carry into the output without clustering them.",
        READING,
    ),
    option(
        "output",
        list[Path] | None,
        f"A file to write: {', '.join(FORMATS)}. May repeat.",
        OUTPUT,
        flags=("-o", "--output"),
    ),
    option("figure", Literal[*FIGURES] | None, "The figure that a picture file shows.", OUTPUT),
    option("tables", bool, "Print every table in full.", OUTPUT, False),
    LANG,
]


def spelt(function: Callable[..., Any], file: str, given: dict[str, Any]) -> str:
    """The command line that gives a subcommand these flags."""
    words = ["julei", function.__name__.replace("_", "-"), file]
    for name, values in given.items():
        flag = {"k": "-k", "output": "-o"}.get(name, f"--{name.replace('_', '-')}")
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, bool):
                words.append(flag if value else f"--no-{flag[2:]}")
            else:
                words += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
    return quoted(words)


def items(given: list[str] | None, columns: Any = ()) -> list[str]:
    """The items of a flag that may repeat and may hold commas. A column's own name stays whole."""
    parts = (
        part.strip()
        for text in given or ()
        for part in ([text] if text in columns else re.split("[,，]", text))
    )
    return with_ranges([part for part in parts if part], pd.Index(columns))


def for_python(keywords: dict[str, Any], columns: Any) -> dict[str, Any]:
    """Turn the flags that were spelt as text into what the function takes."""
    keywords = dict(keywords)
    for name in ("columns", "exclude"):
        if keywords.get(name) is not None:
            keywords[name] = items(keywords[name], columns)
    if re.search("[,，=]", keywords.get("init", "")):
        keywords["init"] = _start(items([keywords["init"]]))
    if keywords.get("methods") is not None:
        keywords["methods"] = items(keywords["methods"])
    if keywords.get("types") is not None:
        keywords["types"] = _assignments("--types", items(keywords["types"]), columns)
    if keywords.get("variable_weights") is not None:
        weights = items(keywords["variable_weights"])
        if any("=" in weight for weight in weights):
            named = _assignments("--variable-weights", weights, columns)
            keywords["variable_weights"] = {name: _number(weight) for name, weight in named.items()}
        else:
            numbers = list(map(_number, weights))
            keywords["variable_weights"] = (
                weights[0] if weights and numbers == weights[:1] else numbers
            )
    return keywords


def _start(parts: list[str]) -> list[str] | DensitySeeds:
    if not any("=" in part for part in parts):
        return parts
    settings: Any = {name: _number(text) for name, text in _assignments("--init", parts).items()}
    if not {"radius"} <= settings.keys() <= {"radius", "separation", "min_density"}:
        raise InputError("Density seeds need radius=, and may have separation= and min_density=.")
    return DensitySeeds(**settings)


def _assignments(flag: str, parts: list[str], columns: Any = ()) -> dict[str, str]:
    """A name may be a run of `columns`, which then all get the value."""
    for part in parts:
        if "=" not in part:
            raise InputError(f"{flag} takes NAME=VALUE; got {part!r}.")
    pairs = (part.rsplit("=", 1) for part in parts)
    return {name: value for run, value in pairs for name in with_ranges(run, pd.Index(columns))}


def _number(text: str) -> float | str:
    """Text that is no number is left for the function to accept or refuse."""
    try:
        return float(text)
    except ValueError:
        return text
