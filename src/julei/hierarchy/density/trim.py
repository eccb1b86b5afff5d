"""Leaving out the objects of lowest density before clustering."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from julei.data.objects import Objects
from julei.data.table import Table
from julei.hierarchy.density.graph import Ball, graph_of
from julei.measure.distances import Distances
from julei.measure.given import space_of
from julei.measure.keywords import (
    Shared,
)
from julei.measure.space import Space
from julei.text.errors import InputError, check_number


def trimmed(space: Space, trim: float, ball: Ball, place: Callable[[Table], Space] | None) -> Space:
    """The space of the rest. `place`, for a table's rows, scales and measures them afresh.

    The count is rounded down. Of equally sparse objects, the later go first.
    """
    if not 0 <= check_number("trim", trim) < 100:
        raise InputError(f"`trim=` takes a share below 1, or a percentage below 100; got {trim:g}.")
    count = math.floor(len(space) * (trim if trim < 1 else trim / 100) + 1e-9)
    if not count:
        return space
    sparsity = graph_of(space, ball).sparsity
    # Densities that differ only by rounding are equal.
    fraction, exponent = np.frexp(sparsity)
    order = np.argsort(np.ldexp(fraction.round(11), exponent), kind="stable")
    rest, objects = np.sort(order[:-count]), space.objects
    kept = rest if objects.kept is None else objects.kept[rest]
    objects = Objects(
        objects.names, kept, None if objects.freq is None else objects.freq[rest], objects.of
    )
    if place is None or space.coordinates is None:
        is_kept = np.bincount(rest, minlength=len(space))
        return replace(
            space_of(Distances(space.with_matrix()), Shared(freq=is_kept)), objects=objects
        )
    table = space.coordinates.table
    values = table.values[rest]
    table = replace(table, values=values, rows=objects, has_gaps=bool(np.isnan(values).any()))
    return place(table)
