"""Numbering clusters. The label -1 marks an object in no cluster, and always stays -1."""

import numpy as np
import pandas as pd

from julei.compute.arrays import Ints


def by_first_appearance(labels: Ints) -> Ints:
    """Renumber the clusters 0, 1, 2, ... as they first appear. Negative labels become -1."""
    if labels.min() >= 0:
        return pd.factorize(labels)[0]
    numbered = np.full(len(labels), -1)
    numbered[labels >= 0] = pd.factorize(labels[labels >= 0])[0]
    return numbered


def appearance_order(labels: Ints, k: int) -> Ints:
    """The clusters 0 to k - 1 as they first appear, and then any that are empty.

    Use it to put centres in the order that `by_first_appearance` gives to their labels.
    """
    order = pd.unique(labels[: 100 * k])  # The first few rows usually hold every cluster.
    return order if len(order) == k else pd.unique(np.append(labels, np.arange(k)))


def renumbered(labels: Ints, order: Ints) -> Ints:
    """The labels, with cluster `order[i]` numbered i."""
    return np.append(np.argsort(order), -1)[labels]
