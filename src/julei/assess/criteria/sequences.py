"""Advice on the number of runs in a sequence."""

from typing import Any

import numpy as np
import pandas as pd

from julei.assess.advice import Advice
from julei.assess.criteria import permutation
from julei.assess.criteria.candidates import cuts_of, sampling_notes
from julei.assess.criteria.copies import Copies
from julei.compute.arrays import Floats, Ints
from julei.ordered.segmentation import Segmentation
from julei.partition.statistics import knee, peak, principal_variances, sequence_criteria
from julei.partition.sums import moments
from julei.text.wording import Phrase


def advice_on(result: Any, copies: Copies, max_k: int) -> Advice:
    points, n = result.space.statistics_points, copies.total
    v = 1 if points is None else points.shape[1]
    rows = copies.spelt_out(max(100, 4000 // v))
    labels, within = cuts_of(result, max_k, rows)
    losses = within = within / copies.unit
    if isinstance(result, Segmentation):
        losses = result.losses[:max_k] / copies.unit
    table = sequence_criteria(losses, within, n, n, v, getattr(result, "circular", False))
    beats = (table["gain"] > table["broken_stick"]).to_numpy()[1:]
    picks = {
        "r2": knee(table["loss"].to_numpy()),
        "loss_ratio": peak(np.append(np.nan, table["loss_ratio"].to_numpy()[:-1])),
        "pseudo_f": peak(table["pseudo_f"].to_numpy()),
        "bic": peak(-table["bic"].to_numpy()),
        "broken_stick": int(np.append(beats, False).argmin()) + 1,
        "broken_stick_last_success": int(np.flatnonzero(np.append(True, beats))[-1]) + 1,
    }
    notes = [Phrase("The broken stick stops before the first k that fails to beat it.")]
    independent = 1.0
    if points is not None:
        some = points[rows]
        p = np.array([permutation.p_value(some, each) for each in labels])
        table = table.assign(permutation_p=p)
        is_enough = p > np.where(table.index == 1, 0.05, 0.01)  # Further cuts are further tests.
        picks["permutation_p"] = int(np.append(is_enough[:-1], True).argmax()) + 1
        notes += sampling_notes(len(rows), copies)
        independent = _independent_variables(some, labels[-1])
    k, reason = _recommended(table, picks, within, n, independent)
    return Advice(k, reason, picks, table, tuple(notes), k if k > 1 else picks["r2"])


def _independent_variables(points: Floats, labels: Ints) -> float:
    """(Σλ)² / Σλ² of the scatter within the runs: variables that move together count as one."""
    weights = np.ones(len(points))
    means = moments(points, labels, weights, int(labels.max()) + 1).means
    variances = principal_variances(points - means[labels], weights)
    return float(variances.sum() ** 2 / (variances @ variances)) if variances[0] else 1.0


def _recommended(
    table: pd.DataFrame, picks: dict[str, int], within: Floats, n: float, v: float
) -> tuple[int, Phrase]:
    """The test misses changes that cancel out, and plain BIC takes noise for change."""
    with np.errstate(divide="ignore"):
        strict = peak(-(n * v * np.log(within) + (v + 3) * np.log(n) * table.index.to_numpy()))
    tested = picks.get("permutation_p", 1)
    k, is_settled = max(strict, tested), table["loss"].iloc[-1] == 0
    if k == 1:
        return 1, Phrase("No cut gains more than chance would, so the sequence shows no change.")
    if k == len(table) > 3 and not is_settled:
        reason = Phrase(
            "Every further cut helps, as under a trend; this is the later of the knee of the loss "
            "and the broken stick's pick."
        )
        return max(picks["r2"], picks["broken_stick"]), reason
    if tested == k:
        return k, Phrase("One more cut would gain no more than it does on shuffled rows.")
    return k, Phrase("BIC is least there, with each cut charged three times over.")
