"""Advice on the number of clusters among objects that have no order."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from julei.assess.advice import Advice
from julei.assess.criteria import gap, mixture
from julei.assess.criteria.candidates import SAMPLE, cuts_of, witnesses_of
from julei.assess.criteria.copies import FEW_VALUES, Copies
from julei.assess.criteria.sampling import at_most, principal_coordinates
from julei.assess.silhouette import from_sums
from julei.compute.arrays import Floats, Ints
from julei.compute.duplicates import first_copies
from julei.hierarchy.tree.tree import Tree
from julei.measure.space import Space
from julei.partition.statistics import (
    cubic_clustering,
    knee,
    peak,
    principal_variances,
    pseudo_f,
    ratio,
)
from julei.text.wording import Phrase


def advice_on(result: Any, copies: Copies, max_k: int) -> Advice:
    space, k = result.space, np.arange(1, max_k + 1)
    n, points = copies.total, space.statistics_points
    seen, places, rows, weights, notes = witnesses_of(result, copies, max_k)
    square = seen.rows_among(places)(0, len(rows))
    labels, within = cuts_of(result, max_k, rows)
    values = {
        "r2": 1 - ratio(within, within[0]),
        "pseudo_f": pseudo_f(within[0] - within, within, n, k),
    }
    picks = {"r2": knee(within), "pseudo_f": peak(values["pseudo_f"])}
    if isinstance(result, Tree):
        # A costly merge that leaves k clusters speaks for the k + 1 before it.
        for key, column in _last_merges(result, copies, max_k).items():
            values[key] = column
            picks[key] = peak(np.append(np.nan, ratio(column[:-1], column[1:])))
        heights = np.r_[np.nan, result.heights[::-1], 0.0][: max_k + 1]
        values["height_gap"] = heights[:-1] - heights[1:]
        picks["height_gap"] = peak(values["height_gap"])
    values["silhouette"] = np.array([_silhouette(square, each, weights) for each in labels])
    picks["silhouette"] = peak(values["silhouette"])
    first = first_copies(square)
    distinct, counts = np.unique(first), np.bincount(first, weights)

    if space.objects.of == "rows" and len(distinct) > 1 and max_k > 1:
        if points is not None:
            variances = _variances(result, copies, points)
            values["ccc"] = cubic_clustering(variances, n, k, values["r2"])[1]
            picks["ccc"] = peak(values["ccc"])
        located = seen.statistics_points
        placed = _classical_scaling(square, space) if located is None else located[places]
        scores, owners = mixture.spread_out(placed[distinct])
        # Copies of a row say nothing more about the shape of its cluster.
        shares = counts[distinct][owners] * (len(distinct) / counts[distinct][owners].sum())
        values["icl"] = np.array(
            [
                mixture.completed_likelihood(scores, each[distinct][owners], shares)
                for each in labels
            ]
        )
        picks["icl"] = peak(values["icl"])
        # On a small table, few enough rows that the eleven trees need no compiler.
        few = at_most(np.arange(len(distinct)), 100 if n <= 400 else 500)
        if len(few) > max_k:
            values["gap"], picks["gap"] = gap.gaps(scores[few, :8], max_k)
            notes.append(
                Phrase("The gap statistic uses Ward's method on {count:,} rows.", count=len(few))
            )
    table = pd.DataFrame(values, pd.Index(k, name="k"))
    if len(table) == 1 or len(distinct) == 1:
        reason = Phrase("There are too few distinct objects to find groups among.")
        return Advice(1, reason, picks, table, tuple(notes), 1)
    is_coarse = len(distinct) < 0.8 * float(weights.sum())
    best, reason = _best_division(table, picks, space, len(distinct) if is_coarse else None)
    if none := _why_none(table, picks, is_coarse and len(distinct) <= FEW_VALUES, is_coarse):
        reason = Phrase("{why} If groups are needed all the same, take {k:,}.", why=none, k=best)
    return Advice(1 if none else best, reason, picks, table, tuple(notes), best)


def _last_merges(tree: Tree, copies: Copies, count: int) -> dict[str, Floats]:
    """The statistics of the merges that leave 1, 2, ... clusters. Merges of copies have none."""
    made = min(count, len(copies.rows) - 1)
    shares, t2 = (tree.statistics[key][::-1][:made] for key in ("semipartial_r2", "pseudo_t2"))
    if copies.unit > 1:  # t² is proportional to the size of the new cluster, less 2.
        sizes = tree.sizes[::-1][:made]
        t2 = t2 * ratio(sizes / copies.unit - 2, sizes - 2)
    lacking = np.full(count - made, np.nan)
    return {"semipartial_r2": np.append(shares, lacking), "pseudo_t2": np.append(t2, lacking)}


def _variances(result: Any, copies: Copies, points: Floats) -> Floats:
    """The covariance eigenvalues: a tree's own, and otherwise those of a large sample."""
    if isinstance(result, Tree) and (variances := result.principal_variances) is not None:
        return variances
    many, weights = copies.sample(20 * SAMPLE)
    return principal_variances(points[many], weights)


