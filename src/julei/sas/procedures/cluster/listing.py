"""What PROC CLUSTER prints."""

import numpy as np

from julei.compute.arrays import Floats
from julei.hierarchy.density.density import DensityTree
from julei.partition.statistics import ratio
from julei.sas.formats import WHOLE, aligned, banded, best, fixed
from julei.sas.language.procstep import Call
from julei.sas.listing import Column, Listing, counting, numbers, words
from julei.sas.procedures.cluster.result import METHODS, Clustering
from julei.sas.procedures.means import described

# Optional columns of the history, in SAS's order: key, heading, format, and options that add it.
_STATISTICS = [
    ("rmsstd", "New Cluster RMS Std Dev", best(6), {"rmsstd"}),
    ("semipartial_r2", "Semipartial R-Square", fixed(4, 6), {"rsquare", "ccc", "ward"}),
    ("r2", "R-Square", fixed(3, 4), {"rsquare", "ccc", "ward"}),
    ("expected_r2", "Approximate Expected R-Square", fixed(3, 4), {"ccc"}),
    ("ccc", "Cubic Clustering Criterion", fixed(2, 4), {"ccc"}),
    ("pseudo_f", "Pseudo F Statistic", fixed(1, 4), {"pseudo"}),
    ("pseudo_t2", "Pseudo t-Squared", fixed(1, 4), {"pseudo"}),
]


def show(call: Call, result: Clustering) -> None:
    listing, options, tree = call.listing, result.options, result.tree
    call.heading("The CLUSTER Procedure", METHODS[result.method][0])
    if not result.is_matrix:
        _describe_variables(listing, result)
    if tree.trimmed:
        noun = "observation" if tree.trimmed == 1 else "observations"
        listing.say(f"Trimmed for low estimated density: {tree.trimmed:,} {noun}.")
    if isinstance(tree, DensityTree) or tree.trimmed:
        for name in options.keys() & {"k", "r"}:
            listing.value(name.upper(), best(8)(options[name]))
    if result.method == "flexible":
        listing.value("Beta", best(8)(options.get("beta", -0.25)))
    if not (isinstance(tree, DensityTree) or "nonorm" in options):
        name, value = result.typical_distance
        listing.value(f"{name} Distance Between Observations", best(8)(value))
    # PRINT= counts from one cluster, even where the history stops short of that.
    first = max(0, len(tree.heights) - options.get("print", len(tree.heights)))
    if first < len(result.history):
        listing.table("Cluster History", _history(result, slice(first, None)))
    if isinstance(tree, DensityTree):
        if result.method == "density" and result.history["joins_modes"].any():
            listing.say("* indicates fusion of two modal or multimodal clusters")
        listing.value("Modal Clusters Formed", str(tree.modal_clusters))


def _describe_variables(listing: Listing, result: Clustering) -> None:
    options, variances = result.options, result.tree.principal_variances
    if "simple" in options:
        columns = _simple(result.values, result.weights[result.rows])
        listing.table("Simple Statistics", [words("Variable", result.variables), *columns])
    assert variances is not None
    variances = np.pad(variances, (0, len(result.variables) - len(variances)))
    if "noeigen" not in options:
        form = aligned(variances, 9 if variances[0] >= 1 else 8)
        shares = ratio(variances, variances.sum())
        listing.table(
            f"Eigenvalues of the {'Correlation' if 'standard' in options else 'Covariance'} Matrix",
            [
                counting("", len(variances)),
                numbers("Eigenvalue", variances, form),
                numbers("Difference", -np.diff(variances, append=np.nan), form, missing=""),
                numbers("Proportion", shares, fixed(4)),
                numbers("Cumulative", np.cumsum(shares), fixed(4)),
            ],
        )
    if "standard" in options:
        listing.say("The data have been standardized to mean 0 and variance 1")
    deviation = best(8)(np.sqrt(variances.mean()))
    listing.value("Root-Mean-Square Total-Sample Standard Deviation", deviation)


def _simple(values: Floats, weights: Floats) -> list[Column]:
    """Skewness and excess kurtosis are corrected for bias."""
    n, means, deviations = described(values, weights)
    scores = ratio(values - means, deviations)
    skewness = np.where(n > 2, ratio(n * (weights @ scores**3), (n - 1) * (n - 2)), np.nan)
    normal = np.where(n > 3, ratio(3 * (n - 1) ** 2, (n - 2) * (n - 3)), np.nan)
    kurtosis = ratio(n * (n + 1) * (weights @ scores**4), (n - 1) * (n - 2) * (n - 3)) - normal
    columns = {
        "Mean": means,
        "Standard Deviation": deviations,
        "Skewness": skewness,
        "Kurtosis": kurtosis,
        "Bimodality": ratio(skewness**2 + 1, kurtosis + normal),
    }
    return [numbers(heading, column, banded) for heading, column in columns.items()]


def _history(result: Clustering, shown: slice) -> list[Column]:
    history, options = result.history.iloc[shown], result.options
    first, second = result.node_names("noid" not in options)[result.joined[shown]].T
    columns = [
        numbers("Number of Clusters", history["clusters"], WHOLE),
        words("Clusters Joined", first),
        words("With", second),
        numbers("Freq", history["size"], WHOLE),
    ]
    asked = {*options, result.method} - ({"ccc"} if result.is_matrix else set())
    if result.has_squares:
        for key, heading, form, askers in _STATISTICS:
            if askers & asked:
                columns.append(numbers(heading, history[key].replace(np.inf, np.nan), form))
    is_semipartial = "nonorm" not in options and (result.is_matrix or not result.is_unsquared)
    if not (result.method == "ward" and is_semipartial):
        columns.append(numbers(result.measure_name, result.measure[shown], best(6)))
    if result.method == "eml":
        columns.append(numbers("Log Likelihood", history["log_likelihood"], best(8)))
    if isinstance(result.tree, DensityTree):
        if result.method == "density":
            columns.append(words("", np.where(history["joins_modes"], "*", "")))
        for side in ("lesser", "greater"):
            peaks = history[f"{side}_peak"] * result.density_scale
            columns.append(numbers(f"{side.capitalize()} Maximum Density", peaks, banded))
    if "notie" not in options and result.tree.ties is not None:
        columns.append(words("Tie", np.where(history["tie"], "T", "")))
    return columns
