"""The entries of a saved model, each checked as it is read. The kernels check nothing.

A wrong entry raises InputError with a clause, which `load` puts in a sentence that names the file.
"""

from collections.abc import Collection
from dataclasses import replace
from string.templatelib import Template
from typing import Any, get_args

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.checks.filling import FROM_THE_DATA
from julei.data.columns.encoding import Variables, is_time_axis
from julei.data.selection import Missing
from julei.measure.metrics import FOR_CATEGORIES, FOR_COMPONENTS, TRAITS, Metric
from julei.measure.pairs import formulas
from julei.measure.principal.axes import Axes
from julei.measure.scaling import Scale, Scaling
from julei.measure.space import LIMIT, Embedding
from julei.partition.discriminant import Normals
from julei.partition.model import Model
from julei.text.errors import InputError

# The file stores names for the terms of a metric, so that the kernels' codes may change.
TERMS = {
    "square": formulas.SQUARE, "absolute": formulas.ABSOLUTE, "largest": formulas.LARGEST,
    "relative": formulas.RELATIVE, "mismatch": formulas.MISMATCH, "asymmetric": formulas.ASYMMETRIC,
    "gaussian": formulas.GAUSSIAN, "product": formulas.PRODUCT, "minkowski": formulas.MINKOWSKI,
    "angle": formulas.ANGLE, "shares": formulas.SHARES, "root_shares": formulas.ROOT_SHARES,
}  # fmt: skip
_GOWER_TERMS = (formulas.ABSOLUTE, formulas.MISMATCH, formulas.ASYMMETRIC)
_MIXING = ("mahalanobis", "oblique")  # Their stretch is a matrix.
_ROUNDING = 1e-6
_NEW_IN_VERSION_2 = {"log1p", "row_zscore", "presence", "braycurtis", "spearman", "mean", "median"}


def version_for(embedding: Embedding) -> int:
    """The oldest format that can hold a model, so that as many releases as possible can read it."""
    options = {embedding.scaling.name, embedding.metric.name, embedding.missing}
    return 2 if embedding.axes or options & _NEW_IN_VERSION_2 else 1


class Entries:
    """A JSON object, and the name by which messages point to it."""

    def __init__(self, content: dict[str, Any], prefix: str = "") -> None:
        self.content, self._prefix = content, prefix

    def require(self, holds: object, key: str, what: Template) -> None:
        if not holds:
            raise InputError(t"its {self._prefix + key!r} entry should {what}")

    def get(self, key: str) -> Any:
        self.require(key in self.content, key, t"be present")
        return self.content[key]

    def part(self, key: str) -> Entries:
        self.require(isinstance(self.get(key), dict), key, t"hold named entries")
        return Entries(self.get(key), f"{self._prefix}{key}.")

    def items(self, key: str) -> list[Any]:
        self.require(isinstance(self.get(key), list) and self.get(key), key, t"hold a list")
        return self.get(key)

    def text(self, key: str) -> str:
        self.require(_is_text(self.get(key)), key, t"hold text")
        return self.get(key)

    def choice(self, key: str, choices: Collection[str | None]) -> Any:
        names = ", ".join(name or "null" for name in choices)
        self.require(self.get(key) in tuple(choices), key, t"be one of {names}")
        return self.get(key)

    def numbers(self, key: str, *shape: int, gaps: bool = False) -> Floats:
        cells = np.array(self.get(key), object)
        what = t"hold {' × '.join(map(str, shape))} numbers" if shape else t"be a number"
        kinds = {int, float, type(None)}
        self.require(cells.shape == shape and set(map(type, cells.flat)) <= kinds, key, what)
        array = cells.astype(float)
        self.require(not np.isinf(array).any() and (gaps or not np.isnan(array).any()), key, what)
        return array

    def counts(self, key: str, k: int) -> Floats:
        counts = self.numbers(key, k)
        are_counts = (counts >= 0) & (counts < 2.0**63) & (counts == np.floor(counts))
        self.require(are_counts.all() and counts.any(), key, t"hold counts of rows")
        return counts

    def cluster_names(self, k: int) -> tuple[str, ...] | None:
        """None if the entry is null or absent."""
        if self.content.get("names") is None:
            return None
        names = self.items("names")
        are_names = all(map(_is_text, names)) and len(names) == len(set(names)) == k
        self.require(are_names, "names", t"hold a different name for each cluster")
        return tuple(names)

    def places(self, v: int) -> dict[int, str]:
        """The keys, which are positions among the v variables."""
        allowed = set(map(str, range(v)))
        for key in self.content:
            self.require(key in allowed, key, t"be named by a number from 0 to {v - 1}")
        return {int(key): key for key in self.content}

    def labels(self, key: str) -> pd.Index:
        part = self.part(key)
        values, kind = part.items("values"), part.text("type")
        are_plain = all(_is_text(each) or isinstance(each, int | float) for each in values)
        part.require(are_plain, "values", t"hold text or numbers")
        is_time = kind.startswith(("datetime64[", "timedelta64["))
        part.require(is_time or kind == "plain", "type", t"be plain, or a type of date")
        index = pd.Index(values, dtype=kind if is_time else None)
        part.require(is_time or not index.hasnans, "values", t"have no gaps")
        return index


