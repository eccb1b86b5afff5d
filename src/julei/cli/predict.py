"""`julei predict`: classify the rows of a file by a saved model."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from julei.cli.analyses import READ, load
from julei.cli.flags import ANALYSIS, FILE, LANG, OUTPUT, SCHEDULER, Flag, Subcommand
from julei.cli.messages import note_written
from julei.compute.arrays import Floats, Ints
from julei.partition.model import Model, Rule
from julei.partition.naming import cluster_column
from julei.partition.partition import Partition
from julei.present.formats import models
from julei.present.formats.atomic import Writer, write_all
from julei.present.formats.rows import with_columns
from julei.present.outputs import FORMATS, format_of
from julei.present.save import check_outputs
from julei.text.errors import InputError
from julei.text.tables import as_text
from julei.text.wording import Phrase
lazy from julei.cli.parts import read_parts
lazy from julei.cli.scheduler import connected
lazy from julei.data.on_dask import or_left_out
lazy from julei.present.formats.on_dask import write_blocks

_EXTENSIONS = ", ".join(extension for extension, each in FORMATS.items() if each.rows_writer)


def _predict(
    model: str,
    file: str,
    rule: Rule = "nearest",
    output: list[Path] | None = None,
    lang: object = None,
    scheduler: str | None = None,
    **reading: Any,
) -> None:
    paths = output or []
    check_outputs(paths, model, file)
    writers = {path: _rows_writer(path) for path in paths}
    if scheduler is None:
        _classify(models.load(model), load(file, reading)[0], rule, writers)
    elif not paths:
        raise InputError("With --scheduler, name a .csv file for the labels with -o.")
    else:
        saved = models.load(model)
        classify = partial(_labels_of, saved.model, rule)
        with connected(scheduler):
            parts = read_parts(file, reading)[0]
            writer = partial(write_blocks, parts, classify, [], names=saved.names)
            write_all(dict.fromkeys(paths, writer))
    note_written(paths)


def _rows_writer(path: Path) -> Callable[[pd.DataFrame], Writer]:
    if (writer := format_of(path).rows_writer) is None:
        raise InputError(t"Cannot write {path}: predictions are written as {_EXTENSIONS}.")
    return writer


def _labels_of(model: Model, rule: Rule, block: pd.DataFrame) -> tuple[Ints, Floats]:
    labels = or_left_out(partial(model.predict, rule=rule), "cluster", -1, block)
    return labels, np.empty((len(block), 0))


def _classify(
    partition: Partition,
    frame: pd.DataFrame,
    rule: Rule,
    writers: dict[Path, Callable[[pd.DataFrame], Writer]],
) -> None:
    names = partition.model.embedding.variables.names
    # A column that the model needs is a variable, even if these few rows make it look like names.
    wanted = [name for name in frame.index.names if name in names]
    labels = partition.predict(frame.reset_index(wanted) if wanted else frame, rule)
    clusters = pd.DataFrame(
        {"cluster": cluster_column(labels, partition.names)},
        frame.index.to_flat_index().rename("row"),
    )
    rows = with_columns(frame, clusters)
    write_all({path: writer(rows) for path, writer in writers.items()})
    print(as_text(clusters, whole=not writers))


SUBCOMMAND = Subcommand(
    [
        FILE._replace(name="model", help=Phrase("The saved model.")),
        FILE,
        Flag(
            "rule",
            Rule,
            Phrase("Classify by the nearest centre, or by a discriminant function."),
            ANALYSIS,
            "nearest",
        ),
        *READ,
        SCHEDULER,
        Flag(
            "output",
            list[Path] | None,
            Phrase(t"A file to write: {_EXTENSIONS}. May repeat."),
            OUTPUT,
        ),
        LANG,
    ],
    _predict,
)
