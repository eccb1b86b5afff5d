"""PROC FASTCLUS: its options as rules for the library's seeding and updates."""

import math
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.dynamic.assign.assignment import Assignment
from julei.dynamic.rows.problem import distinct_rows
from julei.dynamic.rows.sample import Sample
from julei.dynamic.starts.fastclus import fastclus_rows
from julei.dynamic.updates.fastclus import Placed, Rules, criterion, iterate, placed
from julei.measure.space import check_magnitude
from julei.sas.formats import WHOLE, banded
from julei.sas.language import options as takes
from julei.sas.language.datasets import with_columns
from julei.sas.language.options import FLAG, NOT_NEGATIVE, Kind, choice, whole, word_of
from julei.sas.language.procstep import Call, Procedure, weights_in
from julei.sas.language.syntax import VariableList
from julei.sas.listing import cells_of, numbers, words
from julei.sas.procedures.fastclus.listing import show
from julei.sas.procedures.fastclus.result import Clusters
from julei.text.errors import InputError


def _fastclus(call: Call) -> None:
    options, names = call.options, call.analysed()
    freq, id = call.variable("freq", numeric=True), call.variable("id")
    if call.data.type in ("distance", "corr", "cov"):
        raise InputError(t"PROC FASTCLUS needs coordinates, not TYPE={call.data.type.upper()}.")
    if not options.keys() & {"maxclusters", "radius"}:
        raise InputError("PROC FASTCLUS needs MAXCLUSTERS= or RADIUS=.")
    rules, p, number = _rules(options), options.get("least", 2.0), options.get("cluster", "CLUSTER")

    def cluster(frame: pd.DataFrame) -> None:
        values, weights = np.array(frame[names], order="C"), weights_in(frame, freq)
        check_magnitude(np.nan_to_num(values))
        gaps = np.isnan(values)
        is_omitted = gaps.all(axis=1)
        is_left_out = gaps.any(axis=1) if "nomiss" in options else is_omitted
        is_assigned = ~(is_omitted if "impute" in options else is_left_out)
        is_fitted = ~is_left_out & (weights > 0)
        sample = Sample(values[is_fitted], weights[is_fitted], p, bool(gaps[is_fitted].any()))
        seeds = _seeds(call, sample, names)
        course = iterate(sample, seeds, rules)
        every = Sample(values[is_assigned], weights[is_assigned], p, bool(gaps[is_assigned].any()))
        rows = placed(Assignment(every, course.seeds), rules.strict)
        fitted = Placed._make(column[is_fitted[is_assigned]] for column in rows)
        result = Clusters(names, sample, seeds, course, fitted, criterion(sample, fitted))

        labels, distances = np.full((2, len(frame)), np.nan)
        labels[is_assigned] = np.where(rows.is_member, 1, -1) * (rows.nearest + 1)
        distances[is_assigned] = rows.distances
        call.note_omitted(~is_fitted)
        if call.prints:
            show(call, result, rules, int(is_left_out.sum()))
        if "list" in options:
            columns = [
                numbers("Obs", range(1, len(frame) + 1), WHOLE),
                *([words(id, cells_of(frame[id]))] if id else []),
                numbers("Cluster", labels, WHOLE),
                numbers("Distance from Seed", distances, banded),
            ]
            call.listing.table("Cluster Listing", columns)
        if "out" in options:
            added: dict[str, Any] = {number: labels, "DISTANCE": distances}
            if "impute" in options:
                nearest = np.nan_to_num(labels - 1).clip(0).astype(np.int64)
                filled = np.where(labels > 0, course.seeds[nearest].T, np.nan)
                added |= dict(zip(names, np.where(gaps.T, filled, values.T), strict=True))
                added["_IMPUTE_"] = gaps.sum(axis=1) * (labels > 0)
            call.output("out", with_columns(frame, added))
        for option in options.keys() & {"mean", "outseed"}:  # Two names for the same data set
            call.output(option, result.data_set(number, freq))
        if "outstat" in options:
            call.output("outstat", result.statistics_data_set(number))

    call.for_each_group(cluster)
    for option in ("outstat", "outseed", "mean", "out"):
        call.store(option)


def _rules(options: dict[str, Any]) -> Rules:
    p, strict = options.get("least"), options.get("strict", math.inf)
    if strict is True and "radius" not in options:
        raise InputError("STRICT without a value takes it from RADIUS=, which is not given.")
    max_iter = 1 if p is None else 10 if p == 2 else 50 if 1 < p < 1.5 else 20
    return Rules(
        options.get("maxiter", max_iter),
        options.get("converge", 0.02 if p is None else 0.0001),
        "drift" in options,
        options.get("delete", -1),
        options["radius"] if strict is True else strict,
    )


def _seeds(call: Call, sample: Sample, names: list[str]) -> Floats:
    options, rows = call.options, sample.rows
    if not len(rows):
        raise InputError("Every observation has missing values or no frequency.")
    if "seed" in options:
        given = call.workspace.fetch(options["seed"]).completed
        own = given.names(map(VariableList, names))
        if any(map(given.is_text, own)):
            raise InputError("The variables of the SEED= data set must be numeric.")
        rows = np.array(call.in_group(given)[own], order="C")
        check_magnitude(np.nan_to_num(rows))
    rows = rows[~np.isnan(rows).any(axis=1)]
    if not len(rows):
        raise InputError("There is no complete observation to serve as a seed.")
    k, replace = options.get("maxclusters", 100), options.get("replace", "full")
    if replace == "random":
        call.note(t"The random seeds are repeatable, but are not those that SAS would draw.")
        order = np.random.default_rng(options.get("random", 0)).permutation(len(rows))
        return rows[distinct_rows(rows, k, order)]
    complete = Sample(rows, np.ones(len(rows)))  # Euclidean, even under LEAST=
    return rows[fastclus_rows(complete, k, options.get("radius", 0.0), replace)]


def _least(given: Any) -> float | None:
    if (word_of(given) or "").lower() == "max":
        return math.inf
    return given if isinstance(given, float) and given >= 1 else None


FASTCLUS = Procedure(
    "FASTCLUS",
    _fastclus,
    {
        "maxclusters maxc": whole(1),
        "radius r": NOT_NEGATIVE,
        "replace": choice("full", "part", "none", "random"),
        "random": whole(0),
        "maxiter": whole(0),
        "converge conv": NOT_NEGATIVE,
        "delete": whole(0),
        "strict": Kind(t"a distance", lambda x: x if x is True else NOT_NEGATIVE.value_of(x)),
        "least l": Kind(t"a number from 1 up, or MAX", _least),
        "cluster": takes.NAME,
        "seed": takes.INPUT,
        **dict.fromkeys(["out", "mean", "outseed outs", "outstat"], takes.OUTPUT),
        **dict.fromkeys(["drift", "impute", "nomiss", "list", "distance dist"], FLAG),
        **dict.fromkeys(["short", "summary", "noprint", "variablesareuncorrelated"], FLAG),
        "clusterlabel": takes.COSMETIC,
    },
    ("var", "id", "freq"),
)
