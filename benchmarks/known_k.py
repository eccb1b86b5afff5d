"""How often `choose_k` finds a known number of clusters, beside pseudo F and the silhouette alone.

    python -m benchmarks.known_k            the sets that were held out
    python -m benchmarks.known_k design     those on which the rule was designed

A real set's k is the number of classes that its authors recorded. Real sets are z-scored.
"""

import subprocess
import sys
from io import StringIO

import numpy as np
import pandas as pd
from sklearn import datasets

import julei as jl


def from_r(expression):
    script = f"write.csv(na.omit({expression}), row.names = FALSE)"
    return pd.read_csv(StringIO(subprocess.check_output(["Rscript", "-e", script], text=True)))


REAL = {
    "design": {
        "iris": (lambda: datasets.load_iris().data, 3),
        "faithful": (lambda: from_r("faithful"), 2),
        "ruspini": (lambda: from_r("cluster::ruspini"), 4),
        "breast cancer": (lambda: datasets.load_breast_cancer().data, 2),
    },
    "held out": {
        "wine": (lambda: datasets.load_wine().data, 3),
        "xclara": (lambda: from_r("cluster::xclara"), 3),
        "digits": (lambda: datasets.load_digits().data, 10),
        "digits 0 to 2": (lambda: datasets.load_digits(n_class=3).data, 3),
        "mtcars, by cylinders": (lambda: from_r("mtcars[c('mpg', 'disp', 'hp', 'wt')]"), 3),
        "beaver2, by activity": (lambda: from_r("beaver2['temp']"), 2),
        "InsectSprays, by potency": (lambda: from_r("sqrt(InsectSprays['count'])"), 2),
        "morley": (lambda: from_r("morley['Speed']"), 1),
    },
}


def groups(random, k, v, sizes, shape):
    """Centres at least 4 to 8 units apart, for groups of about unit spread."""
    apart, centers = random.uniform(4, 8), [np.zeros(v)]
    while len(centers) < k:
        center = random.normal(size=v) * apart * k ** (1 / v) / np.sqrt(v)
        if np.linalg.norm(centers - center, axis=1).min() > apart:
            centers.append(center)
    return np.vstack([center + shape(size) for center, size in zip(centers, sizes, strict=True)])


def simulated(kind, random):
    k, v, size = random.integers(2, 8), random.choice([2, 3, 5, 10]), random.choice([15, 40, 100])

    def round_group(n):
        return random.normal(size=(n, v))

    def elongated(n):
        return round_group(n) * [2.5, *[0.5] * (v - 1)] @ np.linalg.qr(round_group(v))[0]

    if kind == "no groups":
        shape = [round_group, elongated, lambda n: random.random((n, v))][random.integers(3)]
        return shape(4 * size), 1
    sizes = (
        np.maximum(6, size * 2 ** random.uniform(-2, 2, k)).astype(int)
        if kind == "unequal sizes"
        else [size] * k
    )
    shape = {
        "elongated": elongated,
        "unequal spreads": lambda n: round_group(n) * random.uniform(0.3, 1.4),
        "heavy tails": lambda n: 0.8 * random.standard_t(5, (n, v)),
    }.get(kind, round_group)
    return groups(random, k, v, sizes, shape), k


def sets(part):
    for name, (load, k) in REAL[part].items():
        yield "real", name, jl.standardize(np.asarray(load(), float)), k
    random = np.random.default_rng(1 if part == "design" else 3)
    for kind in (
        "equal",
        "unequal sizes",
        "unequal spreads",
        "elongated",
        "heavy tails",
        "no groups",
    ):
        for number in range(15):
            yield kind, f"{kind} {number}", *simulated(kind, random)


def main():
    part = "design" if "design" in sys.argv else "held out"
    for method, fit in [("Ward", jl.hierarchical), ("k-means", lambda x: jl.kmeans_path(x, 10))]:
        rows = []
        for kind, _, x, k in sets(part):
            advice = jl.choose_k(fit(x))
            picks = {
                "choose_k": advice.k,
                **{key: advice.picks[key] for key in ("pseudo_f", "silhouette")},
            }
            rows.append(
                {"kind": kind, "sets": 1, **{key: pick == k for key, pick in picks.items()}}
            )
        table = pd.DataFrame(rows).groupby("kind", sort=False).sum()
        table.loc["all"] = table.sum()
        print(f"{method}, {part}: sets on which k was right\n{table}\n")


if __name__ == "__main__":
    main()
