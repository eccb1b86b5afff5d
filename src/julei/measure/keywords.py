"""The keywords that mean the same in every method: their types, defaults and descriptions.

A public function ends its signature with `**keywords: Unpack[...]`, is marked `@documented`, and
passes `Shared(**keywords)` inward. To add a keyword, give it a field in `Shared` or `Selection`,
a line in one TypedDict, and a description. Every function that takes that TypedDict then has it.
"""

import annotationlib
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypedDict, cast, get_args

from julei.compute.threads import Job
from julei.data.objects import Of
from julei.data.selection import Codes, Missing, Names, Selection
from julei.measure.metrics import Function, MetricName, Types
from julei.measure.principal.axes import Kept
from julei.measure.scaling import Scale, unscalable_under
from julei.measure.weights import Weights
from julei.text.errors import suggestion


@dataclass(frozen=True, eq=False, kw_only=True)
class Shared(Selection):
    """The shared keywords of one call. The defaults here are those of every public function."""

    metric: str | Function | None = None
    p: float | None = None
    types: Types = None
    of: Of = "rows"
    scale: Scale | None = None
    components: Kept | None = None
    variable_weights: Weights = None
    threads: int | None = None
    progress: bool | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "unscalable", unscalable_under(self.scale))

    @property
    def job(self) -> Job:
        return Job(self.threads, self.progress)


class CellKeywords(TypedDict, total=False):
    columns: Names
    exclude: Names
    freq: Any
    na: Codes


class UnscaledKeywords(CellKeywords, total=False):
    threads: int | None
    progress: bool | None


class UnweightedKeywords(UnscaledKeywords, total=False):
    scale: Scale | None
    components: Kept | None


class Keywords(UnweightedKeywords, total=False):
    """What most methods take. One that allows other values of these two declares them itself."""

    variable_weights: Weights
    missing: Missing


class MetricKeywords(Keywords, total=False):
    metric: MetricName | Function | None
    p: float | None
    types: Types


class SpaceKeywords(MetricKeywords, total=False):
    of: Of


_OF_THE_METRIC = {
    "p": "The power of the `minkowski` metric, at least 1.",
    "types": "For `gower`, by column: interval, ordinal, nominal or asymmetric (binary, where two "
    "zeros are no match). By default text is nominal, an ordered category ordinal, True/False "
    "asymmetric, and all else interval.",
    "of": "Whether the objects are the rows (Q-type) or the variables (R-type).",
}
# These come last in every signature, in this order.
_LAST = {
    "columns": "The variables to use. By default, the measurements: not identifiers, totals "
    "or earlier results. first-last stands for a run of columns.",
    "exclude": "Columns that are not to be variables.",
    "scale": "How to scale each variable first. By default, not at all.",
    "components": "Use the scores of the first principal components in place of the variables: a "
    "number such as 3, a share of the variance such as 0.85, or kaiser. Without another scaling, "
    "they are those of the correlation matrix.",
    "variable_weights": "A weight per variable, in order or by name, which multiplies its term in "
    "the distance. A weight of 0 leaves the variable out.",
    "freq": "How many times each row counts: a column's name, or whole numbers. Rows with 0 are "
    "left out.",
    "missing": "With missing values: stop with an error, drop those rows, measure each pair on "
    "the values that both have, or fill in 0, the variable's mean or its median.",
    "na": "Values that mean missing, such as -999; or none, if every number is a measurement.",
    "seed": "Fixes the random choices, so that a run repeats exactly.",
    "threads": "How many threads to use. By default, one per core. It never changes the result.",
    "progress": "Whether long work shows its progress on stderr. By default, on a terminal.",
}
DESCRIPTIONS = _OF_THE_METRIC | _LAST


def documented[F: Callable[..., object]](function: F) -> F:
    """Spell out a function's `**keywords` in its signature and docstring, and refuse any others."""
    signature = _spelt_out(function)
    known = frozenset(signature.parameters)

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> object:
        for name in keywords:
            if name not in known:
                raise TypeError(
                    f"{function.__qualname__}() got an unexpected keyword argument {name!r}"
                    + (f".{close}" if (close := str(suggestion(name, known))) else "")
                )
        return function(*arguments, **keywords)

    text = inspect.cleandoc(function.__doc__ or "")
    entries = "".join(
        f"\n{name}\n" + textwrap.indent(textwrap.fill(DESCRIPTIONS[name], 88), "    ")
        for name in signature.parameters
        if name in DESCRIPTIONS and f"\n{name}\n" not in text
    )
    checked.__doc__ = text.replace("\n\nReturns\n", f"{entries}\n\nReturns\n")
    checked.__signature__ = signature  # type: ignore[attr-defined]
    return cast(F, checked)


def _spelt_out(function: Callable[..., object]) -> inspect.Signature:
    """The signature, with a parameter for each key of the TypedDict that `**keywords` unpacks."""
    signature = inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)
    *parameters, keywords = signature.parameters.values()
    (declared,), defaults = get_args(keywords.annotation), vars(Shared())
    parameters += [
        inspect.Parameter(name, keywords.KEYWORD_ONLY, default=defaults[name], annotation=kind)
        for name, kind in declared.__annotations__.items()
    ]
    ranks = {name: rank for rank, name in enumerate(_LAST)}
    parameters.sort(key=lambda each: (each.kind, ranks.get(each.name, -1)))
    return signature.replace(parameters=parameters)
