"""Advice on the number of runs in a sequence."""

import numpy as np
import pandas as pd

from julei.assess.advice import Advice
from julei.assess.criteria import permutation
from julei.assess.criteria.candidates import cuts_of, sampling_notes
from julei.assess.criteria.copies import Copies
from julei.compute.arrays import Floats, Ints
from julei.ordered.segmentation import Segmentation
from julei.partition.cuttable import Cuttable
from julei.partition.statistics import knee, peak, principal_variances, sequence_criteria
from julei.partition.sums import moments
from julei.text.wording import Phrase


def advice_on(result: Cuttable, copies: Copies, max_k: int) -> Advice:
    points, n = result.space.statistics_points, copies.total
    v = 1 if points is None else points.shape[1]
    rows = copies.repeated(max(100, 4000 // v))
    labels, within = cuts_of(result, max_k, rows)
    losses = within = within / copies.unit
    if isinstance(result, Segmentation):
        losses = result.losses[:max_k] / copies.unit
    table = sequence_criteria(losses, within, n, n, v, result.circular)
    beats = (table["gain"] > table["broken_stick"]).to_numpy()[1:]
    picks = {
        "r2": knee(table["loss"].to_numpy()),
        "loss_ratio": peak(np.append(np.nan, table["loss_ratio"].to_numpy()[:-1])),
        "pseudo_f": peak(table["pseudo_f"].to_numpy()),
        "bic": peak(-table["bic"].to_numpy()),
        "broken_stick": int(np.append(beats, False).argmin()) + 1,
        "broken_stick_last_success": int(np.flatnonzero(np.append(True, beats))[-1]) + 1,
    }
    notes = [
        Phrase(
            "The broken stick adds cuts until one gains less than it would if the loss were split "
            "at random."
        )
    ]
    independent = 1.0
    if points is not None:
        some = points[rows]
        p = np.array([permutation.p_value(some, each) for each in labels])
        table = table.assign(permutation_p=p)
        is_enough = p > np.where(table.index == 1, 0.05, 0.01)  # Stricter, as tests add up.
        picks["permutation_p"] = int(np.append(is_enough[:-1], True).argmax()) + 1
        notes += sampling_notes(len(rows), copies)
        independent = _independent_variables(some, labels[-1])
    k, reason = _recommended(table, picks, within, n, independent)
    return Advice(k, reason, picks, table, tuple(notes), k if k > 1 else picks["r2"])


def _independent_variables(points: Floats, labels: Ints) -> float:
    """The effective number of variables, in which those that move together count as one.

    It is (Σλ)² / Σλ², for the eigenvalues λ of the covariance matrix within the runs.
    """
    weights = np.ones(len(points))
    means = moments(points, labels, weights, int(labels.max()) + 1).means
    variances = principal_variances(points - means[labels], weights)
    return float(variances.sum() ** 2 / (variances @ variances)) if variances[0] else 1.0


def _recommended(
    table: pd.DataFrame, picks: dict[str, int], within: Floats, n: float, v: float
) -> tuple[int, Phrase]:
    """The larger of the permutation test's k and that of a strict BIC, and why.

    The test alone misses changes that cancel out, and the usual BIC takes noise for change.
    """
    with np.errstate(divide="ignore"):
        strict = peak(-(n * v * np.log(within) + (v + 3) * np.log(n) * table.index.to_numpy()))
    tested = picks.get("permutation_p", 1)
    k, fits_exactly = max(strict, tested), table["loss"].iloc[-1] == 0
    if k == 1:
        return 1, Phrase(
            "The sequence shows no change: no cut lowers the loss more than chance would."
        )
    if k == len(table) > 3 and not fits_exactly:
        bend, stick = picks["r2"], picks["broken_stick"]
        return max(bend, stick), Phrase(
            t"Every extra cut helps, which suggests a trend rather than steps. The loss curve "
            t"bends at k = {bend:,} and the broken stick suggests {stick:,}; the larger is used."
        )
    if tested == k:
        return k, Phrase("One more cut would help no more than it does when the rows are shuffled.")
    return k, Phrase(
        t"BIC is lowest at k = {k:,}, even with three times its usual penalty for a cut."
    )
