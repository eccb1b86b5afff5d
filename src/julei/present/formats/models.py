"""Saved models: versioned JSON that holds what `predict` needs, and none of the rows."""

import json
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints, frozen
from julei.data.objects import Objects, for_people, is_unnamed, joined
from julei.measure.space import Space
from julei.partition.model import Model
from julei.partition.partition import Partition
from julei.partition.tables import by_cluster, centers_table
from julei.present.formats.atomic import real
from julei.present.formats.model_entries import TERMS, Entries, model_in, version_for
from julei.text.errors import InputError
from julei.text.tables import texts
from julei.text.wording import Phrase

FORMAT, VERSION = "julei-model", 2
_MOST_PRODUCTS = 2_000_000  # Entries of the covariance matrices; beyond that they are left out.


@dataclass(frozen=True, eq=False, repr=False)
class SavedPartition(Partition):
    """A partition read back from a file. It predicts, but has no rows of its own."""

    saved: Model
    saved_sizes: Ints
    saved_loss: float

    why_unlisted = Phrase("A saved model holds no rows. Use its `predict`.")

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
    def loss(self) -> float:
        return self.saved_loss

    @property
    def centers(self) -> Floats:
        return frozen(self.saved.centers + self.saved.embedding.offset)

    def _fields_in_order(self, order: Ints) -> dict[str, Any]:
        return {"saved": self.saved.reordered(order), "saved_sizes": self.saved_sizes[order]}

    def summary(self) -> list[Phrase]:
        embedding = self.saved.embedding
        names = for_people(embedding.variables.names)
        return [
            Phrase("A saved model, with k = {k:,}: {method}", k=self.k, method=self.method),
            Phrase("Variables ({count:,}): {names}.", count=len(names), names=joined(names, 12)),
            embedding.scaling.note(),
            *embedding.components_notes(),
            *_filling_notes(embedding.missing),
            Phrase("Distance: {metric}.", metric=self.space.metric),
        ]

    def highlights(self) -> dict[str, pd.DataFrame]:
        centers = centers_table(self.centers, self.saved.embedding.variables)
        sizes = by_cluster({"size": self.sizes})
        return {"clusters": self.named(sizes), "centers": self.named(centers)}


def _filling_notes(missing: str) -> list[Phrase]:
    if missing == "mean":
        return [Phrase("A missing value is replaced by its variable's mean in the clustered rows.")]
    if missing == "median":
        return [
            Phrase("A missing value is replaced by its variable's median in the clustered rows.")
        ]
    return []


def write_model(partition: Partition, stream: BinaryIO) -> None:
    model = partition.model
    if model.centers.size * model.centers.shape[1] <= _MOST_PRODUCTS:
        model = partition.model_with_normals
    variables, metric = model.embedding.variables, model.embedding.metric
    if metric.function:
        raise InputError("A model whose metric is your own function cannot be saved as JSON.")
    term_names = {code: name for name, code in TERMS.items()}
    document = {
        "format": FORMAT,
        "version": version_for(model.embedding),
        "method": str(partition.method),
        "columns": None if is_unnamed(variables.names) else _labels(variables.names),
        "categories": {place: _labels(levels) for place, levels in variables.levels.items()},
        "missing": model.embedding.missing,
        "scaling": vars(model.embedding.scaling),
        "metric": {
            "name": metric.name,
            "p": metric.p if metric.name == "minkowski" else None,
            "terms": [term_names[code] for code in metric.terms],
            "weights": metric.weights,
            "stretch": metric.stretch,
            "origin": metric.origin,
            "ranks": metric.ranks,
        },
        "sizes": partition.sizes,
        "names": partition.names,
        "loss": partition.loss,
        "centers": model.centers,
        "normals": model.normals and vars(model.normals),
    }
    if variables.fills is not None:
        document["fills"] = variables.fills
    if axes := model.embedding.axes:
        document["components"] = {
            "wanted": axes.wanted if isinstance(axes.wanted, str) else np.array(axes.wanted),
            "eigenvalues": axes.eigenvalues,
            "mean_eigenvalue": axes.mean_eigenvalue,
            "vectors": axes.vectors,
        }
    text = partial(json.dumps, ensure_ascii=False, allow_nan=False, default=_listed)
    # One line per entry. `indent` would put each number on its own line, and is slow.
    entries = ",\n".join(f" {text(key)}: {text(value)}" for key, value in document.items())
    stream.write(f"{{\n{entries}\n}}\n".encode())


def _listed(array: Floats) -> object:
    return np.ma.array(array, mask=np.isnan(array)).tolist()


def _labels(index: pd.Index) -> dict[str, Any]:
    if index.dtype.kind in "mM":
        return {"type": str(index.dtype), "values": [each.isoformat() for each in index]}
    # Any other kind of name is stored as text, and new data are matched by that text.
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
        document = json.loads(real(path).read_bytes())
    except FileNotFoundError:
        raise InputError(t"Cannot read the model {path}: there is no such file.") from None
    except OSError as error:
        raise InputError(t"Cannot read the model {path}: {Phrase(str(error.strerror))}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            t"{path} is damaged, or is not a saved model: it is not JSON ({error})."
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(t"{path} is not a model that Julei saved.")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            t"{path} has format version {version}, and this Julei reads {VERSION}. Upgrade Julei."
        )
    try:
        return _partition(Entries(document), str(real(path)))
    except (ValueError, TypeError, OverflowError) as error:  # The last two come from pandas.
        raise InputError(
            t"The model in {path} is damaged: {str(error).rstrip('.。')}. "
            t"Use another copy, or cluster the data and save the model again."
        ) from None


def _partition(document: Entries, file: str) -> SavedPartition:
    model, sizes = model_in(document)
    version = version_for(model.embedding)
    document.require(document.numbers("version") == version, "version", t"be {version}")
    return SavedPartition(
        Space(Objects(pd.RangeIndex(0)), str(model.embedding.metric), 0, matrix_file=file),
        np.empty(0, np.int64),
        Phrase("{text}", text=document.text("method")),
        model,
        sizes,
        float(document.numbers("loss")),
        names=document.cluster_names(len(sizes)),
    )
