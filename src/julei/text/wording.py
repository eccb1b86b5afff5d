"""The words that results use for people: sentences, and the headings of tables."""

from typing import Any


class Phrase:
    """A sentence with blanks, kept apart from its values until it is shown."""

    def __init__(self, template: str, /, **values: Any) -> None:
        self.template = template
        self.values = values

    def __str__(self) -> str:
        return self.template.format(**self.values)


_HEADINGS = {
    "between_ss": "Between SS",
    "bic": "BIC",
    "k": "k",
    "loss_ratio": "L(k)/L(k+1)",
    "ccc": "CCC",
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
    "total_ss": "Total SS",
    "total_std": "Total STD",
    "within_ss": "Within SS",
    "within_std": "Within STD",
}


def heading(key: str) -> str:
    """How one of Julei's own table or column names is shown."""
    return _HEADINGS.get(key, key.replace("_", " ").capitalize())
