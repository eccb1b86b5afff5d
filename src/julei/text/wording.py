"""The words that results use for people: sentences, and the headings of tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args
lazy import tomllib

from julei.text.errors import check_choice

Lang = Literal["en", "zh"]

_language: ContextVar[Lang] = ContextVar("language", default="en")
OPTION_NAMES = ("metric", "measure", "method")  # Blanks and columns that hold an option's value


@contextmanager
def language(lang: Lang | None) -> Iterator[None]:
    """Word all that is printed, drawn or saved within in English or Chinese. None changes nothing.

    >>> with language("zh"):
    ...     heading("pseudo_f")
    '伪F'
    """
    if lang is not None:
        check_choice("lang", lang, get_args(Lang))
    token = _language.set(lang or _language.get())
    try:
        yield
    finally:
        _language.reset(token)


def current_language() -> Lang:
    return _language.get()


@cache
def catalogue(lang: Lang) -> dict[str, dict[str, str]]:
    """A language's `phrases` by their templates, `headings` and `titles` by key, and `terms`."""
    sections: dict[str, dict[str, str]] = {"phrases": {}, "headings": {}, "titles": {}, "terms": {}}
    for file in sorted(Path(__file__).with_name(lang).glob("*.toml")):
        for section, entries in tomllib.loads(file.read_text("utf-8")).items():
            sections[section] |= entries
    return sections


def term(value: Any) -> Any:
    """An option's value, such as `ward` or `minkowski (p = 3)`, as the textbooks name it."""
    if not isinstance(value, str):
        return value
    name, bracket, rest = value.partition(" (")
    return catalogue(_language.get())["terms"].get(name, name) + bracket + rest


class Phrase:
    """A sentence with blanks, kept apart from its values until it is shown."""

    def __init__(self, template: str, /, **values: Any) -> None:
        self.template = template
        self.values = values

    def __str__(self) -> str:
        template = catalogue(_language.get())["phrases"].get(self.template) or term(self.template)
        terms = {name: term(self.values[name]) for name in OPTION_NAMES if name in self.values}
        return template.format(**self.values | terms)


_HEADINGS = {
    "between_ss": "Between SS",
    "bic": "BIC",
    "k": "k",
    "loss_ratio": "L(k)/L(k+1)",
    "ccc": "CCC",
    "davies_bouldin": "Davies-Bouldin",
    "icl": "ICL",
    "level": "λ",
    "descriptive_f": "F (descriptive, not a test)",
    "expected_r2": "Expected R²",
    "first": "Joined",
    "least_r2": "Least R²",
    "mean_r2": "Mean r²",
    "next_r2": "R² next closest",
    "own_r2": "R² own",
    "r2_ratio": "1 - R² ratio",
    "r2_with_components": "R² with the components",
    "pseudo_f": "Pseudo F",
    "pseudo_t2": "Pseudo t²",
    "r2": "R²",
    "rmsstd": "RMSSTD",
    "second": "With",
    "semipartial_r2": "Semipartial R²",
    "labels_for_each_k": "Cluster of each for each k",
    "permutation_p": "Permutation p",
    "picks": "Each criterion's pick",
    "traits": "What sets each apart",
    "total_ss": "Total SS",
    "total_std": "Total STD",
    "within_ss": "Within SS",
    "within_std": "Within STD",
}


def heading(key: str) -> str:
    """How one of Julei's own table or column names is shown."""
    stem, _, number = key.rpartition("_")
    if stem and number.isdigit():
        return f"{heading(stem)} {number}"
    english = _HEADINGS.get(key, key.replace("_", " ").capitalize())
    return catalogue(_language.get())["headings"].get(key, english)


def title(key: str) -> str:
    """How the name of a whole table is shown: `clusters` is one word for a table and a count."""
    return catalogue(_language.get())["titles"].get(key) or heading(key)
