"""`--by`: the groups of rows, and the files that their analyses are written to."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from julei.present.analysis import Analysis
from julei.present.atomic import Writer
from julei.present.rows import labelled_rows, write_csv
from julei.present.save import FigureName, writer_for
from julei.text.tables import texts


def groups_in(frame: pd.DataFrame, by: str) -> dict[str, Any]:
    """The rows of each group by its name, in order of first appearance."""
    codes, values = pd.factorize(frame[by], use_na_sentinel=False)
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return dict(
        zip(np.where(pd.isna(values), "(missing)", texts(values)).tolist(), rows, strict=True)
    )


def group_writers(
    path: Path, analyses: dict[str, Analysis], order: Any, figure: FigureName | None
) -> Iterator[tuple[Path, Writer]]:
    """The groups' rows share one CSV file, in this order. All else gets a file per group."""
    partition = next(iter(analyses.values())).partition
    if path.suffix.lower() == ".csv" and partition and partition.space.objects.of == "rows":
        yield path, partial(write_csv, pd.concat(map(labelled_rows, analyses.values())).iloc[order])
        return
    taken: set[str] = set()
    for group, analysis in analyses.items():
        stem = path.stem + "-" + re.sub(r"[^\w.-]", "_", group)[:60]
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        yield path.with_stem(stem), writer_for(analysis, path, figure)
