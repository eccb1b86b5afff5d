"""`julei choose-k`: fit, and then advise. In Python these are two calls."""

import inspect
from collections.abc import Callable
from typing import Any, Literal

import julei as jl
from julei.assess.advice import Advice
from julei.dynamic.problem import distinct_rows, problem_for
from julei.measure.keywords import (
    Shared,
)
from julei.ordered.segment import USUAL_MAX_K

Family = Literal["hierarchical", "kmeans", "segment", "breaks", "fuzzy-equivalence"]

_FITS: dict[str, Callable[..., Any]] = {
    "hierarchical": jl.hierarchical,
    "kmeans": jl.kmeans_path,
    "segment": jl.segment,
    "breaks": jl.breaks,
    "fuzzy-equivalence": jl.fuzzy_equivalence,
}
_TAKEN = {family: inspect.signature(fit).parameters for family, fit in _FITS.items()}


def choose_k(
    data: Any, *, family: Family = "hierarchical", max_k: int | None = None, **keywords: Any
) -> Advice:
    """Show what each criterion picks for the number of clusters, and recommend one.

    Parameters
    ----------
    family
        How to cluster. The flags below are those of these commands.
    max_k
        The most clusters to consider.
    """
    for name in keywords:
        if name not in _TAKEN[family]:
            raise jl.InputError(
                f"`{name}=` does not apply to {family}, but to {_takers(name)}. Set `family=`."
            )
    if family == "kmeans":
        keywords["max_k"] = max_k or most_centers(data, keywords)
    elif "max_k" in _TAKEN[family]:
        keywords["max_k"] = max_k
    return jl.choose_k(_FITS[family](data, **keywords), max_k=max_k)


def shared_among(keywords: dict[str, Any]) -> Shared:
    return Shared(**{name: keywords[name] for name in keywords.keys() & vars(Shared())})


def most_centers(data: Any, keywords: dict[str, Any]) -> int:
    """The usual number, or that of the distinct rows as k-means sees them."""
    problem = problem_for(data, shared_among(keywords), keywords.get("p", 2))
    return len(distinct_rows(problem.sample.rows, USUAL_MAX_K))


def _takers(name: str) -> str:
    return ", ".join(family for family, taken in _TAKEN.items() if name in taken)


def _declare_every_keyword(function: Any) -> None:
    """Spell out `**keywords` in the signature and docstring, from which the flags are made."""
    *own, _ = inspect.signature(function).parameters.values()
    parameters, text = {each.name: each for each in own}, inspect.getdoc(function)
    for taken in _TAKEN.values():
        for name, parameter in list(taken.items())[1:]:
            if name not in parameters:
                parameters[name] = parameter.replace(kind=parameter.KEYWORD_ONLY)
                text = f"{text}\n{name}\n    As for {_takers(name)}."
    function.__signature__, function.__doc__ = inspect.Signature([*parameters.values()]), text


_declare_every_keyword(choose_k)