def _is_text(value: object) -> bool:
    """JSON can hold an unpaired surrogate, which cannot be printed."""
    return isinstance(value, str) and value.encode(errors="replace").decode() == value


@np.errstate(all="ignore")  # A value that overflows is refused below.
def model_in(document: Entries) -> tuple[Model, Ints]:
    """The model, and the sizes of its clusters."""
    k, v = len(document.items("sizes")), len(document.part("metric").items("terms"))
    missing = document.choice("missing", get_args(Missing))
    has_components = "components" in document.content
    metric = _metric(document.part("metric"), v, has_components)
    axes = _axes(document.part("components"), metric) if has_components else None
    variables = _variables(document, v)
    if missing in FROM_THE_DATA:
        fills = document.numbers("fills", v, gaps=metric.name == "gower")
        is_apt = np.isnan(fills[list(variables.levels)]).all()
        document.require(is_apt, "fills", t"be null for categories")
        variables = replace(variables, fills=fills)
    document.require(
        metric.name in FOR_CATEGORIES or not variables.levels,
        "categories", t"be empty under the {metric.name} metric",
    )  # fmt: skip
    embedding = Embedding(variables, _scaling(document.part("scaling"), v), metric, missing, axes)
    centers = document.numbers("centers", k, v, gaps=missing == "pairwise")
    document.require(_is_in_reach(centers, metric), "centers", t"be in the range of the metric")
    for place, levels in variables.levels.items():
        codes = centers[:, place]
        most = _most_seconds(levels) if is_time_axis(levels) else len(levels) - 1
        is_outside = (codes < -_ROUNDING) | (codes > most + _ROUNDING)
        document.require(not is_outside.any(), "centers", t"be among the categories")
    normals = None
    if document.get("normals") is not None:
        normals = _normals(document.part("normals"), k, v, metric)
    return Model(embedding, centers, normals), document.counts("sizes", k).astype(np.int64)


def _most_seconds(levels: pd.Index) -> float:
    """A date is held as the seconds since the first one. Its type limits how many there can be."""
    per_second = np.timedelta64(1, "s") / np.timedelta64(1, levels.unit)
    return (2**63 - 1 - max(0, int(levels.asi8[0]))) / per_second


def _variables(document: Entries, v: int) -> Variables:
    names = pd.RangeIndex(v) if document.get("columns") is None else document.labels("columns")
    document.require(len(names) == v, "columns", t"name {v} columns")
    categories, levels = document.part("categories"), {}
    for place, key in categories.places(v).items():
        labels = levels[place] = categories.labels(key)
        categories.require(labels.is_unique and not labels.hasnans, key, t"name each category once")
    return Variables(names, levels)


def _scaling(entries: Entries, v: int) -> Scaling:
    origin, divisor, offset = (entries.numbers(key, v) for key in ("origin", "divisor", "offset"))
    entries.require((divisor > 0).all(), "divisor", t"hold numbers above 0")
    return Scaling(entries.choice("name", (None, *get_args(Scale))), origin, divisor, offset)


