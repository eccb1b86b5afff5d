"""Running a function and cutting its result, at the best k from 2 up if none was given."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from julei.assess.choose import choose_k
from julei.assess.compare import compare
from julei.cli.choose import most_centers, shared_among
from julei.compute.on_dask import is_dask
from julei.data.on_dask import block_table
from julei.dynamic.kmeans import kmeans
from julei.dynamic.path import kmeans_path
from julei.dynamic.problem import distinct_rows
from julei.fuzzy.cmeans import fuzzy_cmeans
from julei.hierarchy.hierarchical import hierarchical
from julei.measure.table import table_for, without_weightless
from julei.present.analysis import Analysis, analysis_of
from julei.text.errors import InputError
from julei.text.wording import Phrase

# For a method that fits only one k, that whose cuts `choose_k` compares.
ADVISERS: dict[Any, Callable[..., Any]] = {
    kmeans: kmeans_path,
    fuzzy_cmeans: kmeans_path,
    compare: hierarchical,
}
_MOST_ROWS_FOR_A_PATH = 100_000  # Up to which a report on k-means also tries the other k


class TooFewRowsError(InputError):
    """The table is too small for the analysis. Under `--by`, that stops only its own group."""


def analysed(
    function: Callable[..., Any],
    data: Any,
    keywords: dict[str, Any],
    cut: dict[str, Any],
    has_report: bool,
) -> Analysis:
    try:
        return _analysed(function, data, keywords, cut, has_report)
    except InputError as error:
        if isinstance(data, pd.DataFrame) and _is_too_small(data, keywords | cut):
            raise TooFewRowsError(str(error)) from None
        raise


def _is_too_small(data: pd.DataFrame, options: dict[str, Any]) -> bool:
    """Whether the cells are sound, but the distinct rows are no more than the options ask for."""
    name = options.get("metric") or "euclidean"
    try:
        table, _ = table_for(data, name, shared_among(options))
    except InputError:
        return False
    counts = [options.get(key) or 0 for key in ("k", "max_k", "neighbors", "precluster")]
    if isinstance(init := options.get("init"), list):
        counts.append(len(init))
    if name == "mahalanobis":
        counts.append(len(table.variables))
    needed = max(2, *counts) * max(1, options.get("min_size") or 1)
    return len(distinct_rows(table.values, needed + 1)) <= needed


def _analysed(
    function: Callable[..., Any],
    data: Any,
    keywords: dict[str, Any],
    cut: dict[str, Any],
    has_report: bool,
) -> Analysis:
    if function not in ADVISERS:
        return analysis_of(function(data, **keywords), **cut).with_clusters()
    k, init = keywords.get("k"), keywords.get("init")
    shows_path = function is kmeans and not is_dask(data)
    if isinstance(init, list):
        analysis = analysis_of(function(data, **{"k": len(init), **keywords}))
        return replace(analysis, keeps_order=True)
    if k is not None:
        analysis = analysis_of(function(data, **keywords))
        if has_report and shows_path and len(data) <= _MOST_ROWS_FOR_A_PATH:
            with suppress(InputError):  # The k that was asked for stands without the others.
                analysis = replace(analysis, path=_for_each_k(function, data, keywords))
        return analysis
    path = _for_each_k(function, *(_sampled(data, keywords) if is_dask(data) else (data, keywords)))
    advice = choose_k(path)
    if is_dask(data):
        sampled = Phrase("k was chosen on a sample of {count:,} rows.", count=len(path.space))
        advice = replace(
            advice, reason=Phrase("{first} {second}", first=advice.reason, second=sampled)
        )
    analysis = analysis_of(function(data, **{**keywords, "k": advice.k_if_divided}))
    return replace(analysis, advice=advice, follows_advice=True, path=path if shows_path else None)


def _for_each_k(function: Callable[..., Any], data: Any, keywords: dict[str, Any]) -> Any:
    adviser = ADVISERS[function]
    taken = inspect.signature(adviser).parameters
    shared = {name: value for name, value in keywords.items() if name in taken}
    if "max_k" in taken:
        shared["max_k"] = most_centers(data, shared)
    return adviser(data, **shared)


def _sampled(data: Any, keywords: dict[str, Any]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The variables of some rows of a Dask table, and the keywords that use them as they are."""
    shared = without_weightless(data, shared_among(keywords))
    sample = block_table(data, shared, keep=False).sample(_MOST_ROWS_FOR_A_PATH // 5)
    as_they_are = {"columns": list(sample.source.columns), "exclude": None, "na": "none"}
    return sample.source, keywords | as_they_are | {
        "freq": sample.rows.freq,
        "variable_weights": shared.variable_weights,
    }
