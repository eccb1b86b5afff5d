"""Dynamic clustering straight from the definitions. Slow, and sharing nothing with Julei."""

from itertools import combinations

import numpy as np
from scipy.optimize import brentq


def table(n, v, seed=0, groups=4):
    random = np.random.default_rng(seed)
    return (
        random.normal(size=(n, v))
        + 2 * random.normal(size=(groups, v))[random.integers(groups, size=n)]
    )


def with_gaps(x, keep):
    """A fifth of the values go, but none in the first rows and none of the first variable."""
    gaps = np.random.default_rng(9).random(x.shape) < 0.2
    gaps[:keep] = gaps[:, 0] = False
    return np.where(gaps, np.nan, x)


def renumbered(labels):
    numbers = {}
    return [numbers.setdefault(label, len(numbers)) for label in np.asarray(labels).tolist()]


def distances(x, centers, p=2):
    return np.linalg.norm(np.nan_to_num(x[:, None] - np.asarray(centers)[None]), p, axis=2)


def center(values, p):
    values = values[~np.isnan(values)]
    if p in (1, 2):
        return np.median(values) if p == 1 else values.mean()
    low, high = values.min(), values.max()
    if p == np.inf or low == high:
        return (low + high) / 2
    return brentq(
        lambda c: np.sign(c - values) @ np.abs(c - values) ** (p - 1), low, high, xtol=1e-14
    )


def centers_of(x, labels, old, p=2):
    new = np.array(old, float)
    for cluster, j in np.ndindex(new.shape):
        if not np.isnan(values := x[labels == cluster, j]).all():
            new[cluster, j] = center(values, p)
    return new


def loss(x, labels, centers, p=2):
    gaps = np.abs(np.nan_to_num(x - centers[labels]))
    return gaps.max() if p == np.inf else (gaps**p).sum()


def lloyd(x, centers, p=2, max_iter=1000):
    """The labels, the centres, and the loss and shifts of each iteration."""
    losses, shifts = [], []
    while len(losses) < max_iter and (not shifts or shifts[-1].any()):
        between = distances(x, centers, p)
        labels, own = between.argmin(axis=1), between.min(axis=1)
        losses.append(loss(x, labels, centers, p))
        for empty in np.setdiff1d(np.arange(len(centers)), labels):
            labels[np.where(np.bincount(labels)[labels] > 1, own, -1).argmax()] = empty
        new = centers_of(x, labels, centers, p)
        shifts.append(np.linalg.norm(new - centers, p, axis=1))
        centers = new
    return distances(x, centers, p).argmin(axis=1), centers, losses, shifts


def within(x, labels):
    return sum(np.nansum((x[labels == c] - _mean(x[labels == c])) ** 2) for c in set(labels))


def _mean(x):
    return np.nansum(x, axis=0) / np.maximum((~np.isnan(x)).sum(axis=0), 1)


def passes(x, labels, centers, choose):
    """Visit the rows until none moves. Returns the labels, and the loss after each pass."""
    losses, before = [], None
    while not np.array_equal(before, labels):
        before = labels.copy()
        for i in range(len(x)):
            if (labels == labels[i]).sum() > 1:
                labels[i] = choose(x, labels, centers, i)
        losses.append(within(x, labels))
    return labels, losses


def nearest_mean(x, labels, centers, i):
    return distances(x[[i]], [_mean(x[labels == c]) for c in range(len(centers))]).argmin()


def least_loss(x, labels, centers, i):
    return np.argmin(
        [within(x, np.where(np.arange(len(x)) == i, c, labels)) for c in range(len(centers))]
    )


def macqueen(x, centers):
    return passes(x, distances(x, centers).argmin(axis=1), centers, nearest_mean)


def hartigan(x, centers):
    return passes(x, distances(x, centers).argmin(axis=1), centers, least_loss)


def sequential(x, centers):
    clusters, labels = [[seed] for seed in centers], np.full(len(x), -1)
    for cluster, seed in enumerate(centers):
        labels[np.flatnonzero((x == seed).all(axis=1))[:1]] = cluster
    for i in np.flatnonzero(labels < 0):
        labels[i] = distances(x[[i]], [_mean(np.array(rows)) for rows in clusters]).argmin()
        clusters[labels[i]].append(x[i])
    first = within(x, labels)
    labels, losses = passes(x, labels, centers, nearest_mean)
    return labels, [first, *losses]


def maximin(x, k, p):
    between = distances(x, x, p)
    rows = list(np.unravel_index(between.argmax(), between.shape))
    while len(rows) < k:
        rows.append(between[rows].min(axis=0).argmax())
    return rows


def density(x, radius, separation, least, p):
    between, rows = distances(x, x, p), []
    counts = (between <= radius).sum(axis=1)
    for i in np.argsort(-counts, kind="stable"):
        if counts[i] >= least and (between[i, rows] > separation).all():
            rows.append(i)
    return rows


def fastclus(x, k, radius, replace):
    between, seeds = distances(x, x), []
    for i in np.flatnonzero(~np.isnan(x).any(axis=1)):
        own = between[i, seeds]
        if len(seeds) < k and (own > radius).all():
            seeds.append(i)
        elif len(seeds) > 1 and replace != "none":
            a, b = min(combinations(seeds, 2), key=lambda pair: between[pair])
            nearest = seeds[own.argmin()]
            if own.min() > between[a, b]:
                others = [i, *(set(seeds) - {a, b})]
                gone = a if between[a, others].min() < between[b, others].min() else b
                seeds[seeds.index(gone)] = i
            elif replace == "full" and np.sort(own)[1] > np.sort(between[nearest, seeds])[1]:
                seeds[seeds.index(nearest)] = i
    return seeds


def adaptive(x, k, separation, radius):
    """The labels, and after how many passes they come round again."""
    clusters = [[i] for i in range(k)]

    def means():
        return np.array([x[rows].mean(axis=0) for rows in clusters])

    def merge():
        while len(clusters) > 1:
            between = distances(means(), means())
            a, b = min(combinations(range(len(clusters)), 2), key=lambda pair: between[pair])
            if between[a, b] >= separation:
                return
            clusters[a] += clusters.pop(b)

    merge()
    seen = []
    while True:
        for i in range(0 if seen else k, len(x)):
            own = distances(x[[i]], means())[0]
            for rows in clusters:
                if i in rows:
                    rows.remove(i)
            if own.min() > radius:
                clusters.append([i])
            else:
                clusters[own.argmin()].append(i)
            clusters[:] = [rows for rows in clusters if rows]
            merge()
        labels = renumbered([[i in rows for rows in clusters].index(True) for i in range(len(x))])
        if labels in seen:
            return labels, len(seen) - seen.index(labels)
        seen.append(labels)


def leader(between, radius):
    leaders, labels = [], []
    for i, row in enumerate(between):
        if not leaders or row[leaders].min() > radius:
            leaders.append(i)
        labels.append(int(row[leaders].argmin()))
    return labels, leaders
