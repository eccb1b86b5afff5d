"""The options that `kmeans` and `kmeans_path` share, and their checks."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from julei.dynamic.starts.choice import Init, generator
from julei.dynamic.updates.run import Limits
from julei.text.errors import InputError, check_choice, check_count, check_number

Algorithm = Literal["auto", "lloyd", "sequential", "macqueen", "hartigan"]

_RUN_OPTIONS = """
algorithm
    How rows change cluster: all at once (lloyd), or one by one (sequential, macqueen,
    hartigan). By default, a search for the lowest loss, which is exact for one variable.
p
    The loss is the sum of |x - centre|^p. Centres are medians for 1, means for 2, and
    midranges for inf.
n_init
    How many random starts to make. By default from 16 on a small table to 1 on a large job.
max_iter
    The most iterations of a run. After them the rows are assigned to the last centres.
tol
    Stop once no centre moves farther than this share of the smallest distance between the
    first centres. With 0, stop when no row changes cluster.
missing
    With missing values: stop with an error, drop those rows, use the values present, or fill
    in 0, the variable's mean or its median.
"""


def with_run_options[F: Callable[..., object]](function: F) -> F:
    """Describe the options that `kmeans` and `kmeans_path` share, at the end of the Parameters."""
    text = inspect.cleandoc(function.__doc__ or "")
    function.__doc__ = text.replace("\n\nReturns\n", f"{_RUN_OPTIONS}\nReturns\n")
    return function


@dataclass(frozen=True, eq=False)
class Options:
    algorithm: Algorithm
    init: Init
    n_init: int | None
    limits: Limits
    seed: int

    @property
    def searches(self) -> bool:
        """Whether to run the default search, which needs the default `algorithm` and `init`."""
        is_default = isinstance(self.init, str) and self.init == "k-means++"
        return self.algorithm == "auto" and is_default and self.limits.max_iter > 0


def checked_options(
    algorithm: Algorithm,
    init: Init,
    p: float,
    n_init: int | None,
    max_iter: int,
    tol: float,
    seed: int,
) -> Options:
    check_choice("algorithm", algorithm, get_args(Algorithm))
    if check_number("p", p) != 2 and algorithm not in ("auto", "lloyd"):
        raise InputError(
            t"The {algorithm} update works on means, so it needs p = 2. For another p, use "
            t'`algorithm="lloyd"`.'
        )
    if not 0 <= check_number("tol", tol) < math.inf:
        raise InputError(t"tol must be finite and at least 0; got {tol:g}.")
    if isinstance(max_iter, bool) or not isinstance(max_iter, int | np.integer) or max_iter != 0:
        check_count("max_iter", max_iter)  # 0 is allowed too: it only assigns the rows.
    if n_init is not None:
        check_count("n_init", n_init)
    generator(seed)
    return Options(algorithm, init, n_init, Limits(int(max_iter), float(tol)), seed)
