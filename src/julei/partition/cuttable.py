"""`Cuttable`: a result that holds a partition for every k, such as a tree."""

from typing import Protocol, runtime_checkable

from julei.compute.threads import Job
from julei.measure.space import Space
from julei.partition.squares import WithSquares

DEFAULT_MAX_K = 10  # A method that solves each k in turn stops here, unless it is given `max_k`.
CUTS_COMPARED = 12  # `choose_k` on a tree, and the report, look at least at k = 1 to this.


@runtime_checkable
class Cuttable(Protocol):
    """All that `choose_k`, the figures and the report need of such a result."""

    @property
    def space(self) -> Space: ...

    @property
    def job(self) -> Job: ...

    @property
    def max_k(self) -> int:
        """The largest k that `cut` takes."""

    @property
    def is_sequence(self) -> bool:
        """Whether every cluster is a run of consecutive rows."""

    @property
    def circular(self) -> bool:
        """Whether the first row of that sequence follows the last."""

    def cut(self, k: int) -> WithSquares: ...
