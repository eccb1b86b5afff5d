"""`choose_k`: gather the criteria that apply to a result, and recommend."""

from typing import Any

import numpy as np
import pandas as pd

from julei.assess import gap, mixture, permutation
from julei.assess.advice import Advice
from julei.assess.silhouette import from_sums, sample_of
from julei.compute.arrays import Floats, Ints
from julei.compute.threads import serial_blas
from julei.hierarchy.tree import Tree
from julei.measure.rows import rows_among
from julei.measure.space import Space
from julei.ordered.breaks import Breaks
from julei.ordered.segmentation import Segmentation
from julei.partition.statistics import (
    cubic_clustering,
    principal_variances,
    pseudo_f,
    ratio,
    sequence_criteria,
)
from julei.text.errors import InputError, check_count
from julei.text.wording import Phrase

USUAL_MAX_K = 12
SAMPLE = 1500  # Objects, for the criteria that take more than linear time


def choose_k(result: Any, *, max_k: int | None = None) -> Advice:
    """Advise on the number of clusters, which may be 1.

    Parameters
    ----------
    result
        Any result that has `cut`.
    max_k
        The most clusters to consider. By default all that the result holds, or for a tree 12; but
        no more than leaves three objects per cluster.

    Returns
    -------
    Advice
        With `k`, `reason`, each criterion's pick in `picks`, and its `values`.

    Examples
    --------
    >>> import julei as jl
    >>> choose_k(jl.hierarchical([0, 1, 2, 3, 50, 51, 52, 53, 90, 91, 92, 93])).k
    3
    """
    if not hasattr(result, "cut") or not hasattr(result, "space"):
        raise InputError(
            "choose_k needs a result that can be cut, such as a tree or a kmeans_path; got a "
            f"{type(result).__name__}."
        )
    space: Space = result.space
    available = getattr(result, "max_k", len(space))
    if max_k is None:
        max_k = min(
            getattr(result, "max_k", USUAL_MAX_K), max(len(space) // 3, min(3, len(space) - 1), 1)
        )
    max_k = check_count("max_k", max_k, available, "partitions in the result")
    with result.job.running(), serial_blas:
        is_sequence = isinstance(result, Segmentation) and not isinstance(result, Breaks)
        if is_sequence or getattr(result, "ordered", False):
            return _for_sequence(result, max_k)
        return _for_groups(result, max_k)


def _for_groups(result: Any, max_k: int) -> Advice:
    space, k = result.space, np.arange(1, max_k + 1)
    rows, n, points = _sample(space, SAMPLE), space.objects.total, space.statistics_points
    labels, within = _cuts(result, max_k, rows)
    weights, total = space.objects.weights[rows], within[0]
    values = {"r2": 1 - ratio(within, total), "pseudo_f": pseudo_f(total - within, within, n, k)}
    picks = {"r2": _knee(within), "pseudo_f": _peak(values["pseudo_f"])}
    if isinstance(result, Tree):
        # A costly merge that leaves k clusters speaks for the k + 1 before it.
        for key in ("semipartial_r2", "pseudo_t2"):
            values[key] = np.append(result.statistics[key][::-1], np.nan)[:max_k]
            picks[key] = _peak(np.append(np.nan, ratio(values[key][:-1], values[key][1:])))
        heights = np.r_[np.nan, result.heights[::-1], 0.0][: max_k + 1]
        values["height_gap"] = heights[:-1] - heights[1:]
        picks["height_gap"] = _peak(values["height_gap"])
    values["silhouette"] = _silhouettes(space, rows, labels)
    picks["silhouette"] = _peak(values["silhouette"])
    notes = [_sampled(len(rows), space)] if len(rows) < len(space) else []

    has_geometry = (
        points is not None and space.objects.of == "rows" and np.ptp(points[rows], axis=0).any()
    )
    if has_geometry and max_k > 1:
        many = _sample(space, 20 * SAMPLE)
        values["ccc"] = cubic_clustering(
            principal_variances(points[many], space.objects.weights[many]), n, k, values["r2"]
        )[1]
        picks["ccc"] = _peak(values["ccc"])
        scores = mixture.principal_scores(points[rows])
        values["icl"] = np.array(
            [mixture.completed_likelihood(scores, each, weights) for each in labels]
        )
        picks["icl"] = _peak(values["icl"])
        # On a small table, few enough rows that the eleven trees need no compiler.
        few = sample_of(np.arange(len(rows)), 100 if len(space) <= 400 else 500)
        if len(few) > max_k:
            values["gap"], picks["gap"] = gap.gaps(scores[few, :8], max_k)
            notes.append(
                Phrase("The gap statistic uses Ward's method on {count:,} rows.", count=len(few))
            )
    table = pd.DataFrame(values, pd.Index(k, name="k"))
    return Advice(*_recommended(table, picks, total), picks, table, tuple(notes))


def _recommended(values: pd.DataFrame, picks: dict[str, int], total: float) -> tuple[int, Phrase]:
    """First whether there are groups at all; then the middle of three unlike criteria."""
    if len(values) == 1 or not total > 0:
        return 1, Phrase("There are too few distinct objects to find groups among.")
    if "icl" not in picks:
        k, best = picks["silhouette"], values["silhouette"].max()
        if not best > 0.25:  # Kaufman and Rousseeuw's threshold
            return 1, Phrase("No silhouette is above 0.25, so there is no substantial structure.")
        return k, Phrase("The silhouette is highest there, at {value:.2f}.", value=best)
    icl = values["icl"].to_numpy()
    votes = {
        "icl": _peak(np.append(np.nan, icl[1:])),
        "f": picks["pseudo_f"],
        "silhouette": picks["silhouette"],
    }
    middle = sorted(votes.values())[1]
    if picks["icl"] == 1 and (icl[0] - icl[1:].max() > 5 or picks.get("gap") == 1):
        return 1, Phrase(
            "One normal distribution fits better than any partition (ICL). If groups are needed "
            "all the same, take {k:,}.",
            k=middle,
        )
    return middle, Phrase(
        "It is the middle of the picks of the mixture likelihood ({icl:,}), pseudo F ({f:,}) and "
        "the silhouette ({silhouette:,}).",
        **votes,
    )


def _for_sequence(result: Any, max_k: int) -> Advice:
    space, points = result.space, result.space.statistics_points
    rows = _sample(space, 0 if points is None else max(100, 4000 // points.shape[1]))
    labels, within = _cuts(result, max_k, rows)
    if isinstance(result, Segmentation):
        table = result.criteria.iloc[:max_k]
    else:
        table = sequence_criteria(
            within,
            within,
            len(space),
            space.objects.total,
            1 if points is None else points.shape[1],
        )
    beats = (table["gain"] > table["broken_stick"]).to_numpy()[1:]
    picks = {
        "r2": _knee(table["loss"].to_numpy()),
        "loss_ratio": _peak(np.append(np.nan, table["loss_ratio"].to_numpy()[:-1])),
        "pseudo_f": _peak(table["pseudo_f"].to_numpy()),
        "bic": _peak(-table["bic"].to_numpy()),
        "broken_stick": int(np.append(beats, False).argmin()) + 1,
        "broken_stick_last_success": int(np.flatnonzero(np.append(True, beats))[-1]) + 1,
    }
    notes = [Phrase("The broken stick stops before the first k that fails to beat it.")]
    if points is not None:
        p = np.array(
            [
                permutation.p_value(points[rows], each, space.objects.weights[rows])
                for each in labels
            ]
        )
        table = table.assign(permutation_p=p)
        picks["permutation_p"] = int(np.append(p[:-1] > 0.05, True).argmax()) + 1
        notes += [_sampled(len(rows), space)] * (len(rows) < len(space))

    if not table["loss"].iloc[0] > 0 or (
        picks.get("permutation_p") == 1 and table["bic"].iloc[0] - table["bic"].min() < 10
    ):
        k, reason = (
            1,
            Phrase("Shuffled rows can be cut as well as these, so the sequence shows no change."),
        )
    elif picks["bic"] < max_k or table["loss"].iloc[-1] == 0:
        k, reason = picks["bic"], Phrase("BIC is least there.")
    elif picks["broken_stick"] > picks["r2"] or max_k < 3:
        k, reason = (
            picks["broken_stick"],
            Phrase(
                "BIC keeps falling; this is the last k before a gain is below the broken stick's."
            ),
        )
    else:
        k, reason = (
            picks["r2"],
            Phrase("BIC keeps falling, as under a trend; this is the knee of the loss."),
        )
    return Advice(k, reason, picks, table, tuple(notes))


def _sample(space: Space, most: int) -> Ints:
    return sample_of(np.arange(len(space)), most)


def _sampled(count: int, space: Space) -> Phrase:
    return Phrase(
        "Criteria that are slow on many objects use a sample of {count:,} of the {whole:,}.",
        count=count,
        whole=len(space),
    )


def _cuts(result: Any, max_k: int, rows: Ints) -> tuple[list[Ints], Floats]:
    """For each k, the labels of some rows, and the sum of squares within over all."""
    labels, within = [], []
    for k in range(1, max_k + 1):
        partition = result.cut(k)
        labels.append(partition.assigned[rows])
        if not isinstance(result, Tree):
            within.append(partition.within_ss.sum())
    if isinstance(result, Tree):
        return labels, np.append(result.statistics["within_ss"][::-1], 0.0)[:max_k]
    return labels, np.array(within)


def _silhouettes(space: Space, rows: Ints, labels: list[Ints]) -> Floats:
    square, weights = rows_among(space.pairs(), rows)(0, len(rows)), space.objects.weights[rows]
    means = []
    for each in labels:
        members = (each[:, None] == np.arange(each.max() + 1)) * weights[:, None]
        means.append(
            np.average(from_sums(square @ members, each, members.sum(axis=0)), weights=weights)
        )
    return np.array(means)


def _peak(values: Floats) -> int:
    """The first k with the highest value; 1 if there is none."""
    return int(np.where(np.isnan(values), -np.inf, values).argmax()) + 1


def _knee(losses: Floats) -> int:
    """The k whose loss lies farthest below the line from the first loss to the last."""
    return _peak(np.linspace(losses[0], losses[-1], len(losses)) - losses)
