"""Reading a clean CSV file, whose first column names the rows."""

from os import PathLike
from typing import Any

import pandas as pd


def read(path: str | PathLike[str], *, encoding: str | None = None) -> pd.DataFrame:
    """Read a table from a file.

    Parameters
    ----------
    path
        The file.
    encoding
        The encoding of a text file.

    Returns
    -------
    DataFrame
    """
    return pd.read_csv(path, index_col=0, encoding=encoding)


def read_matrix(path: str | PathLike[str], **options: Any) -> pd.DataFrame:
    """Read a labelled matrix from a file."""
    return read(path, **options)
