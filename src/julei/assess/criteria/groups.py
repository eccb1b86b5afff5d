"""Advice on the number of clusters among objects that have no order."""

from dataclasses import replace

import numpy as np
import pandas as pd

from julei.assess.advice import Advice
from julei.assess.criteria import gap, mixture
from julei.assess.criteria.candidates import SAMPLE_SIZE, cuts_of, sample_of
from julei.assess.criteria.copies import FEW_VALUES, Copies
from julei.assess.criteria.sampling import at_most, principal_coordinates
from julei.assess.silhouette import from_sums
from julei.compute.arrays import Floats, Ints
from julei.compute.duplicates import first_copies
from julei.hierarchy.tree.tree import Tree
from julei.measure.space import Space
from julei.partition.cuttable import Cuttable
from julei.partition.statistics import (
    cubic_clustering,
    knee,
    peak,
    principal_variances,
    pseudo_f,
    ratio,
)
from julei.text.wording import Phrase


def advice_on(result: Cuttable, copies: Copies, max_k: int) -> Advice:
    space, k = result.space, np.arange(1, max_k + 1)
    n, points = copies.total, space.statistics_points
    sampled, places, rows, weights, notes = sample_of(result, copies, max_k)
    square = sampled.rows_among(places)(0, len(rows))
    labels, within = cuts_of(result, max_k, rows)
    values = {
        "r2": 1 - ratio(within, within[0]),
        "pseudo_f": pseudo_f(within[0] - within, within, n, k),
    }
    picks = {"r2": knee(within), "pseudo_f": peak(values["pseudo_f"])}
    if isinstance(result, Tree):
        # A costly merge from k + 1 clusters to k suggests stopping at k + 1.
        for key, column in _last_merges(result, copies, max_k).items():
            values[key] = column
            picks[key] = peak(np.append(np.nan, ratio(column[:-1], column[1:])))
        heights = np.r_[np.nan, result.heights[::-1], 0.0][: max_k + 1]
        values["height_gap"] = heights[:-1] - heights[1:]
        picks["height_gap"] = peak(values["height_gap"])
    values["silhouette"] = _silhouettes(square, labels, weights)
    picks["silhouette"] = peak(values["silhouette"])
    first = first_copies(square)
    distinct, counts = np.unique(first), np.bincount(first, weights)

    if space.objects.of == "rows" and len(distinct) > 1 and max_k > 1:
        if points is not None:
            variances = _variances(result, copies, points)
            values["ccc"] = cubic_clustering(variances, n, k, values["r2"])[1]
            picks["ccc"] = peak(values["ccc"])
        located = sampled.statistics_points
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
        few = at_most(np.arange(len(distinct)), gap.MOST_ROWS)
        if len(few) > max_k:
            values["gap"], picks["gap"] = gap.gaps(scores[few, :8], max_k)
            notes.append(Phrase(t"The gap statistic uses Ward's method on {len(few):,} rows."))
    table = pd.DataFrame(values, pd.Index(k, name="k"))
    if len(table) == 1 or len(distinct) == 1:
        reason = Phrase("There are too few distinct objects to form groups.")
        return Advice(1, reason, picks, table, tuple(notes), 1, total_ss=within[0])
    has_copies = len(distinct) < 0.8 * float(weights.sum())
    best, reason = _best_division(table, picks, space, len(distinct) if has_copies else None)
    if why := _why_no_groups(table, picks, has_copies and len(distinct) <= FEW_VALUES, has_copies):
        reason = Phrase(t"{why} If you need clusters anyway, the best number is {best:,}.")
    return Advice(1 if why else best, reason, picks, table, tuple(notes), best, None, within[0])


def _last_merges(tree: Tree, copies: Copies, count: int) -> dict[str, Floats]:
    """The statistics of the merges that leave 1, 2, ... clusters. Merges of copies have none."""
    made = min(count, len(copies.rows) - 1)
    shares, t2 = (tree.statistics[key][::-1][:made] for key in ("semipartial_r2", "pseudo_t2"))
    if copies.unit > 1:  # t² is proportional to the size of the new cluster, less 2.
        sizes = tree.sizes[::-1][:made]
        t2 = t2 * ratio(sizes / copies.unit - 2, sizes - 2)
    lacking = np.full(count - made, np.nan)
    return {"semipartial_r2": np.append(shares, lacking), "pseudo_t2": np.append(t2, lacking)}


