"""The linkages, and the Lance-Williams recurrence that defines them.

When K and L merge into M, the dissimilarity to any other cluster J becomes

    D_MJ = a_K D_KJ + a_L D_LJ + b D_KL + g |D_KJ - D_LJ|
"""

import math
from dataclasses import astuple, dataclass
from typing import Literal, NamedTuple, get_args

from julei.compute.kernel import inner
from julei.text.errors import InputError, check_choice, check_number
from julei.text.wording import Phrase

Method = Literal[
    "ward", "average", "single", "complete", "centroid", "median",
    "mcquitty", "weighted", "flexible", "flexible_average", "density", "twostage", "eml",
]  # fmt: skip

MINIMUM, MAXIMUM, CONSTANT, BY_SIZE, CENTROID, WARD = range(6)


@dataclass(frozen=True)
class LanceWilliams:
    """A linkage of your own: D_MJ = a_k D_KJ + a_l D_LJ + b D_KL + g |D_KJ - D_LJ|.

    Of the two clusters that merge, K is the one that holds the earlier row.
    """

    a_k: float
    a_l: float
    b: float = 0.0
    g: float = 0.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if math.isinf(check_number(name, value)):
                raise InputError(t"{name} must be finite; got {value}.")


class Recurrence(NamedTuple):
    """A linkage as kernels see it: one of the six rules above, and its coefficients."""

    rule: int
    a_k: float = 0.0
    a_l: float = 0.0
    b: float = 0.0
    g: float = 0.0


@dataclass(frozen=True)
class Linkage:
    name: str
    recurrence: Recurrence
    squared: bool  # Runs on squared distances, and reports their roots.

    @property
    def is_geometric(self) -> bool:
        """Defined by centres, which only Euclidean distances have."""
        return self.name in ("ward", "centroid", "median")

    @property
    def merges_in_any_order(self) -> bool:
        """A mutually nearest pair will merge at the same height, whatever merges elsewhere."""
        return self.name in ("single", "complete", "average", "mcquitty", "ward")

    @property
    def is_monotone(self) -> bool:
        return self.merges_in_any_order or self.name in ("flexible", "flexible_average")

    def description(self) -> Phrase:
        name = Phrase(self.name)
        if self.name == "Lance-Williams":
            constants = ", ".join(f"{value:g}" for value in self.recurrence[1:])
            name = Phrase("{name} ({constants})", name=name, constants=constants)
        elif self.name.startswith("flexible") or (
            self.name == "median" and self.recurrence.b != -0.25
        ):
            name = Phrase("{name} (β = {beta:g})", name=name, beta=self.recurrence.b)
        if self.squared:
            return Phrase("{name} linkage on squared distances", name=name)
        return Phrase("{name} linkage on plain distances", name=name)


def linkage_for(method: str | LanceWilliams, beta: float | None, squared: bool | None) -> Linkage:
    """Check the arguments that choose a linkage."""
    if beta is not None and method not in ("flexible", "flexible_average", "median"):
        raise InputError("beta applies only to the methods flexible, flexible_average and median.")
    if isinstance(method, LanceWilliams):
        constants = tuple(map(float, astuple(method)))
        return Linkage("Lance-Williams", Recurrence(CONSTANT, *constants), bool(squared))
    check_choice("method", method, get_args(Method))
    name = "mcquitty" if method == "weighted" else method
    b = -0.25 if beta is None else check_number("beta", beta)
    if name == "median" and not -0.25 <= b <= 0:
        raise InputError(t"beta must be from -0.25 to 0 for the median method; got {b:g}.")
    if not -math.inf < b < 1:
        raise InputError(t"beta must be finite and below 1; got {b:g}.")
    recurrence = {
        "single": Recurrence(MINIMUM),
        "complete": Recurrence(MAXIMUM),
        "average": Recurrence(BY_SIZE),
        "mcquitty": Recurrence(CONSTANT, 0.5, 0.5),
        "flexible": Recurrence(CONSTANT, (1 - b) / 2, (1 - b) / 2, b),
        "flexible_average": Recurrence(BY_SIZE, b=b),
        "median": Recurrence(CONSTANT, 0.5, 0.5, b),
        "centroid": Recurrence(CENTROID),
        "ward": Recurrence(WARD),
    }[name]
    by_default = name in ("ward", "centroid", "median")
    return Linkage(name, recurrence, by_default if squared is None else bool(squared))


@inner
def for_sizes(recurrence: Recurrence, n_k: float, n_l: float) -> Recurrence:
    """The coefficients for one merge."""
    rule, share_k, share_l = recurrence.rule, n_k / (n_k + n_l), n_l / (n_k + n_l)
    if rule == BY_SIZE:
        b = recurrence.b
        return Recurrence(CONSTANT, (1 - b) * share_k, (1 - b) * share_l, b, 0.0)
    if rule == CENTROID:
        return Recurrence(CONSTANT, share_k, share_l, -share_k * share_l, 0.0)
    if rule == WARD:  # Its coefficients depend on J too, so it keeps the sizes themselves.
        return Recurrence(WARD, n_k, n_l, 0.0, 0.0)
    return recurrence


@inner
def updated(merge: Recurrence, d_kj: float, d_lj: float, d_kl: float, n_j: float) -> float:
    """D_MJ, by the coefficients from `for_sizes`."""
    rule, a_k, a_l, b, g = merge
    if rule == MINIMUM:
        return min(d_kj, d_lj)
    if rule == MAXIMUM:
        return max(d_kj, d_lj)
    if rule == WARD:
        return ((n_j + a_k) * d_kj + (n_j + a_l) * d_lj - n_j * d_kl) / (n_j + a_k + a_l)
    return a_k * d_kj + a_l * d_lj + b * d_kl + g * abs(d_kj - d_lj)
