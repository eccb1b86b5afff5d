"""The list of subcommands: one for each method, and the others. It imports none of them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from julei.methods import METHODS, Method
from julei.text.wording import Phrase
lazy from julei.cli import analyses, choose, completion, inspect, predict, sas
lazy from julei.cli.flags import Subcommand

type _Loader = Callable[[], Subcommand]  # An alias is lazy, but a field's type is imported at once.


class Command(NamedTuple):
    name: str
    description: Phrase
    example: str  # Its arguments
    load: _Loader


_OTHERS = (
    Command(
        "choose-k",
        Phrase("Recommend a number of clusters, by several criteria."),
        "us_arrests.csv --scale zscore --family kmeans",
        lambda: choose.subcommand(),
    ),
    Command(
        "predict",
        Phrase("Classify new rows by a model saved with -o model.json."),
        "model.json us_arrests.csv -o classified.csv",
        lambda: predict.SUBCOMMAND,
    ),
    Command(
        "inspect",
        Phrase("Show how a file is read, and the role of each column."),
        "us_arrests.csv",
        lambda: inspect.SUBCOMMAND,
    ),
    Command(
        "sas",
        Phrase("Run a SAS program (PROC CLUSTER, TREE, FASTCLUS, VARCLUS)."),
        "arrests.sas --out-dir out",
        lambda: sas.SUBCOMMAND,
    ),
    Command(
        "--install-completion",
        Phrase("Let the shell complete commands and flags on Tab."),
        "--shell bash",
        lambda: completion.SUBCOMMAND,
    ),
)


def commands() -> dict[str, Command]:
    of_methods = (
        Command(each.name, each.description, each.example, partial(_load, each))
        for each in METHODS.values()
    )
    return {command.name: command for command in (*of_methods, *_OTHERS)}


def _load(method: Method) -> Subcommand:
    return analyses.subcommand(method)
