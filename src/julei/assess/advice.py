"""`Advice`: what each criterion picks for k, and one recommendation."""

from dataclasses import dataclass

import pandas as pd

from julei.text.result import Result
from julei.text.wording import Phrase, heading


@dataclass(frozen=True, eq=False, repr=False)
class Advice(Result):
    k: int
    reason: Phrase
    picks: dict[str, int]  # By criterion
    values: pd.DataFrame  # A row per k, and a column per criterion
    notes: tuple[Phrase, ...]
    k_if_divided: int  # The best k of 2 or more. It differs from `k` only where that is 1.
    file: str | None = None  # The input file, which `save` must not overwrite
    total_ss: float = float("nan")  # The total sum of squares. A sequence has its losses instead.

    @property
    def is_weak(self) -> bool:
        """Whether the criteria find no groups, although the objects could be divided."""
        return self.k < self.k_if_divided

    def summary(self) -> list[Phrase]:
        return [Phrase(t"Recommended number of clusters: {self.k:,}"), self.reason, *self.notes]

    def tables(self) -> dict[str, pd.DataFrame]:
        names = pd.Index([heading(key) for key in self.picks], name="criterion")
        return {
            "picks": pd.DataFrame({"k": list(self.picks.values())}, names),
            "criteria": self.values.copy(),
        }
