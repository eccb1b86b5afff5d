"""A partition of a Dask table: its statistics are of all rows, and its labels are lazy.

A block, in this file, is one Dask block of rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from julei.compute.arrays import Bools, Floats, Ints, frozen, scattered
from julei.compute.on_dask import Blocks
from julei.data.on_dask import BlockTable, Excerpt, Reading, lazily
from julei.data.table import Table
from julei.measure.space import Coordinates, Embedding, Space
from julei.partition.discriminant import Normals
from julei.partition.numbering import renumbered
from julei.partition.plain import PlainPartition
from julei.partition.sums import Moments, moments, of_all_blocks, pooled
from julei.partition.tables import by_cluster
from julei.partition.units import Units, coordinates_of
from julei.text.wording import Phrase

SAMPLED = 5000  # The rows that are brought back, for figures


@dataclass(frozen=True, eq=False)
class Classifier:
    """Labels the rows of a block on request, so that no labels need be stored."""

    reading: Reading
    classify: Callable[[Table], tuple[Ints, Floats]]  # Each row's label, and its details
    details: list[str]  # The names of the details: its distance, or its memberships

    def __call__(self, block: Any) -> tuple[Ints, Floats]:
        table = self.reading.table(block)
        if table is None:
            return np.full(len(block), -1), np.full((len(block), len(self.details)), np.nan)
        labels, details = self.classify(table)
        return table.rows.spread(labels), table.rows.spread_values(details)

    def labels_of(self, block: Any) -> Ints:
        return self(block)[0]

    def details_of(self, block: Any) -> Floats:
        return self(block)[1]

    def reordered(self, order: Ints) -> Classifier:
        """As `Partition.reordered`. Memberships move with their clusters."""
        columns = order if len(self.details) == len(order) else slice(None)
        return replace(self, classify=partial(_in_order, self.classify, order, columns))


class Tally(NamedTuple):
    """The clusters' sums, over one block or over all."""

    counts: Ints  # Of rows
    sizes: Floats  # Counting frequencies
    moments: list[Moments]  # In metric units; for a nonlinear scaling, also scaled and original

    @classmethod
    def of(cls, coordinates: Coordinates, labels: Ints, k: int) -> Tally:
        table, arrays = coordinates.table, [coordinates.points]
        if not coordinates.embedding.scaling.is_linear:
            arrays += [coordinates.located, table.values]
        counts, weights = np.bincount(labels, minlength=k), table.rows.weights
        sizes = counts if table.rows.freq is None else np.bincount(labels, weights, k)
        return cls(
            counts, sizes.astype(float), [moments(each, labels, weights, k) for each in arrays]
        )

    @classmethod
    def of_all(cls, blocks: Sequence[Tally]) -> Tally:
        counts, sizes, sums = zip(*blocks, strict=True)
        each = [of_all_blocks(of_blocks) for of_blocks in zip(*sums, strict=True)]
        return cls(np.sum(counts, axis=0), np.sum(sizes, axis=0), each)

    def merged(self, groups: Ints) -> Tally:
        k = int(groups.max()) + 1
        counts, sizes = (np.bincount(groups + 1, each, k + 1)[1:] for each in self[:2])
        sums = [pooled(each, groups, k) for each in self.moments]
        return Tally(counts.astype(np.int64), sizes.astype(float), sums)

    def in_units(self, units: Units, embedding: Embedding) -> Moments:
        if units is Units.METRIC:
            return self.moments[0]
        if not embedding.scaling.is_linear:
            return self.moments[1 if units is Units.SCALED else 2]
        (counts, means, squares), scaling = self.moments[0], embedding.scaling
        if (stretch := embedding.metric.stretch) is not None:
            means, squares = means / stretch, squares / stretch**2
        if units is Units.SCALED:
            return Moments(counts, means, squares)
        with np.errstate(over="ignore"):  # Only the means need be within floating point.
            return Moments(counts, scaling.restored(means), squares * scaling.divisor**2)


class Census(NamedTuple):
    """What a block sends back once its rows are labelled: its sums, and a few of its rows."""

    tally: Tally
    constants: list[int]  # The variables that are constant within it
    excerpt: Excerpt  # Its share of the sample, and its first row in each cluster
    is_drawn: Bools  # Which rows of the excerpt belong to the sample
    labels: Ints
    details: Floats

    @classmethod
    def of(cls, space: Space, labels: Ints, details: Floats, k: int, share: int) -> Census:
        assert space.coordinates is not None
        tally, drawn = Tally.of(space.coordinates, labels, k), scattered(len(labels), share)
        clusters, firsts = np.unique(labels[: 100 * k], return_index=True)
        if len(clusters) < np.count_nonzero(tally.counts):
            firsts = np.flatnonzero(~pd.Index(labels).duplicated())
        rows = np.union1d(drawn, firsts)
        excerpt, is_drawn = Excerpt.of(space.coordinates.table, rows), np.isin(rows, drawn)
        return cls(tally, space.constant_variables, excerpt, is_drawn, labels[rows], details[rows])


@dataclass(frozen=True, eq=False, kw_only=True)
class SampledSpace(Space):
    """The space of a sample, which knows the constant variables and moments of all rows."""

    constants: tuple[int, ...]
    overall: Moments  # (1, v), in the table's own units

    @cached_property
    def constant_variables(self) -> list[int]:
        return list(self.constants)


