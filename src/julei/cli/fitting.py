"""Running a function and cutting its result, at the recommended k if none was given."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from julei.assess.choose import choose_k
from julei.assess.compare import compare
from julei.cli.choose import most_centers
from julei.compute.blockwise import is_dask
from julei.data.blockwise import block_table
from julei.dynamic.kmeans import kmeans
from julei.dynamic.path import kmeans_path
from julei.fuzzy.cmeans import fuzzy_cmeans
from julei.hierarchy.hierarchical import hierarchical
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


def analysed(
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
        return analysis_of(function(data, **{"k": len(init), **keywords}))
    if k is not None:
        analysis = analysis_of(function(data, **keywords))
        if has_report and shows_path and len(data) <= _MOST_ROWS_FOR_A_PATH:
            with suppress(InputError):  # The k that was asked for stands without the others.
                analysis = replace(analysis, path=_for_each_k(function, data, keywords))
        return analysis
    path = _for_each_k(function, _sampled(data, keywords) if is_dask(data) else data, keywords)
    advice = choose_k(path)
    if function is not kmeans:  # With one cluster, memberships and comparisons say nothing.
        advice = replace(advice, k=advice.k_if_divided)
    if is_dask(data):
        sampled = Phrase("k was chosen on a sample of {count:,} rows.", count=len(path.space))
        advice = replace(
            advice, reason=Phrase("{first} {second}", first=advice.reason, second=sampled)
        )
    analysis = analysis_of(function(data, **{**keywords, "k": advice.k}))
    return replace(analysis, advice=advice, follows_advice=True, path=path if shows_path else None)


def _for_each_k(function: Callable[..., Any], data: Any, keywords: dict[str, Any]) -> Any:
    adviser = ADVISERS[function]
    taken = inspect.signature(adviser).parameters
    shared = {name: value for name, value in keywords.items() if name in taken}
    if "max_k" in taken:
        shared["max_k"] = most_centers(data, shared)
    return adviser(data, **shared)


def _sampled(data: Any, keywords: dict[str, Any]) -> Any:
    """Some rows of a Dask table."""
    freq, missing = keywords.get("freq"), keywords.get("missing", "error")
    table = block_table(data, keywords.get("columns"), freq, missing, keep=False)
    sample = table.sample(_MOST_ROWS_FOR_A_PATH // 5)
    return sample.source if freq is None else sample.source.assign(**{freq: sample.rows.freq})
