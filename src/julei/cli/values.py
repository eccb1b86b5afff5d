"""Turning flags that were typed as text into the lists and mappings that functions take."""

import re
from typing import Any

import pandas as pd

from julei.data.columns.names import with_ranges
from julei.text.errors import InputError
lazy from julei.dynamic.starts.density import DensitySeeds


def items(given: list[str] | None, columns: Any = ()) -> list[str]:
    """The items of a flag that may repeat and may hold commas. A column's name is never split."""
    parts = (
        part.strip()
        for text in given or ()
        for part in ([text] if text in columns else re.split("[,，]", text))
    )
    return with_ranges([part for part in parts if part], pd.Index(columns))


def for_python(keywords: dict[str, Any], columns: Any) -> dict[str, Any]:
    """Turn the flags that were spelt as text into what the function takes."""
    keywords = dict(keywords)
    for name in ("columns", "exclude"):
        if keywords.get(name) is not None:
            keywords[name] = items(keywords[name], columns)
    if re.search("[,，=]", keywords.get("init", "")):
        keywords["init"] = _start(items([keywords["init"]]))
    for name in ("components", "n"):
        if isinstance(keywords.get(name), str):
            keywords[name] = _count_or_share(keywords[name])
    if keywords.get("methods") is not None:
        keywords["methods"] = items(keywords["methods"])
    if keywords.get("types") is not None:
        keywords["types"] = _assignments("--types", items(keywords["types"]), columns)
    if keywords.get("variable_weights") is not None:
        weights = items(keywords["variable_weights"])
        if any("=" in weight for weight in weights):
            named = _assignments("--variable-weights", weights, columns)
            keywords["variable_weights"] = {name: _number(weight) for name, weight in named.items()}
        else:
            numbers = list(map(_number, weights))
            keywords["variable_weights"] = (
                weights[0] if weights and numbers == weights[:1] else numbers
            )
    return keywords


def _count_or_share(text: str) -> float | str:
    if text.isdecimal():
        return int(text)
    number = _number(text.rstrip("%％"))
    return number / 100 if isinstance(number, float) and text.endswith(("%", "％")) else number


def _start(parts: list[str]) -> list[str] | DensitySeeds:
    if not any("=" in part for part in parts):
        return parts
    settings: Any = {name: _number(text) for name, text in _assignments("--init", parts).items()}
    if not {"radius"} <= settings.keys() <= {"radius", "separation", "min_density"}:
        raise InputError("Density seeds need radius=, and may have separation= and min_density=.")
    return DensitySeeds(**settings)


def _assignments(flag: str, parts: list[str], columns: Any = ()) -> dict[str, str]:
    """NAME=VALUE pairs. A name such as q1-q9 gives the value to each column in that range."""
    for part in parts:
        if "=" not in part:
            raise InputError(t"{flag} takes NAME=VALUE; got {part!r}.")
    pairs = (part.rsplit("=", 1) for part in parts)
    return {name: value for run, value in pairs for name in with_ranges(run, pd.Index(columns))}


def _number(text: str) -> float | str:
    """Text that is no number is left for the function to accept or refuse."""
    try:
        return float(text)
    except ValueError:
        return text
