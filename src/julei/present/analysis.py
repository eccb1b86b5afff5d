"""A result together with the partition chosen from it: what gets printed, drawn and saved."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from julei.partition.partition import Partition
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Result):
    result: Result
    partition: Partition | None
    rows: pd.DataFrame | None = None  # The input, if it had columns that the analysis never saw

    def summary(self) -> list[Phrase]:
        lines = self.result.summary()
        if self.partition is None or self.partition is self.result:
            return lines
        return [
            *lines,
            Phrase("Clusters in the cut: {k:,}.", k=self.partition.k),
            *self.partition.findings(),
        ]

    def highlights(self) -> dict[str, pd.DataFrame]:
        return {key: table for part in self._parts() for key, table in part.highlights().items()}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {key: table for part in self._parts() for key, table in part.tables().items()}

    def _parts(self) -> list[Result]:
        if self.partition is None or self.partition is self.result:
            return [self.result]
        return [self.result, self.partition]

    def clusters(self, wanted_for: str) -> Partition:
        if self.partition is None:
            advice = " Say how many with `k=`." if hasattr(self.result, "cut") else ""
            raise InputError(f"{wanted_for} needs clusters, and this result has none.{advice}")
        return self.partition


def analysis_of(result: Any, k: int | None = None, **cut: Any) -> Analysis:
    """Cut a result at k, or by whichever other keywords of its `cut` are set."""
    if isinstance(result, Analysis):
        return result
    if not isinstance(result, Result):
        raise InputError(f"Expected one of Julei's results; got a {type(result).__name__}.")
    asked = {name: value for name, value in {"k": k, **cut}.items() if value is not None}
    if isinstance(result, Partition):
        if k not in (None, result.k):
            raise InputError(f"This result has {result.k:,} clusters, and cannot be cut into {k}.")
        return Analysis(result, result)
    if asked and not hasattr(result, "cut"):
        raise InputError(f"A {type(result).__name__} cannot be cut into clusters. Leave `k=` out.")
    return Analysis(result, result.cut(**asked) if asked else None)  # type: ignore[attr-defined]