def gathered(
    table: BlockTable, blocks: Sequence[Census], place: Callable[[Table], Space]
) -> tuple[Space, Ints, Floats, Tally]:
    """The sample's space, labels and details, and the tally of all rows.

    The sample holds the very first row of each cluster, so clusters appear in it in their order.
    """
    labels = np.concatenate([block.labels for block in blocks])
    kept = np.concatenate([block.is_drawn for block in blocks]) | ~pd.Index(labels).duplicated()
    masks = np.split(kept, np.cumsum([len(block.labels) for block in blocks[:-1]], dtype=int))
    excerpts = [block.excerpt.only(mask) for block, mask in zip(blocks, masks, strict=True)]
    space = place(table.joined(excerpts))
    constants = set(space.constant_variables).intersection(*(each.constants for each in blocks))
    tally = Tally.of_all([block.tally for block in blocks])
    assert space.coordinates is not None
    as_one = tally.merged(np.zeros(len(tally.sizes), np.int64))
    overall = as_one.in_units(Units.ORIGINAL, space.coordinates.embedding)
    space = SampledSpace(
        space.objects, space.metric, space.euclidean, space.coordinates,
        constants=tuple(sorted(constants)), overall=overall,
    )  # fmt: skip
    return space, labels[kept], np.concatenate([each.details for each in blocks])[kept], tally


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BlockPartition(PlainPartition):
    """`space` and `assigned` hold only a sample, for figures. `tally` has the sums of all rows."""

    data: Any
    classifier: Classifier
    tally: Tally
    variances: Floats | None = None  # The covariance eigenvalues of all rows, for a tree's CCC

    why_unlisted = Phrase("The rows of Dask data are not listed. Select them by `labels`.")

    @cached_property
    def k(self) -> int:
        return len(self.tally.sizes)

    @property
    def labels(self) -> Any:
        """Lazily: a Dask array, or for a DataFrame a Series with its index."""
        return lazily(self.data, self.classifier.labels_of, "cluster", -1)

    @cached_property
    def sizes(self) -> Ints:
        return frozen(self.tally.sizes.astype(np.int64))

    def moments_in(self, units: Units) -> Moments:
        return self.tally.in_units(units, coordinates_of(self.space).embedding)

    @cached_property
    def principal_variances(self) -> Floats | None:
        return self.variances

    def _normals(self) -> Normals:
        """This reads the table once more."""
        task = partial(_normals, self.classifier, self.model.embedding, self.k)
        return normals_of_all([each for each in Blocks.of(self.data).gather(task) if each])

    def merged(self, groups: Ints, method: Phrase) -> BlockPartition:
        numbers = np.append(groups, -1)
        classify = partial(_renumbered, self.classifier.classify, numbers)
        return BlockPartition(
            self.space, numbers[self.assigned], method, data=self.data,
            classifier=Classifier(self.classifier.reading, classify, []),
            tally=self.tally.merged(groups), variances=self.variances,
        )  # fmt: skip

    def _fields_in_order(self, order: Ints) -> dict[str, Any]:
        return super()._fields_in_order(order) | {
            "classifier": self.classifier.reordered(order),
            "tally": self.tally.merged(np.argsort(order)),
        }

    @property
    def n_clustered(self) -> int:
        return int(self.tally.counts.sum())

    def conventions(self) -> list[Phrase]:
        lines, count = super().conventions(), len(self.space)
        if count < self.space.objects.represented:
            lines.append(
                Phrase(t"The statistics are of all rows. Figures show a sample of {count:,}.")
            )
        return lines

    def _unclustered_note(self) -> Phrase:
        return Phrase(t"Rows in no cluster: {self.space.objects.represented - self.n_clustered:,}.")

    def highlights(self) -> dict[str, pd.DataFrame]:
        return {"clusters": self.named(by_cluster({"size": self.sizes})), **self._center_tables()}


def _renumbered(
    classify: Callable[[Table], tuple[Ints, Floats]], numbers: Ints, table: Table
) -> tuple[Ints, Floats]:
    labels, details = classify(table)
    return numbers[labels], details[:, :0]


def _in_order(
    classify: Callable[[Table], tuple[Ints, Floats]],
    order: Ints,
    columns: Ints | slice,
    table: Table,
) -> tuple[Ints, Floats]:
    labels, details = classify(table)
    return renumbered(labels, order), details[:, columns]


def _normals(classifier: Classifier, embedding: Embedding, k: int, block: Any) -> Normals | None:
    if (table := classifier.reading.table(block)) is None:
        return None
    labels = classifier.classify(table)[0]
    return Normals.of(embedding.located(table), labels, table.rows.weights, k)


def normals_of_all(blocks: Sequence[Normals]) -> Normals:
    """The normals of a whole table, from those of the same clusters in each block."""
    sums = of_all_blocks([_as_moments(each) for each in blocks])
    means = np.nan_to_num(sums.means)
    products = np.zeros_like(blocks[0].products)
    for each in blocks:
        gaps = each.means - means
        products += each.products + np.einsum("k,ki,kj->kij", each.sizes, gaps, gaps)
    return Normals(sums.counts[:, 0], means, products)


def _as_moments(normals: Normals) -> Moments:
    counts = np.broadcast_to(normals.sizes[:, None], normals.means.shape)
    return Moments(counts, np.where(counts > 0, normals.means, np.nan), np.zeros(counts.shape))
