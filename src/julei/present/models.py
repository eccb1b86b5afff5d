"""Saved models: versioned JSON that holds what `predict` needs, and none of the rows."""

import json
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, get_args

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.objects import Objects, for_people, is_unnamed, joined
from julei.data.table import Missing, Variables
from julei.measure import formulas
from julei.measure.metrics import TRAITS, Metric
from julei.measure.scaling import Scale, Scaling
from julei.measure.space import Embedding, Space
from julei.partition.discriminant import Normals
from julei.partition.model import Model
from julei.partition.partition import Partition
from julei.text.errors import InputError, shown
from julei.text.tables import headed_by_user, texts
from julei.text.wording import Phrase

FORMAT, VERSION = "julei-model", 1
_MOST_PRODUCTS = 2_000_000  # Entries of the covariance matrices; beyond that they are left out.

# The file's own names, so that the kernels' codes may change.
_TERMS = {
    "square": formulas.SQUARE, "absolute": formulas.ABSOLUTE, "largest": formulas.LARGEST,
    "relative": formulas.RELATIVE, "mismatch": formulas.MISMATCH, "asymmetric": formulas.ASYMMETRIC,
    "gaussian": formulas.GAUSSIAN, "product": formulas.PRODUCT, "minkowski": formulas.MINKOWSKI,
    "angle": formulas.ANGLE, "shares": formulas.SHARES, "root_shares": formulas.ROOT_SHARES,
}  # fmt: skip


@dataclass(frozen=True, eq=False, repr=False)
class SavedPartition(Partition):
    """A partition read back from a file. It predicts, but has no rows of its own."""

    saved: Model
    saved_sizes: Ints
    saved_loss: float

    @cached_property
    def k(self) -> int:
        return len(self.saved.centers)

    @cached_property
    def sizes(self) -> Ints:
        return self.saved_sizes

    @cached_property
    def model(self) -> Model:
        return self.saved

    @property
    def model_with_normals(self) -> Model:
        return self.saved

    @property
    def loss(self) -> float:
        return self.saved_loss

    @property
    def centers(self) -> Floats:
        return self.saved.centers + self.saved.embedding.offset

    def summary(self) -> list[Phrase]:
        embedding = self.saved.embedding
        names = for_people(embedding.variables.names)
        return [
            Phrase("A saved model, with k = {k:,}: {method}", k=self.k, method=self.method),
            Phrase("Variables ({count:,}): {names}.", count=len(names), names=joined(names, 12)),
            embedding.scaling.note(),
            Phrase("Distance: {metric}.", metric=self.space.metric),
        ]

    def highlights(self) -> dict[str, pd.DataFrame]:
        centers = self.by_cluster(self.centers).set_axis(
            for_people(self.saved.embedding.variables.names), axis=1
        )
        return {
            "clusters": self.by_cluster({"size": self.sizes}),
            "centers": headed_by_user(centers),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return self.highlights()

    def labels_table(self) -> pd.DataFrame:
        raise InputError("A saved model holds no rows. Use its `predict`.")

    @cached_property
    def _squares(self) -> tuple[Floats, float]:
        raise InputError("A saved model holds no rows, and so no sums of squares.")


def write_model(partition: Partition, stream: BinaryIO) -> None:
    model = partition.model
    if model.centers.size * model.centers.shape[1] <= _MOST_PRODUCTS:
        model = partition.model_with_normals
    variables, scaling, metric = (
        model.embedding.variables,
        model.embedding.scaling,
        model.embedding.metric,
    )
    if metric.function:
        raise InputError("A model whose metric is your own function cannot be saved as JSON.")
    term_names = {code: name for name, code in _TERMS.items()}
    document = {
        "format": FORMAT,
        "version": VERSION,
        "method": str(partition.method),
        "columns": None if is_unnamed(variables.names) else _labels(variables.names),
        "categories": {place: _labels(levels) for place, levels in variables.levels.items()},
        "missing": model.embedding.missing,
        "scaling": vars(scaling),
        "metric": {
            "name": metric.name,
            "p": metric.p if metric.name == "minkowski" else None,
            "terms": [term_names[code] for code in metric.terms],
            **{key: getattr(metric, key) for key in ("weights", "stretch", "origin", "ranks")},
        },
        "sizes": partition.sizes,
        "loss": partition.loss,
        "centers": model.centers,
        "normals": model.normals and vars(model.normals),
    }
    text = partial(json.dumps, ensure_ascii=False, allow_nan=False, default=_listed)
    # A line for each entry. `indent` would give each number one, and takes json's slow route.
    entries = ",\n".join(f" {text(key)}: {text(value)}" for key, value in document.items())
    stream.write(f"{{\n{entries}\n}}\n".encode())


def _listed(array: Any) -> Any:
    return np.ma.array(array, mask=np.isnan(array)).tolist()


def _labels(index: pd.Index) -> dict[str, Any]:
    if index.dtype.kind in "mM":
        return {"type": str(index.dtype), "values": [each.isoformat() for each in index]}
    # Any other kind of name is kept as it is written, and matched so.
    pairs = zip(index.tolist(), texts(index), strict=True)
    values = [value if isinstance(value, str | int | float) else text for value, text in pairs]
    return {"type": "plain", "values": values}


def load(path: str | PathLike[str]) -> SavedPartition:
    """Read a model that `save` wrote as `.json`.

    Parameters
    ----------
    path
        The file. Nothing in it is ever run.

    Returns
    -------
    Partition
        With `predict`, `k`, `sizes`, `centers` and `loss`, but no rows.
    """
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged, or is not a saved model: it is not JSON ({error})."
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a model that Julei saved.")
    if document.get("version") != VERSION:
        raise InputError(
            f"{path} has format version {shown(document.get('version'))}, and this Julei reads "
            f"{VERSION}. Upgrade Julei."
        )
    try:
        return _partition(document)
    except KeyError as error:
        raise InputError(
            f"The model in {path} is damaged: {error} is missing or unknown."
        ) from None
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"The model in {path} is damaged: {error}.") from None


