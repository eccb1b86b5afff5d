"""Running a method and cutting its result, at the best k from 2 up if none was given.

This is the part of the command that does not depend on a command line.
"""

import inspect
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from julei.compute.on_dask import is_dask
from julei.measure.keywords import Shared
from julei.measure.table import table_for, without_weightless
from julei.methods import METHODS, Method
from julei.partition.cuttable import DEFAULT_MAX_K
from julei.present.analysis import Analysis, analysis_of
from julei.text.errors import InputError
from julei.text.wording import Phrase
lazy from julei.assess.advice import Advice
lazy from julei.assess.choose import choose_k
lazy from julei.data.on_dask import block_table
lazy from julei.dynamic.rows.problem import distinct_rows, problem_for
lazy from julei.measure.given import is_matrix
lazy from julei.working.steps import CIRCLE, MOST_OBJECTS, NO_RECURRENCE, check_size

_MOST_ROWS_FOR_A_PATH = 100_000  # Up to this size, a report on k-means also fits the other k.


class TooFewRowsError(InputError):
    """The table is too small for the analysis. Under `--by`, that stops only its own group."""


def analysed(
    method: Method,
    data: Any,
    keywords: dict[str, Any],
    has_report: bool = False,
    shows_steps: bool = False,
) -> Analysis:
    """Run a method. `keywords` are those of its function, and those of its result's `cut`."""
    if shows_steps:
        _check_for_steps(method, data, keywords)
        return replace(analysed(method, data, keywords, has_report), shows_steps=True)
    cut = {name: keywords[name] for name in method.cut if name in keywords}
    own = {name: value for name, value in keywords.items() if name not in cut}
    if (cut.get("k") or 0) > DEFAULT_MAX_K and "max_k" in method.keywords:
        own.setdefault("max_k", cut["k"])
    try:
        if method.cuts_from:
            return _at_one_k(method, data, own, has_report)
        return analysis_of(method.function(data, **own), **cut).with_clusters()
    except InputError as error:
        if isinstance(data, pd.DataFrame) and _is_too_small(data, own | cut):
            raise TooFewRowsError(error.phrase) from None
        raise


def _check_for_steps(method: Method, data: Any, keywords: dict[str, Any]) -> None:
    """Refuse, before the job, what `steps` would refuse after it."""
    if keywords.get("method") in ("density", "twostage", "eml"):
        raise InputError(NO_RECURRENCE)
    if keywords.get("circular"):
        raise InputError(CIRCLE)
    of = keywords.get("of", "rows")
    if is_matrix(data):
        return check_size(len(data.names), of)
    if max(data.shape) <= MOST_OBJECTS or (of == "rows" and len(data) <= MOST_OBJECTS):
        return None
    metric = keywords.get("metric") or keywords.get("measure") or "euclidean"
    shared = _shared_among({key: x for key, x in keywords.items() if key != "variable_weights"})
    table, _ = table_for(data, metric, replace(shared, is_sequence=method.is_sequence))
    if method.name == "breaks":
        return check_size(len(pd.unique(table.values[:, 0])), t"distinct values")
    return check_size(len(table.rows if of == "rows" else table.variables), of)


def families() -> dict[str, Method]:
    """The methods that `advice_for` offers, each with the method that gives its cuts."""
    return {name: each.for_each_k for name, each in METHODS.items() if each.is_family}


def advice_for(
    data: Any, family: str = "hierarchical", max_k: int | None = None, **keywords: Any
) -> Advice:
    """Fit a method for each k, and compare the criteria for the number of clusters."""
    method = families()[family]
    for name in keywords:
        if name not in method.keywords:
            takers = ", ".join(other for other, each in families().items() if name in each.keywords)
            raise InputError(
                t"`{name}=` does not apply to {family}, but to {takers}. Set `family=`."
            )
    return choose_k(_for_each_k(method, data, keywords, max_k), max_k=max_k)


def _is_too_small(data: pd.DataFrame, options: dict[str, Any]) -> bool:
    """Whether the table is valid, but has no more distinct rows than the options ask for."""
    name = options.get("metric") or "euclidean"
    try:
        table, _ = table_for(data, name, _shared_among(options))
    except InputError:
        return False
    counts = [options.get(key) or 0 for key in ("k", "max_k", "neighbors", "precluster")]
    if isinstance(init := options.get("init"), list):
        counts.append(len(init))
    if name == "mahalanobis":
        counts.append(len(table.variables))
    needed = max(2, *counts) * max(1, options.get("min_size") or 1)
    return len(distinct_rows(table.values, needed + 1)) <= needed


def _at_one_k(method: Method, data: Any, keywords: dict[str, Any], has_report: bool) -> Analysis:
    """Run a method that fits a single k. If none is given, choose it from the method's cuts."""
    function, k, init = method.function, keywords.get("k"), keywords.get("init")
    shows_path = method.shows_cuts and not is_dask(data)
    if isinstance(init, list):
        analysis = analysis_of(function(data, **{"k": len(init), **keywords}))
        return replace(analysis, keeps_order=True)
    if k is not None:
        analysis = analysis_of(function(data, **keywords))
        if has_report and shows_path and len(data) <= _MOST_ROWS_FOR_A_PATH:
            with suppress(InputError):  # The k that was asked for stands without the others.
                analysis = replace(analysis, path=_for_each_k(method.for_each_k, data, keywords))
        return analysis
    path = _for_each_k(
        method.for_each_k, *(_sampled(data, keywords) if is_dask(data) else (data, keywords))
    )
    advice = choose_k(path)
    if is_dask(data):
        sampled = Phrase("k was chosen on a sample of {count:,} rows.", count=len(path.space))
        advice = replace(
            advice, reason=Phrase("{first} {second}", first=advice.reason, second=sampled)
        )
    analysis = analysis_of(function(data, **{**keywords, "k": advice.k_if_divided}))
    return replace(analysis, advice=advice, follows_advice=True, path=path if shows_path else None)


def _for_each_k(
    method: Method, data: Any, keywords: dict[str, Any], max_k: int | None = None
) -> Any:
    """Run a method whose result can be cut, with those of the keywords that it takes."""
    taken = method.keywords
    given = {name: value for name, value in keywords.items() if name in taken}
    if "max_k" in taken:
        is_required = taken["max_k"].default is inspect.Parameter.empty
        given["max_k"] = (max_k or _most_centers(data, given)) if is_required else max_k
    return method.function(data, **given)


def _shared_among(keywords: dict[str, Any]) -> Shared:
    return Shared(**{name: keywords[name] for name in keywords.keys() & vars(Shared())})


def _most_centers(data: Any, keywords: dict[str, Any]) -> int:
    """The usual largest k, or the number of distinct rows if that is smaller."""
    problem = problem_for(data, _shared_among(keywords), keywords.get("p", 2))
    return len(distinct_rows(problem.sample.rows, DEFAULT_MAX_K))


def _sampled(data: Any, keywords: dict[str, Any]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A sample of a Dask table's variables, and the keywords for clustering that sample."""
    shared = without_weightless(data, _shared_among(keywords))
    sample = block_table(data, shared, keep=False).sample(_MOST_ROWS_FOR_A_PATH // 5)
    as_they_are = {"columns": list(sample.source.columns), "exclude": None, "na": "none"}
    return sample.source, keywords | as_they_are | {
        "freq": sample.rows.freq,
        "variable_weights": shared.variable_weights,
    }
