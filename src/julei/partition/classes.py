"""Reading the user's own classes: a label per row, or the name of a column."""

from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Ints
from julei.data.columns.names import positions
from julei.data.columns.roles import Role, roles_of
from julei.data.frame import as_frame
from julei.data.objects import one_per_row
from julei.measure.given import space_of
from julei.measure.keywords import Shared
from julei.measure.space import Space
from julei.text.errors import InputError


def classes_in(data: Any, labels: Any, shared: Shared) -> tuple[Space, Ints, pd.Index]:
    """The rows, the class of each or -1, and the label of each class."""
    if isinstance(labels, str):
        frame = as_frame(data)
        if labels == frame.index.name and labels not in frame.columns:
            frame[labels] = frame.index
        (place,) = positions("labels", labels, frame.columns)
        # Columns that Julei wrote are recognised by their `cluster`, so note them before it goes.
        roles = zip(frame.columns, roles_of(frame), strict=True)
        own = {name: role for name, role in roles if role is Role.EARLIER_RESULT}
        data, labels = frame.drop(columns=labels), frame.iloc[:, place]
        data.attrs["roles"] = own | data.attrs.get("roles", {})
    with shared.job.running():
        space = space_of(data, shared)
    given = one_per_row("labels", labels, space.objects.names)
    if space.objects.kept is not None:
        given = given.iloc[space.objects.kept]
    return space, *numbered_classes(given)


def numbered_classes(given: pd.Series, sort: bool = False) -> tuple[Ints, pd.Index]:
    """The class of each row or -1, and the label of each class."""
    assigned, classes = pd.factorize(given, sort=sort)
    for minus_one in np.flatnonzero(classes.isin([-1])).tolist():
        assigned = np.where(assigned == minus_one, -1, assigned - (assigned > minus_one))
        classes = classes.delete(minus_one)
    if not len(classes):
        raise InputError("No row has a label.")
    return assigned, pd.Index(classes)
