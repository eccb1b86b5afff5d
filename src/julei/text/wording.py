"""The words that results use for people: sentences, and the headings of tables."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from string.templatelib import Interpolation, Template, convert
from typing import Any, Literal, get_args
lazy import tomllib

lazy from julei.text.errors import check_choice

Lang = Literal["en", "zh"]

OPTION_NAMES = ("metric", "measure", "method")  # Blanks and columns that hold an option's value

_language: ContextVar[Lang | None] = ContextVar("language", default=None)
_usual_language: Lang | None = None


def set_language(lang: Lang | None) -> None:
    """Word all summaries, tables, figures and errors in English or Chinese from now on.

    With None, the environment variable JULEI_LANG decides, as it does at the start.
    """
    global _usual_language
    _usual_language = _checked(lang)


@contextmanager
def language(lang: Lang | None) -> Iterator[None]:
    """As `set_language`, but only within a `with` block. None changes nothing.

    >>> with language("zh"):
    ...     heading("pseudo_f")
    '伪F'
    """
    token = _language.set(_checked(lang) or _language.get())
    try:
        yield
    finally:
        _language.reset(token)


def _checked(lang: Lang | None) -> Lang | None:
    if lang is not None:
        check_choice("lang", lang, get_args(Lang))
    return lang


def current_language() -> Lang:
    if chosen := _language.get() or _usual_language:
        return chosen
    return "zh" if os.environ.get("JULEI_LANG", "").lower().startswith("zh") else "en"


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
    return catalogue(current_language())["terms"].get(name, name) + bracket + rest


class Phrase:
    """A sentence with blanks, kept apart from its values until it is shown.

    The blanks have names, or else the sentence is a t-string. The Chinese for a t-string is
    found under its text with `{}` for each blank, and may reorder them as `{1}` and `{0}`.

    >>> count = 1200
    >>> str(Phrase(t"{count:,} rows")), str(Phrase("{count:,} rows", count=count))
    ('1,200 rows', '1,200 rows')
    """

    def __init__(self, template: str | Template, /, **values: Any) -> None:
        self.values = values
        self.blanks: tuple[Phrase | str, ...] = ()
        if isinstance(template, str):
            self.template = template
        else:
            self.template = "{}".join(map(_escaped, template.strings))
            self.blanks = tuple(map(_filled, template.interpolations))

    def __repr__(self) -> str:
        return repr(str(self))

    def __str__(self) -> str:
        phrases = catalogue(current_language())["phrases"]
        template = phrases.get(self.template) or term(self.template)
        if not (self.blanks or self.values or self.template in phrases):
            return template  # It may be anyone's text, with braces in it.
        terms = {name: term(self.values[name]) for name in OPTION_NAMES if name in self.values}
        return template.format(*self.blanks, **self.values | terms)


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _filled(blank: Interpolation[Any]) -> Phrase | str:
    """Only a phrase within a phrase waits for the language. All else becomes text at once."""
    if isinstance(blank.value, Phrase | Template):
        return as_phrase(blank.value)
    return format(convert(blank.value, blank.conversion), blank.format_spec)


def as_phrase(words: Phrase | Template | str) -> Phrase:
    return words if isinstance(words, Phrase) else Phrase(words)


_HEADINGS = {
    # Titles of tables. They name the workbook's sheets too, so keep them within 26 characters.
    "assignment": "Assignment in iteration",
    "new_centers": "Centers after iteration",
    "least_losses": "Minimum loss L[P(n,k)]",
    "leader_distances": "Distances to the leaders",
    "trace_back": "Trace back for k =",
    "anova": "Analysis of variance",
    "center_distances": "Distances between centers",
    "closure": "Transitive closure",
    "crosstabs": "Categories by cluster",
    "diameters": "Diameters D(i, j)",
    "first_distances": "Distances (top left)",
    "indices": "Validity indices",
    "labels_for_each_k": "Cluster membership by k",
    "kmo_and_bartlett": "KMO and Bartlett's test",
    "last_cuts": "Start of the last run",
    "levels": "Clusters at each level λ",
    "loss_table": "Minimum loss L(t, k)",
    "losses": "Minimum loss by k",
    "mean_sd": "Mean ± SD by cluster",
    "move_shares": "Transition probabilities",
    "moves": "Transition matrix",
    "picks": "Best k by criterion",
    "relation": "Fuzzy similarity matrix",
    "structure": "Cluster structure",
    "traits": "Cluster characteristics",
    # Headings of columns
    "broken_stick_last_success": "Broken stick (last success)",
    "explained": "Variance explained",
    "gain": "Drop in loss",
    "gap": "Gap statistic",
    "greater_peak": "Higher peak density",
    "height_gap": "Rise in height",
    "high_in": "Unusually high",
    "largest_ratio": "Maximum 1 - R² ratio",
    "least_proportion": "Minimum proportion",
    "lesser_peak": "Lower peak density",
    "low_in": "Unusually low",
    "most_central": "Most central member",
    "starts": "Runs start at",
    "typically": "Typical categories",
    "variation": "Total variance",
    "between_ss": "Between SS",
    "bartlett_chi2": "Bartlett's χ²",
    "bartlett_df": "df",
    "bartlett_p": "p",
    "composite_rank": "Rank",
    "cumulative_percent_of_variance": "Cumulative %",
    "kmo": "KMO",
    "percent_of_variance": "% of variance",
    "squared_loadings": "Sum of squared loadings",
    "bic": "BIC",
    "chi2": "χ²",
    "df": "df",
    "df_between": "df between",
    "df_within": "df within",
    "eta2": "η²",
    "from_cluster": "From \\ to",
    "ms_between": "MS between",
    "ms_within": "MS within",
    "p": "p",
    "sd": "SD",
    "j": "j",
    "k": "k",
    "n": "n",
    "loss_ratio": "L(k)/L(k+1)",
    "ccc": "CCC",
    "davies_bouldin": "Davies-Bouldin",
    "icl": "ICL",
    "level": "λ",
    "descriptive_f": "F (descriptive, not a test)",
    "expected_r2": "Expected R²",
    "first": "Joined",
    "least_r2": "Minimum R²",
    "mean_r2": "Mean r²",
    "next_r2": "R² with next closest",
    "own_r2": "R² with own cluster",
    "r2_ratio": "1 - R² ratio",
    "r2_with_components": "R² with the components",
    "pseudo_f": "Pseudo F",
    "pseudo_t2": "Pseudo t²",
    "r2": "R²",
    "rmsstd": "RMSSTD",
    "second": "With",
    "semipartial_r2": "Semipartial R²",
    "permutation_p": "Permutation p",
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
    return catalogue(current_language())["headings"].get(key, english)


def title(key: str) -> str:
    """How the name of a whole table is shown: `clusters` is one word for a table and a count."""
    return catalogue(current_language())["titles"].get(key) or heading(key)
