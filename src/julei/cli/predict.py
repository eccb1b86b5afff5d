"""`julei predict`: classify the rows of a file by a saved model."""

import inspect
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from cyclopts import Parameter

from julei.cli import options
from julei.cli.analyses import READ, load
from julei.cli.messages import note_written
from julei.cli.parts import read_parts
from julei.cli.scheduler import connected
from julei.compute.arrays import Floats, Ints
from julei.data.on_dask import or_left_out
from julei.partition.model import Model, Rule
from julei.partition.partition import Partition
from julei.present.formats import models
from julei.present.formats.atomic import write_all
from julei.present.formats.on_dask import write_blocks
from julei.present.formats.rows import with_columns, write_csv
from julei.present.save import check_outputs
from julei.text.errors import InputError
from julei.text.tables import as_text
from julei.text.wording import Lang, language


def predict(
    model: str,
    file: str,
    /,
    rule: Rule = "nearest",
    output: list[Path] | None = None,
    lang: Lang | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> None:
    """Classify new rows by a model that was saved with `-o model.json`."""
    paths = output or []
    with language(lang):
        check_outputs(paths, model, file)
        for path in paths:
            if path.suffix.lower() != ".csv":
                raise InputError(f"Cannot write {path}: predictions are written as .csv.")
        if scheduler is None:
            _classify(models.load(model), load(file, reading), rule, paths)
        elif not paths:
            raise InputError("With --scheduler, name a .csv file for the labels with -o.")
        else:
            classify = partial(_labels_of, models.load(model).model, rule)
            with connected(scheduler):
                parts = read_parts(file, reading)[0]
                write_all(dict.fromkeys(paths, partial(write_blocks, parts, classify, [])))
        note_written(paths)


def _labels_of(model: Model, rule: Rule, block: pd.DataFrame) -> tuple[Ints, Floats]:
    labels = or_left_out(partial(model.predict, rule=rule), "cluster", -1, block)
    return labels, np.empty((len(block), 0))


def _classify(partition: Partition, frame: pd.DataFrame, rule: Rule, paths: list[Path]) -> None:
    names = partition.model.embedding.variables.names
    # A column that the model needs is a variable, even if these few rows make it look like names.
    wanted = [name for name in frame.index.names if name in names]
    labels = partition.predict(frame.reset_index(wanted) if wanted else frame, rule)
    clusters = pd.DataFrame(
        {"cluster": pd.arrays.IntegerArray(labels + 1, labels < 0)},
        frame.index.to_flat_index().rename("row"),
    )
    write_all(dict.fromkeys(paths, partial(write_csv, with_columns(frame, clusters))))
    print(as_text(clusters, whole=not paths))


_PARAMETERS = [
    options.FILE.replace(
        name="model", annotation=Annotated[str, Parameter(help="The saved model.")]
    ),
    options.FILE,
    options.option(
        "rule",
        Rule,
        "By the nearest centre, or by a discriminant function.",
        options.ANALYSIS,
        "nearest",
    ),
    *READ,
    options.SCHEDULER,
    options.LANG,
    options.option(
        "output",
        list[Path] | None,
        "A .csv file to write.",
        options.OUTPUT,
        flags=("-o", "--output"),
    ),
]
predict.__signature__ = inspect.Signature(_PARAMETERS)  # type: ignore[attr-defined]
predict.__annotations__ = {each.name: each.annotation for each in _PARAMETERS}
