"""SPSS and Stata files: the rows with their clusters, labels and measurement levels."""

import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pandas as pd
import pyreadstat

from julei.present.analysis import Analysis
from julei.present.formats.atomic import Writer
from julei.present.formats.rows import labelled_rows, with_names
from julei.text.errors import InputError, shown
from julei.text.tables import texts, visible
from julei.text.wording import heading
lazy from julei.measure.principal.components import Components
lazy from julei.partition.on_dask import BlockPartition


class _Rules(NamedTuple):
    """What a format allows. Lengths are in bytes of UTF-8."""

    reserved: str  # A pattern of the words that cannot name a variable
    name: int
    label: int
    value_label: int
    text: int


_RULES = {
    "sav": _Rules("(?i)all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with", 64, 255, 120, 32_767),
    "dta": _Rules(r"byte|double|float|if|in|int|long|str\w*|using|with", 96, 240, 32_000, 2045),
}
_STATA_NAME, _STATA_LABEL = 32, 80  # Stata counts these in characters.
_CLUSTER = re.compile("cluster(_new)*")


class _Variable(NamedTuple):
    values: Any
    level: str
    value_labels: dict[Any, str]


def dataset_writer(analysis: Analysis, form: str) -> Writer:
    if not (analysis.is_matrix or isinstance(analysis.result, Components)):
        analysis.clusters(t"An SPSS or Stata file")
    if isinstance(analysis.partition, BlockPartition):
        raise InputError(
            "An SPSS or Stata file needs all the rows in memory. For Dask data, write a .csv file."
        )
    return partial(write_dataset, labelled_rows(analysis), form)


def write_dataset(rows: pd.DataFrame, form: str, stream: BinaryIO) -> None:
    """`form` is "sav" or "dta". A heading that cannot be a name there becomes the label."""
    codes, dictionary = rows.attrs.get("codes", {}), rows.attrs.get("dictionary", {})
    rows, rules = with_names(rows), _RULES[form]
    rows.attrs = {}  # pandas would copy them for every column.
    headings = texts(rows.columns.to_flat_index())
    cluster = next((each for each in reversed(headings) if _CLUSTER.fullmatch(each)), None)
    columns, labels, value_labels, levels = {}, {}, {}, {}
    for name, given, (_, column) in zip(
        _valid_names(headings, form), headings, rows.items(), strict=True
    ):
        entry = dictionary.get(given, {})
        variable = _variable(column, codes.get(given), entry, rules)
        columns[name] = variable.values
        levels[name] = "nominal" if given == cluster else variable.level
        usual = heading("cluster") if given == cluster else given if given != name else ""
        if label := visible(entry.get("label") or usual):
            labels[name] = _cut(label[:_STATA_LABEL] if form == "dta" else label, rules.label)
        if variable.value_labels:
            value_labels[name] = {
                int(code) if code % 1 == 0 else code: _cut(visible(text), rules.value_label)
                for code, text in variable.value_labels.items()
                if form == "sav" or (code % 1 == 0 and abs(code) < 2**31 - 28)
            }
    write: Any = pyreadstat.write_dta
    if form == "sav":
        write = partial(pyreadstat.write_sav, variable_measure=levels, row_compress=True)
    with TemporaryDirectory() as folder:  # pyreadstat writes only to a path.
        path = Path(folder, "rows")
        frame = pd.DataFrame(columns)
        try:
            write(frame, path, column_labels=labels, variable_value_labels=value_labels)
        except pyreadstat.ReadstatError:
            with path.open("ab") as probe:  # It hides a full disk. Writing on raises the OSError.
                probe.write(bytes(65_536))
            raise
        with path.open("rb") as file:
            shutil.copyfileobj(file, stream)


def _variable(
    column: pd.Series, codes: dict[Any, float] | None, entry: dict[str, Any], rules: _Rules
) -> _Variable:
    """A column as numbers, dates or text. `entry` is what its own file said of it."""
    known = entry.get("value_labels", {})
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = column.cat.categories
        level = "ordinal" if column.cat.ordered else "nominal"
        if codes and all(each in codes for each in categories):
            numbers = [codes[each] for each in categories]
        elif categories.dtype.kind in "iuf":
            numbers, known = categories.tolist(), {}
        else:
            numbers, known = list(range(1, len(categories) + 1)), {}
        if not known and categories.dtype.kind not in "iuf":
            known = dict(zip(numbers, texts(categories), strict=True))
        return _Variable(np.array([*numbers, np.nan])[column.cat.codes], level, known)
    column = column.infer_objects()
    if column.dtype.kind == "M":
        return _Variable(column.dt.tz_localize(None).to_numpy("datetime64[us]"), "scale", {})
    if pd.api.types.infer_dtype(column) == "date":
        return _Variable(column.to_numpy(object, na_value=None), "scale", {})
    if column.dtype.kind in "biuf":
        values = column.to_numpy(float, na_value=np.nan)
        # A longer whole number, such as an ID, would lose its last digits. It is written as text.
        if column.dtype.kind == "f" or not (np.abs(values) >= 2**53).any():
            is_whole = column.dtype.kind != "f" and (np.abs(values) < 2**31 - 28).all()
            usual = "nominal" if column.dtype.kind == "b" else "scale"
            values = (
                values.astype(np.int32) if is_whole else np.where(np.isinf(values), np.nan, values)
            )
            return _Variable(values, entry.get("level", usual), known)
    cells = ["" if pd.isna(cell) is True else str(cell) for cell in column.tolist()]
    cells = [cell if cell.isprintable() else visible(cell) for cell in cells]
    if (longest := max(len(cell.encode()) for cell in cells)) > rules.text:
        raise InputError(
            t"Column {shown(column.name)} has a text of {longest:,} bytes, and this format holds "
            t"{rules.text:,}. Write a .csv file instead."
        )
    return _Variable(pd.Series(cells, dtype=object), "nominal", {})


def _valid_names(headings: list[str], form: str) -> Iterator[str]:
    """Letters, digits and _, starting with a letter. A heading that is valid keeps its name."""
    rules = _RULES[form]

    def valid(text: str, ending: str = "") -> str:
        name = "".join(x if x.isalpha() or x in "0123456789_" else "_" for x in text)
        if name != text:
            name = re.sub("_+", "_", name).strip("_")
        if not name[:1].isalpha() or re.fullmatch(rules.reserved, name):
            name = f"v{name}"
        name = name[: _STATA_NAME - len(ending)] if form == "dta" else name
        return _cut(name, rules.name - len(ending)) + ending

    kept = {each.casefold(): each for each in reversed(headings) if valid(each) == each}
    taken = set(kept)
    for given in headings:
        if kept.get(given.casefold()) == given:
            yield kept.pop(given.casefold())
            continue
        name, number = valid(given), 1
        while name.casefold() in taken:
            number += 1
            name = valid(given, f"_{number}")
        taken.add(name.casefold())
        yield name


def _cut(text: str, size: int) -> str:
    """At most so many bytes, and no half of a character."""
    return text.encode()[:size].decode(errors="ignore")