def _partition(document: dict[str, Any]) -> SavedPartition:
    k, v = len(document["sizes"]), len(document["metric"]["terms"])
    names = pd.RangeIndex(v) if document["columns"] is None else _index(document["columns"])
    levels = {int(place): _index(labels) for place, labels in document["categories"].items()}
    given, about = document["scaling"], document["metric"]
    scaling = Scaling(
        given["name"], *(_array(given, key, (v,)) for key in ("origin", "divisor", "offset"))
    )
    stretch_shape = (v, *np.shape(about["stretch"])[1:2])
    metric = Metric(
        about["name"],
        _array(about, "weights", (v,)),
        np.array([_TERMS[name] for name in about["terms"]]),
        2.0 if about["p"] is None else float(about["p"]),
        None if about["stretch"] is None else _array(about, "stretch", stretch_shape),
        None if about["origin"] is None else _array(about, "origin", (v,)),
        {
            int(place): _array(about["ranks"], place, (len(ranks) or 1,))
            for place, ranks in (about["ranks"] or {}).items()
        },
    )
    checks = {
        "columns": len(names) == v > 0
        and all(0 <= place < v for place in [*levels, *(metric.ranks or ())]),
        "missing": document["missing"] in get_args(Missing),
        "scaling": scaling.name in (None, *get_args(Scale)) and (scaling.divisor > 0).all(),
        "metric": metric.name in TRAITS
        and metric.name != "function"
        and metric.p >= 1
        and (metric.weights >= 0).all(),
    }
    for key, holds in checks.items():
        if not holds:
            raise ValueError(f"its {key!r} entry is not valid")
    normals = document["normals"]
    if normals is not None:
        normals = Normals(
            _array(normals, "sizes", (k,)),
            _array(normals, "means", (k, v)),
            _array(normals, "products", (k, v, v)),
        )
    embedding = Embedding(Variables(names, levels), scaling, metric, document["missing"])
    model = Model(
        embedding,
        _array(document, "centers", (k, v), gaps=document["missing"] == "pairwise"),
        normals,
    )
    return SavedPartition(
        Space(Objects(pd.RangeIndex(0)), str(metric), 0),
        np.empty(0, np.int64),
        Phrase("{text}", text=document["method"]),
        model,
        _array(document, "sizes", (k,)).astype(np.int64),
        float(document["loss"]),
    )


def _index(labels: dict[str, Any]) -> pd.Index:
    values, kind = labels["values"], labels["type"]
    return pd.Index(values, dtype=None if kind == "plain" else kind)


def _array(holder: dict[str, Any], key: str, shape: tuple[int, ...], gaps: bool = False) -> Floats:
    array = np.array(holder[key], float)
    if (
        array.shape != shape
        or not array.size
        or np.isinf(array).any()
        or (np.isnan(array).any() and not gaps)
    ):
        raise ValueError(f"its {key!r} entry should hold {' × '.join(map(str, shape))} numbers")
    return array