def _variances(result: Cuttable, copies: Copies, points: Floats) -> Floats:
    """The covariance eigenvalues: a tree's own, and otherwise those of a large sample."""
    if isinstance(result, Tree) and (variances := result.principal_variances) is not None:
        return variances
    many, weights = copies.sample(20 * SAMPLE_SIZE)
    return principal_variances(points[many], weights)


def _best_division(
    table: pd.DataFrame, picks: dict[str, int], space: Space, levels: int | None
) -> tuple[int, Phrase]:
    """The best k of 2 or more, and why. `levels` counts the distinct rows, if many are copies."""
    is_angle = space.coordinates and space.coordinates.embedding.metric.traits.angle is not None
    f, silhouette = picks["pseudo_f"], picks["silhouette"]
    if "icl" not in picks or is_angle:  # Directions do not form normal clusters.
        return silhouette, Phrase(
            t"The silhouette, which measures how well the clusters are separated, is highest at "
            t"k = {silhouette:,}, where it is {table['silhouette'].max():.2f}."
        )
    icl = peak(np.append(np.nan, table["icl"].to_numpy()[1:]))
    if levels and levels <= min(FEW_VALUES, len(table)):
        return levels, Phrase(t"There are only {levels:,} distinct rows, so each is a cluster.")
    if levels:
        return icl, Phrase(
            t"A mixture of normal distributions fits best with {icl:,} clusters (by ICL). Pseudo F "
            t"and the silhouette were not used, because many repeated rows mislead them."
        )
    if icl == f == silhouette:
        return icl, Phrase(
            t"Three criteria agree on {icl:,} clusters: pseudo F, the silhouette, and the fit of a "
            t"normal mixture (ICL)."
        )
    median = sorted([icl, f, silhouette])[1]
    return median, Phrase(
        t"Pseudo F suggests {f:,} clusters, the silhouette {silhouette:,}, and the fit of a normal "
        t"mixture (ICL) {icl:,}. The median of these three is {median:,}."
    )


def _why_no_groups(
    table: pd.DataFrame, picks: dict[str, int], has_few_values: bool, has_copies: bool
) -> Phrase | None:
    """Why there are no groups, if so. The silhouette's thresholds are Kaufman and Rousseeuw's."""
    silhouette = table["silhouette"].max()
    if "icl" not in picks:
        reason = Phrase("No clear groups were found: the silhouette is 0.25 or less for every k.")
        return None if silhouette > 0.25 else reason
    if picks["icl"] > 1 or has_few_values or (silhouette > 0.7 and not has_copies):
        return None
    icl = table["icl"].to_numpy()
    if icl[0] - icl[1:].max() > 5 or picks.get("gap") == 1 or has_copies:
        return Phrase(
            "No clear groups were found: one normal distribution fits the data better than a "
            "mixture of several (by ICL)."
        )
    return None


def _silhouettes(square: Floats, labels: list[Ints], weights: Floats) -> Floats:
    """The mean for each partition. Objects that none separates are summed over only once."""
    first = first_copies(np.column_stack(labels).astype(np.float64))
    cells = np.unique(first)
    insides = (np.flatnonzero(first == cell) for cell in cells)
    sums, means = np.array([weights[inside] @ square[inside] for inside in insides]), []
    for each in labels:
        members = each[cells] == np.arange(each.max() + 1)[:, None]
        values = from_sums((members @ sums).T, each, np.bincount(each, weights).astype(float))
        means.append(weights @ values / weights.sum())
    return np.array(means)


def _classical_scaling(square: Floats, space: Space) -> Floats:
    """Coordinates with about these distances. An axis is dropped as noise if its eigenvalue is
    under twice the size of the most negative one.
    """
    if space.metric == "gower":  # As squared distances, Gower's would bend a line into an arch.
        space = replace(space, euclidean=0)
    values, points = principal_coordinates(square, space)
    return points[:, values >= min(values[0], max(-2 * values[-1], 1e-10 * values[0]))]
