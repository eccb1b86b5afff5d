"""PROC CLUSTER: its options and statements as arguments of `hierarchical`."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.hierarchy.hierarchical import hierarchical
from julei.measure.distances import Distances
from julei.present.analysis import analysis_of
from julei.sas.language import options as takes
from julei.sas.language.options import FLAG, choice, number, whole
from julei.sas.language.procstep import Call, Procedure, frequencies_in
from julei.sas.listing import cells_of
from julei.sas.procedures.cluster.listing import show
from julei.sas.procedures.cluster.outtree import average_links, nodes_of
from julei.sas.procedures.cluster.result import DENSITY_METHODS, METHODS, SQUARING, Clustering
from julei.text.errors import InputError, counted


def _cluster(call: Call) -> None:
    options, is_matrix = call.options, call.data.type == "distance"
    id, copied = call.variable("id", usual="_name_" if is_matrix else ""), call.variables("copy")
    freq = call.frequency(usual="_freq_")
    rmsstd = call.variable("rmsstd", numeric=True, usual="_rmsstd_")
    variables = call.analysed(freq, rmsstd)
    _check(call, freq, rmsstd)
    keywords = _keywords(call, is_matrix)

    def cluster(frame: pd.DataFrame) -> None:
        values, weights = frame[variables].to_numpy(), frequencies_in(frame, freq)
        names = pd.Index(cells_of(frame[id]) if id else range(1, len(frame) + 1))
        if is_matrix:
            is_squared = "nosquare" in options and options["method"] in SQUARING
            values = values[:, : len(frame)] if call.by else values  # Groups may differ in size.
            data = _distances(values, names, is_squared)
            if _has_another_upper_triangle(values):
                call.note(
                    t"The matrix is not symmetric. As in SAS, only its lower triangle counts."
                )
        else:
            weights[np.isnan(values).any(axis=1)] = 0
            if _looks_like_distances(values):
                call.note(
                    t"The data look like distances, but without TYPE=DISTANCE they are "
                    t"coordinates, as in SAS."
                )
            data = pd.DataFrame(values, names, variables)
        if np.count_nonzero(weights) < 2:
            hint = t""
            if not is_matrix and _looks_like_distances(values):
                hint = t" For a matrix, write (TYPE=DISTANCE) after the data set's name."
            raise InputError(t"PROC CLUSTER needs at least 2 complete observations.{hint}")
        call.note_omitted(weights == 0)
        tree = hierarchical(
            data,
            freq=None if (weights == 1).all() and not rmsstd else weights,
            rmsstd=frame[rmsstd].to_numpy() if rmsstd else None,
            columns=None if is_matrix else variables,
            na=None if is_matrix else "none",
            **keywords,
        )
        result = Clustering(tree, options, frame, variables, id, weights, is_matrix)
        if call.prints:
            show(call, result)
            call.workspace.draw("cluster", analysis_of(tree))
        if "outtree" not in options or options["outtree"].name.lower() != "_null_":
            call.output("outtree", nodes := nodes_of(result, copied))
            if not is_matrix:
                call.defer("outtree", "_AVLINK_", partial(average_links, result, len(nodes)))

    call.for_each_group(cluster)
    call.store("outtree", "tree")


def _check(call: Call, freq: str | None, rmsstd: str | None) -> None:
    options = call.options
    if "method" not in options:
        raise InputError(t"PROC CLUSTER needs METHOD=: one of {', '.join(METHODS).upper()}.")
    method, estimates = options["method"], options.keys() & {"k", "r", "hybrid"}
    if call.data.type in ("corr", "cov"):
        raise InputError("PROC CLUSTER takes coordinates or TYPE=DISTANCE. Use PROC VARCLUS.")
    if len(estimates) > 1 or (method in DENSITY_METHODS and not estimates):
        raise InputError("A density estimate needs exactly one of K=, R= and HYBRID.")
    if options.get("trim") and not estimates - {"hybrid"}:
        raise InputError("TRIM= needs K= or R=, and cannot be used with HYBRID.")
    if rmsstd and not freq:
        raise InputError("With RMSSTD, a FREQ statement must give the size of each cluster.")
    if "hybrid" in options and not rmsstd:
        raise InputError("HYBRID needs FREQ and RMSSTD, as in PROC FASTCLUS's MEAN= data set.")
    if rmsstd and "standard" in options:
        raise InputError("STANDARD cannot rescale RMSSTD. Standardize before the first clustering.")
    if call.data.type == "distance" and method == "eml":
        raise InputError("METHOD=EML needs coordinates, not TYPE=DISTANCE.")


def _keywords(call: Call, is_matrix: bool) -> dict[str, Any]:
    """The keywords for `hierarchical`. Options that do not apply are ignored, with a note."""
    options, method = call.options, call.options["method"]
    estimates = method in DENSITY_METHODS or bool(options.get("trim"))
    has_squares = not is_matrix or method in ("average", "centroid", "ward")
    applies = {
        "beta": method == "flexible",
        "penalty": method == "eml",
        "nosquare": method in SQUARING,
        **dict.fromkeys(["k", "r", "dim"], estimates),
        **dict.fromkeys(["mode", "hybrid"], method in DENSITY_METHODS),
        **dict.fromkeys(["standard", "simple", "ccc"], not is_matrix),
        **dict.fromkeys(["pseudo", "rmsstd", "rsquare"], has_squares),
    }
    if idle := [name.upper() for name in options if not applies.get(name, True)]:
        call.note(t"Without effect for this method and input: {', '.join(idle)}.")
    used = {name: value for name, value in options.items() if applies.get(name, True)}
    return {
        "method": method,
        "squared": (is_matrix or "nosquare" not in used) if method in SQUARING else None,
        "scale": "zscore" if "standard" in used else None,
        "neighbors": used.get("k"),
        "radius": used.get("r"),
        "mode": used.get("mode") or None,
        "trim": used.get("trim") or None,
        **{name: used.get(name) for name in ("beta", "penalty", "dim")},
    }


def _has_another_upper_triangle(square: Floats) -> bool:
    """Whether the triangles differ. An upper one of only zeros or missing values is padding."""
    upper = np.triu(np.nan_to_num(square), 1)
    return bool(upper.any()) and not np.allclose(upper, np.triu(np.nan_to_num(square.T), 1), atol=0)


def _looks_like_distances(values: Floats) -> bool:
    n, count = values.shape
    is_square = n == count > 2
    return is_square and not values.diagonal().any() and not _has_another_upper_triangle(values)


def _distances(values: Floats, names: pd.Index, is_squared: bool) -> Distances:
    """SAS reads only the lower triangle."""
    n, count = values.shape
    if n != count:
        raise InputError(
            t"TYPE=DISTANCE needs a square matrix, but there are {counted(n, 'observation')} and "
            t"{counted(count, 'variable')}. Name the columns of distances with VAR."
        )
    distances = Distances.from_matrix(values.T[np.triu_indices(n, 1)], names)
    return Distances.from_matrix(np.sqrt(distances.condensed), names) if is_squared else distances


CLUSTER = Procedure(
    "CLUSTER",
    _cluster,
    {
        "method m": choice(*METHODS),
        "outtree out": takes.OUTPUT,
        "beta": number(t"a number below 1", lambda beta: beta < 1),
        "k": whole(2),
        "r": takes.POSITIVE,
        "mode": whole(0),
        "dim": number(t"a number from 1 up", lambda dim: dim >= 1),
        "penalty": takes.NOT_NEGATIVE,
        "trim": takes.NOT_NEGATIVE,
        "print p": whole(0),
        **dict.fromkeys(["hybrid", "standard std", "nonorm", "nosquare", "noid", "noeigen"], FLAG),
        **dict.fromkeys(["notie", "noprint", "simple s", "pseudo", "rmsstd", "ccc"], FLAG),
        "rsquare rsq": FLAG,
        "plots": takes.COSMETIC,
    },
    ("var", "id", "copy", "freq", "rmsstd"),
)
