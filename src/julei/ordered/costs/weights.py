"""Variable weights that come from the data: by entropy, or by the coefficient of variation."""

import numpy as np

from julei.compute.arrays import Floats
from julei.compute.threads import serial_blas
from julei.data.table import Table
from julei.measure.metrics import standard_scores
from julei.text.errors import InputError, check_choice


def derived_weights(rule: str, table: Table) -> Floats:
    """They are computed on unscaled values. They add up to 1, and a constant variable gets 0."""
    check_choice("variable_weights", rule, ("entropy", "cv"))
    values, freq = table.values, table.rows.weights
    ranges = np.ptp(values, axis=0)
    varies = ranges > 0
    if not varies.any():
        return np.full(len(ranges), 1 / len(ranges))
    weights = np.zeros(len(ranges))
    if rule == "cv":
        with serial_blas:
            means = freq @ values / freq.sum()
        if (is_zero := varies & (np.abs(means) <= 1e-12 * ranges)).any():
            raise InputError(
                t"The mean of {table.variables.name(is_zero.argmax())} is 0, so it has no "
                t'coefficient of variation. Use `variable_weights="entropy"`, or give the weights.'
            )
        weights[varies] = standard_scores(values, freq)[1][varies] / np.abs(means[varies])
    else:  # 1 - the entropy of each variable's shares, after scaling it to 0..1
        shares = (values - values.min(axis=0))[:, varies] / ranges[varies]
        with serial_blas:
            shares /= freq @ shares
            entropies = -(freq @ (shares * np.log(np.where(shares > 0, shares, 1))))
        weights[varies] = 1 - entropies / np.log(freq.sum())
    return weights / weights.sum()
