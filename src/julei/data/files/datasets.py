"""Parquet, SAS, SPSS and Stata files, which store a table with its names and types."""

import io
import re

import pandas as pd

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
    import pyreadstat

    if form == "xport" and len(raw) % 80:
        raise _damaged("its last record is incomplete")
    try:
        frame, _ = getattr(pyreadstat, f"read_{form}")(io.BytesIO(raw), encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise _damaged(error, " If its text is the trouble, give `encoding=`.") from None
    return frame


def _damaged(error: object, advice: str = "") -> InputError:
    return InputError(f"The file cannot be read ({error}). It may be cut short or damaged.{advice}")