def _axes(entries: Entries, metric: Metric) -> Axes:
    assert metric.stretch is not None
    assert metric.origin is not None
    v, count = metric.stretch.shape
    eigenvalues = entries.numbers("eigenvalues", v)
    are_variances = eigenvalues[-1] >= 0 and eigenvalues[count - 1] > 0
    is_falling = (np.diff(eigenvalues) <= 0).all()
    entries.require(are_variances and is_falling, "eigenvalues", t"hold falling numbers from 0 up")
    wanted = entries.get("wanted")
    if wanted != "kaiser":
        entries.numbers("wanted")
    vectors, mean = entries.numbers("vectors", v, count), entries.numbers("mean_eigenvalue")
    return Axes(wanted, metric.origin, eigenvalues, vectors, float(mean))


def _metric(entries: Entries, v: int, has_components: bool) -> Metric:
    names = FOR_COMPONENTS if has_components else [name for name in TRAITS if name != "function"]
    name = entries.choice("name", names)
    codes = _GOWER_TERMS if name == "gower" else (TRAITS[name].kind,)
    allowed = [term for term, code in TERMS.items() if code in codes]
    terms = entries.items("terms")
    entries.require(all(x in allowed for x in terms), "terms", t"hold only {', '.join(allowed)}")
    weights = entries.numbers("weights", v)
    are_weights = ((weights >= 0) & (weights <= LIMIT)).all() and weights.any()
    entries.require(are_weights, "weights", t"hold numbers from 0 to {LIMIT:g}, not all 0")
    p = 2.0
    if name == "minkowski":
        p = float(entries.numbers("p"))
        entries.require(p >= 1, "p", t"be at least 1")
    else:
        entries.choice("p", [None])
    has_origin = has_components or entries.get("origin") is not None
    origin = entries.numbers("origin", v) if has_origin else None
    stretch, ranks = _stretch(entries, name, v, has_components), _ranks(entries, v)
    return Metric(name, weights, np.array([TERMS[x] for x in terms]), p, stretch, origin, ranks)


def _stretch(entries: Entries, name: str, v: int, has_components: bool) -> Floats | None:
    if has_components or name in _MIXING:
        first = entries.items("stretch")[0]
        width = len(first) if isinstance(first, list) and 0 < len(first) <= v else v
        return entries.numbers("stretch", v, width)
    if entries.get("stretch") is None and name not in ("seuclidean", "gaussian", "gower"):
        return None
    stretch = entries.numbers("stretch", v)
    entries.require((stretch >= 0).all(), "stretch", t"hold numbers from 0 up")
    return stretch


def _ranks(entries: Entries, v: int) -> dict[int, Floats]:
    if entries.get("ranks") is None:
        return {}
    part, ranks = entries.part("ranks"), {}
    for place, key in part.places(v).items():
        ranks[place] = part.numbers(key, len(part.items(key)))
        part.require((np.diff(ranks[place]) > 0).all(), key, t"hold rising numbers")
    return ranks


def _is_in_reach(centers: Floats, metric: Metric) -> bool:
    """Whether distances to these centres can be computed without overflow."""
    points = metric.embed(np.nan_to_num(centers), has_gaps=False)
    return bool((np.abs(points) <= 2 * LIMIT).all())


def _normals(entries: Entries, k: int, v: int, metric: Metric) -> Normals:
    means, products = entries.numbers("means", k, v), entries.numbers("products", k, v, v)
    entries.require(_is_in_reach(means, metric), "means", t"be in the range of the metric")
    # Each matrix must be symmetric, and must satisfy the Cauchy-Schwarz inequality.
    roots = np.sqrt(products.diagonal(axis1=1, axis2=2))
    bounds = roots[:, :, None] * roots[:, None, :] + np.finfo(float).tiny
    is_bounded = np.abs(products) <= bounds * (1 + _ROUNDING)
    is_symmetric = np.abs(products - products.mT) <= bounds * _ROUNDING
    are_sums = (is_bounded & is_symmetric).all() and np.isfinite(products.sum(axis=0)).all()
    entries.require(are_sums, "products", t"hold sums of squares and products")
    return Normals(entries.counts("sizes", k), means, products)
