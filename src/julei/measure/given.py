"""The space for a method that takes either a table or a matrix."""

from dataclasses import replace
from typing import Any

import numpy as np

from julei.data.matrix import row_starts
from julei.data.objects import Objects, frequencies
from julei.measure.distances import Distances
from julei.measure.keywords import (
    Shared,
)
from julei.measure.similarities import Conversion, Similarities
from julei.measure.space import Space, space_for
from julei.text.errors import InputError

_FOR_MATRICES = ("of", "freq", "threads", "progress", "is_sequence")
_CONVERSIONS: dict[Any, Conversion] = {
    None: "sqrt(1-r^2)",
    "correlation_sine": "sqrt(1-r^2)",
    "sine": "sqrt(1-r^2)",
    "correlation": "1-r",
    "cosine": "1-r",
    "abs_correlation": "1-|r|",
    "abs_cosine": "1-|r|",
}


def is_matrix(data: Any) -> bool:
    return isinstance(data, Distances | Similarities)


def space_of(data: Any, shared: Shared) -> Space:
    """As `space_for`, but `data` may be `Distances` or `Similarities`."""
    if not is_matrix(data):
        return space_for(data, shared)
    metric, freq, of = shared.metric, shared.freq, shared.of
    if isinstance(data, Similarities):
        if metric not in _CONVERSIONS:
            raise InputError(
                "For similarities, the metric says how they become distances: correlation for 1 "
                "- r, abs_correlation for 1 - |r|, or correlation_sine for √(1 - r²)."
            )
        data, metric = data.to_distances(_CONVERSIONS[metric]), None
    refuse_table_keywords(replace(shared, metric=metric))
    space: Space = data.space
    if of == "variables" and space.objects.of != of:
        if space.coordinates is not None:
            raise InputError(
                'These distances are between rows. Compute them with `of="variables"`.'
            )
        space = replace(space, objects=replace(space.objects, of=of))
    return space if freq is None else _with_frequencies(space, freq)


def refuse_table_keywords(shared: Shared, **own: Any) -> None:
    """Refuse the keywords that were set, but have no meaning for a matrix. `own` adds to them."""
    usual = vars(Shared())
    for_tables = {name: value for name, value in vars(shared).items() if name not in _FOR_MATRICES}
    for name, value in (for_tables | own).items():
        if value is not None and not (isinstance(value, str) and value == usual.get(name)):
            raise InputError(
                t"`{name}=` applies to a table of data, not to a matrix that is already computed."
            )


def _with_frequencies(space: Space, freq: Any) -> Space:
    objects, condensed = space.objects, space.condensed
    assert condensed is not None
    counts = frequencies(freq, objects.kept_names)
    if np.isnan(counts).any():
        raise InputError(t"freq is missing in {objects.name(int(np.isnan(counts).argmax()))}.")
    if counts.all():
        return replace(space, objects=replace(objects, freq=counts))
    kept, starts = np.flatnonzero(counts), row_starts(len(counts))
    if not len(kept):
        raise InputError("No row is left: each has a frequency of 0.")
    rows = [condensed[starts[i] + kept[place + 1 :] - i - 1] for place, i in enumerate(kept)]
    among_all = kept if objects.kept is None else objects.kept[kept]
    objects = Objects(objects.names, among_all, counts[kept], objects.of)
    condensed = np.concatenate(rows)
    return Space(objects, space.metric, space.euclidean, None, condensed, matrix_file=space.file)
