"""Leaving out the objects of lowest density before clustering."""

import math
from dataclasses import replace

import numpy as np

from julei.data.objects import Objects
from julei.hierarchy.density.graph import Ball, graph_of
from julei.measure.distances import Distances
from julei.measure.given import space_of
from julei.measure.keywords import Shared
from julei.measure.metrics import Types, spelt_out
from julei.measure.space import Space, place
from julei.text.errors import InputError, check_number


def trimmed(space: Space, trim: float, ball: Ball, has_rows: bool, types: Types) -> Space:
    """The space of the remaining objects. The rows of a table are scaled and measured afresh.

    The count is rounded down. Of equally sparse objects, the later go first.
    """
    if not 0 <= check_number("trim", trim) < 100:
        raise InputError(t"`trim=` takes a share below 1, or a percentage below 100; got {trim:g}.")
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
    if not has_rows or space.coordinates is None:
        is_kept = np.bincount(rest, minlength=len(space))
        smaller = space_of(Distances(space.with_matrix()), Shared(freq=is_kept))
        return replace(smaller, objects=objects)
    table, embedding = space.coordinates.table, space.coordinates.embedding
    metric, stated = embedding.metric, spelt_out(types, table.given.columns)
    values = table.values[rest]
    table = replace(table, values=values, rows=objects, has_gaps=bool(np.isnan(values).any()))
    return place(
        table, name=metric.name, p=metric.p, scale=embedding.scaling.name,
        types={name: kind for name, kind in stated.items() if name in embedding.variables.names},
        variable_weights=metric.weights if (metric.weights != 1).any() else None,
        missing=embedding.missing, function=metric.function,
        components=embedding.axes.wanted if embedding.axes else None,
    )  # fmt: skip
