"""The shared keywords that say which cells of a table are data."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Names = Iterable[Hashable] | str | None
Codes = Iterable[float | str] | float | str | None
Where = Mapping[Hashable, Any] | Iterable[str] | str | None
Missing = Literal["error", "drop", "pairwise", "zero", "mean", "median"]
# For the methods that need complete rows
MissingRows = Literal["error", "drop", "zero", "mean", "median"]
Flat = Literal["zero", "constant"]  # Kinds of row: all its values are 0, or all are equal.


@dataclass(frozen=True, eq=False, kw_only=True)
class Selection:
    """`measure/keywords.py` describes the keywords, and adds those for measuring."""

    columns: Names = None
    exclude: Names = None
    freq: Any = None
    missing: Missing = "error"
    na: Codes = None
    is_sequence: bool = False  # Whether the order of the rows matters
    sort: bool | None = None  # Whether a sequence is put in the order of its dates first
    unscalable: Flat | None = None  # The rows that the scaling cannot place, which "drop" drops


class MixedTypes(NamedTuple):
    """How to read the columns for a metric that takes categories as well as numbers."""

    stated: Mapping[Hashable, str]  # The types that were given, by column
    all_nominal: bool = False

    def is_nominal(self, column: Hashable) -> bool:
        """Whether the column holds categories, however much they look like numbers."""
        return self.all_nominal or self.stated.get(column) == "nominal"
