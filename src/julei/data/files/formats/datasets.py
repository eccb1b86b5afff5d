"""Parquet, SAS, SPSS and Stata files, which store a table with its names and types."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd
lazy import pyreadstat

from julei.data.files.cells import as_text, tidied, tidy
from julei.data.files.grid import head_length
from julei.data.objects import is_unnamed
from julei.text.errors import InputError

_SIGNATURES = {
    "parquet": rb"PAR1[\x00-\x1f]",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
}
_MOST_UNLABELLED_CODES = 24  # With more values, SPSS itself takes a new variable for a scale.


def dataset_format(raw: bytes) -> str | None:
    return next((name for name, start in _SIGNATURES.items() if re.match(start, raw)), None)


def dataset(raw: bytes, form: str, encoding: str | None) -> pd.DataFrame:
    frame = _parquet(raw) if form == "parquet" else _statistical(raw, form, encoding)
    head_length(frame.shape[1])
    if not is_unnamed(frame.index):  # Its row names come first, as they would in a CSV file.
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    for place, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O" and not isinstance(dtype, pd.CategoricalDtype):
            column = frame.iloc[:, place]
            is_numeric = pd.api.types.infer_dtype(column) in ("decimal", "integer", "floating")
            frame.isetitem(place, column.astype(float) if is_numeric else as_text(tidied(column)))
    return frame.rename(columns=lambda name: tidy(str(name)))


def _parquet(raw: bytes) -> pd.DataFrame:
    try:
        return pd.read_parquet(io.BytesIO(raw))
    except ImportError:
        raise InputError("Reading Parquet needs pyarrow: pip install pyarrow") from None
    except (ValueError, OSError, NotImplementedError) as error:
        raise _damaged(error) from None


def _statistical(raw: bytes, form: str, encoding: str | None) -> pd.DataFrame:
    if form == "xport" and len(raw) % 80:
        raise _damaged(t"its last record is incomplete")
    try:
        frame, meta = getattr(pyreadstat, f"read_{form}")(io.BytesIO(raw), encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise _damaged(error, t" If its text is in another encoding, give `encoding=`.") from None
    if form == "xport":
        _check_last_record(raw, sum(meta.variable_storage_width.values()))
    dictionary = _dictionary(frame, meta)
    frame = _with_labels(frame, meta.variable_value_labels, meta.variable_measure)
    frame.attrs["dictionary"] = dictionary
    return frame


class _Shared(dict[str, Any]):
    """pandas copies a frame's attrs at every step, which would be slow for a long dictionary."""

    def __deepcopy__(self, memo: object) -> _Shared:
        return self


def _dictionary(frame: pd.DataFrame, meta: Any) -> _Shared:
    """Each variable's `label`, `level` and `value_labels`, where the file gives them."""
    dictionary = _Shared()
    for name, dtype in frame.dtypes.items():
        level = meta.variable_measure.get(name)
        entry = {
            "label": meta.column_names_to_labels.get(name),
            "level": level if level != "unknown" else None,
            "value_labels": dtype.kind in "iuf" and meta.variable_value_labels.get(name),
        }
        dictionary[tidy(name)] = {key: value for key, value in entry.items() if value}
    return dictionary


def _check_last_record(raw: bytes, row_length: int) -> None:
    """Refuse an xpt file that ends within a row. Only a few blanks may follow its last row."""
    header = re.search(rb"HEADER RECORD\*{7}OBS(V8)? +HEADER RECORD!{7}", raw)
    if header and row_length and raw.find(b"HEADER RECORD*******MEMB", header.end()) < 0:
        rest = (len(raw) - header.start() - 80) % row_length
        if rest >= 80 or raw[len(raw) - rest :].strip(b" "):
            raise _damaged(t"its last row is incomplete")


def _with_labels(
    frame: pd.DataFrame, labels: dict[str, dict[Any, str]], levels: dict[str, str]
) -> pd.DataFrame:
    """Coded variables as categories with their labels. `attrs["codes"]` keeps their numbers.

    SPSS says which variables are nominal or ordinal. Where a file does not, as Stata's do not, a
    variable is nominal if every value has a label.
    """
    codes = {}
    for name, column in frame.items():
        own, level = labels.get(name, {}), levels.get(name)
        if column.dtype.kind not in "iuf":
            frame[name] = column.replace(own) if own else column
        elif own or level in ("nominal", "ordinal"):
            values = np.unique(column.dropna()).tolist()
            is_labelled = set(values) <= set(own)
            is_stated = level in ("nominal", "ordinal") and (own or _may_be_codes(values))
            if values and (is_stated or (is_labelled and level != "scale")):
                values = sorted({*values, *own}) if level == "ordinal" else values
                texts = _labels_of(values, own)
                places = pd.Index(values).get_indexer(column)
                frame[name] = pd.Categorical.from_codes(places, texts, level == "ordinal")
                codes[tidy(name)] = dict(zip(texts, values, strict=True))
    frame.attrs["codes"] = codes
    return frame


def _may_be_codes(values: list[float]) -> bool:
    """Whether values could be codes. SPSS marks new variables nominal, even if they hold 1.5."""
    return len(values) <= _MOST_UNLABELLED_CODES and all(value % 1 == 0 for value in values)


def _labels_of(values: list[float], labels: dict[Any, str]) -> list[Any]:
    """A value without a label stands for itself. Where two share a label, it gets their codes."""
    if not labels:
        return [int(value) for value in values]
    texts = [tidy(labels.get(value, "")) or tidy(value) for value in values]
    return [
        text if texts.count(text) == 1 else f"{text} ({tidy(value)})"
        for text, value in zip(texts, values, strict=True)
    ]


def _damaged(error: object, advice: object = "") -> InputError:
    return InputError(t"The file cannot be read ({error}). It may be cut short or damaged.{advice}")
