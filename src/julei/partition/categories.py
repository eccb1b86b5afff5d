"""Columns of categories, by which clusters are described."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from julei.compute.arrays import Ints
from julei.data.columns.encoding import is_time_axis
from julei.data.objects import for_people
from julei.measure.pairs import formulas
from julei.measure.space import Space
from julei.text.tables import texts

_MOST_CARRIED = 50  # Carried text with more values than this is names or remarks, not categories.


class Categories(NamedTuple):
    """A column of categories, over the rows that took part."""

    name: str
    codes: Ints  # -1 where it is missing
    labels: pd.Index


def categories_of(space: Space, variable: int) -> Categories | None:
    """None if the variable holds measurements or dates."""
    assert space.coordinates is not None
    table = space.coordinates.table
    values, labels = table.values[:, variable], table.variables.levels.get(variable)
    if labels is None and space.coordinates.embedding.metric.terms[variable] == formulas.MISMATCH:
        codes, labels = pd.factorize(pd.Series(values).convert_dtypes(), sort=True)
    elif labels is not None and not is_time_axis(labels):
        codes = np.nan_to_num(values, nan=-1).astype(np.int64)
    else:
        return None
    return Categories(texts(for_people(table.variables.names)[[variable]])[0], codes, labels)


def has_few_categories(column: pd.Series) -> bool:
    """Whether its values repeat enough to be categories."""
    most = min(_MOST_CARRIED, len(column) // 2)
    if pd.api.types.infer_dtype(column) in ("mixed", "unknown-array"):  # Lists cannot be counted.
        return False
    return column.iloc[:1000].nunique() <= most and column.nunique() <= most


def categories_in(column: pd.Series, name: str) -> Categories:
    """The categories are in their own order if they have one, and otherwise sorted."""
    codes, labels = pd.factorize(column, sort=True)
    return Categories(name, codes, pd.Index(labels.tolist()))
