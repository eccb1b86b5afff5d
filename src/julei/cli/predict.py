"""`julei predict`: classify the rows of a file by a saved model."""

import inspect
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from cyclopts import Parameter

from julei.cli import options
from julei.cli.analyses import READ, check_outputs, load
from julei.cli.messages import note
from julei.partition.model import Rule
from julei.present import models
from julei.present.atomic import write_all
from julei.present.rows import with_columns, write_csv
from julei.text.errors import InputError
from julei.text.tables import as_text
from julei.text.wording import Lang, Phrase, language


def predict(
    model: str,
    file: str,
    /,
    rule: Rule = "nearest",
    output: list[Path] | None = None,
    lang: Lang | None = None,
    **reading: Any,
) -> None:
    """Classify new rows by a model that was saved with `-o model.json`."""
    with language(lang):
        _classify(model, file, rule, output or [], reading)


def _classify(
    model: str, file: str, rule: Rule, paths: list[Path], reading: dict[str, Any]
) -> None:
    check_outputs(paths, model, file)
    for path in paths:
        if path.suffix.lower() != ".csv":
            raise InputError(f"Cannot write {path}: predictions are written as .csv.")
    partition, frame = models.load(model), load(file, reading)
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
    if paths:
        note(str(Phrase("Wrote {files}.", files=", ".join(map(str, paths)))))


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