def _best_division(
    table: pd.DataFrame, picks: dict[str, int], space: Space, levels: int | None
) -> tuple[int, Phrase]:
    """The best k from 2 up. `levels` counts the distinct rows, if many rows are copies."""
    is_angle = space.coordinates and space.coordinates.embedding.metric.traits.angle is not None
    if "icl" not in picks or is_angle:  # Directions do not form normal clusters.
        best = table["silhouette"].max()
        return picks["silhouette"], Phrase(
            "The silhouette is highest there, at {value:.2f}.", value=best
        )
    icl = peak(np.append(np.nan, table["icl"].to_numpy()[1:]))
    if levels and levels <= min(FEW_VALUES, len(table)):
        return levels, Phrase("The rows take only that many distinct values.")
    if levels:
        return icl, Phrase(
            "The mixture likelihood is highest there. Many rows are copies, which misleads "
            "pseudo F and the silhouette."
        )
    votes = {"icl": icl, "f": picks["pseudo_f"], "silhouette": picks["silhouette"]}
    return sorted(votes.values())[1], Phrase(
        "From 2 up, it is the middle of the picks of the mixture likelihood ({icl:,}), pseudo F "
        "({f:,}) and the silhouette ({silhouette:,}).",
        **votes,
    )


def _why_none(
    table: pd.DataFrame, picks: dict[str, int], is_plain: bool, is_coarse: bool
) -> Phrase | None:
    """Why there are no groups, if so. The silhouette's thresholds are Kaufman and Rousseeuw's."""
    silhouette = table["silhouette"].max()
    if "icl" not in picks:
        return (
            None
            if silhouette > 0.25
            else Phrase("No silhouette is above 0.25, so there is no substantial structure.")
        )
    if picks["icl"] > 1 or is_plain or (silhouette > 0.7 and not is_coarse):
        return None
    icl = table["icl"].to_numpy()
    if icl[0] - icl[1:].max() > 5 or picks.get("gap") == 1 or is_coarse:
        return Phrase("One normal distribution fits better than any partition (ICL).")
    return None


def _silhouette(square: Floats, labels: Ints, weights: Floats) -> float:
    members = (labels[:, None] == np.arange(labels.max() + 1)) * weights[:, None]
    return float(
        np.average(from_sums(square @ members, labels, members.sum(axis=0)), weights=weights)
    )


def _classical_scaling(square: Floats, space: Space) -> Floats:
    """Coordinates for these distances, less the axes that are no longer than their misfit."""
    if space.metric == "gower":  # Taken as squares, they bend a straight line into an arch.
        space = replace(space, euclidean=0)
    values, points = principal_coordinates(square, space)
    return points[:, values >= min(values[0], max(-2 * values[-1], 1e-10 * values[0]))]
