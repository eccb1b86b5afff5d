"""Keeping the arrays of a result from being edited."""

from typing import Any

import numpy as np

from julei.compute.arrays import frozen


class ReadOnly:
    """A base for a dataclass whose public arrays are read-only, even after pickling."""

    def __post_init__(self) -> None:
        self.__setstate__(vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        public = {name: _frozen(value) for name, value in state.items() if name[0] != "_"}
        vars(self).update(state | public)


def _frozen(value: Any) -> Any:
    """An array, or the arrays in a list or a named tuple, as read-only views."""
    match value:
        case np.ndarray():
            return frozen(value)
        case list():
            return [_frozen(each) for each in value]
        case tuple() if type(value) is not tuple:  # A named tuple
            return type(value)(*map(_frozen, value))
    return value
