"""PROC VARCLUS: its options as arguments of `varclus`, its listing and its data sets."""

from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.measure.similarities import Similarities
from julei.sas.formats import WHOLE, Format, best, fixed
from julei.sas.language.datasets import DataSet, as_columns, stacked
from julei.sas.language.options import COSMETIC, FLAG, NOT_NEGATIVE, OUTPUT, number, whole
from julei.sas.language.procstep import Call, Procedure, frequencies_in
from julei.sas.listing import Column, Listing, counting, matrix, numbers, words
from julei.sas.procedures.means import described
from julei.text.errors import InputError, shown
from julei.variables.splitting import Level
from julei.variables.varclus import VariableClusters, level_tables, varclus

_HISTORY = {
    "explained": ("Total Variation Explained by Clusters", 6, "_VAREXP_"),
    "proportion": ("Proportion of Variation Explained by Clusters", 4, "_PROPOR_"),
    "least_proportion": ("Minimum Proportion Explained by a Cluster", 4, "_MINPRO_"),
    "largest_second_eigenvalue": ("Maximum Second Eigenvalue in a Cluster", 6, "_MAXEIG_"),
    "least_r2": ("Minimum R-squared for a Variable", 4, ""),
    "largest_ratio": ("Maximum 1-R**2 Ratio for a Variable", 4, "_MAXRAT_"),
}


def _varclus(call: Call) -> None:
    options, freq = call.options, call.frequency()
    level = call.data.find("_ncl_") if call.data.type in ("corr", "cov") else None  # Of OUTSTAT=
    names, is_centroid = call.analysed(level), "centroid" in call.options
    if call.data.type == "distance":
        raise InputError("PROC VARCLUS takes data, TYPE=CORR or TYPE=COV, not TYPE=DISTANCE.")
    if is_centroid and "maxeigen" in options:
        raise InputError("CENTROID components have no eigenvalues. Use PROPORTION= instead.")
    most = options.get("maxclusters")
    keywords: dict[str, Any] = {
        "max_k": most and min(most, len(names)),
        "max_eigen": options.get("maxeigen"),
        "proportion": options.get("proportion"),
        "centroid": is_centroid,
        "hierarchy": "hierarchy" in options or "outtree" in options,
        "covariance": "covariance" in options,
        "max_iter": options.get("maxiter"),
        "max_search": options.get("maxsearch"),
    }

    def cluster(frame: pd.DataFrame) -> None:
        if call.data.type in ("corr", "cov"):
            given, simple = _given(DataSet(frame, call.data.type), names, "covariance" in options)
            result = varclus(given, **keywords)
        else:
            values = frame[names].to_numpy()
            weights = frequencies_in(frame, freq) * ~np.isnan(values).any(axis=1)
            call.note_omitted(weights == 0)
            result = varclus(frame, columns=names, freq=weights, na="none", **keywords)
            simple = dict(zip(("N", "MEAN", "STD"), described(values, weights), strict=True))
        _show(call, result, names, simple)
        if "outstat" in options:
            call.output("outstat", _statistics(result, names, simple))
        if "outtree" in options:
            call.output("outtree", _nodes(result, names))

    call.for_each_group(cluster)
    call.store("outstat", "corr")
    call.store("outtree", "tree")


def _given(
    data: DataSet, names: list[str], covariance: bool
) -> tuple[Similarities, dict[str, Floats]]:
    """The matrix in a TYPE=CORR or TYPE=COV data set, and its rows of N, MEAN and STD."""
    frame, type, name = data.frame, data.find("_type_"), data.find("_name_")
    kinds = pd.Series(data.type.upper(), frame.index)
    if type:
        kinds = frame[type].astype(str).str.upper()
    simple = {
        kind: frame.loc[kinds == kind, names].to_numpy()[0]
        for kind in ("N", "MEAN", "STD")
        if (kinds == kind).any()
    }
    kind = "COV" if (kinds == "COV").any() else "CORR"
    rows = frame[kinds == kind]
    if name:
        own = rows[name].astype(str).str.lower().tolist()
    else:  # The rows are in the order of the columns.
        own = [each.lower() for each in frame.columns if not data.is_text(each)][-len(rows) :]
    if lacking := [each for each in names if each.lower() not in own[: len(rows)]]:
        raise InputError(t"The data have no {kind} row whose _NAME_ is {shown(lacking[0])}.")
    square = rows[names].to_numpy()[[own.index(each.lower()) for each in names]]
    square = np.where(np.isnan(square), square.T, square)
    if covariance and kind == "CORR":
        if "STD" not in simple:
            raise InputError("COVARIANCE needs a row with _TYPE_ STD among the correlations.")
        square = square * np.outer(simple["STD"], simple["STD"])
    return Similarities.from_matrix(square, names), simple


def _correlations(result: VariableClusters) -> Floats:
    assert result.space.correlations is not None
    return result.space.correlations


def _eight_wide(values: Any) -> Format:
    return fixed(6 if np.abs(values).max() < 0.9999995 else 5, 8)


def _show(
    call: Call, result: VariableClusters, names: list[str], simple: dict[str, Floats]
) -> None:
    options, listing, is_centroid = call.options, call.listing, "centroid" in call.options
    kind = "Centroid" if is_centroid else "Principal"
    call.heading("The VARCLUS Procedure", f"Oblique {kind} Component Cluster Analysis")
    if "N" in simple:
        listing.value("Observations", WHOLE(simple["N"][0]))
    listing.value("Variables", str(len(names)))
    variables = words("Variable", names)
    if "simple" in options:
        headings = {"MEAN": "Mean", "STD": "Standard Deviation"}
        columns = [
            numbers(text, simple[key], best(10)) for key, text in headings.items() if key in simple
        ]
        listing.table("Simple Statistics", [variables, *columns])
    if "corr" in options:
        listing.table("Correlations", [variables, *matrix(names, _correlations(result), fixed(5))])
    if "summary" not in options:
        for level in result.levels:
            _show_level(listing, level, variables, is_centroid, "short" in options)
    history = result.tables()["history"]
    columns = [
        numbers(heading, history[key], fixed(decimals), missing="")
        for key, (heading, decimals, _) in _HISTORY.items()
        if not (is_centroid and "eigenvalue" in key)
    ]
    listing.table("Summary of the Levels", [counting("Number of Clusters", len(history)), *columns])


def _show_level(
    listing: Listing, level: Level, variables: Column, is_centroid: bool, is_short: bool
) -> None:
    k, tables = len(level), level_tables(level, pd.Index(variables.cells))
    clusters, fits = tables["clusters"], tables["r2_with_components"]
    second = numbers("Second Eigenvalue", clusters["second_eigenvalue"], fixed(4), missing="")
    listing.table(
        f"Cluster Summary for {k:,} {'Cluster' if k == 1 else 'Clusters'}",
        [
            counting("Cluster", k),
            numbers("Members", clusters["size"], WHOLE),
            numbers("Cluster Variation", clusters["variation"], best(8)),
            numbers("Variation Explained", clusters["explained"], best(8)),
            numbers("Proportion Explained", clusters["proportion"], fixed(4)),
            *([] if is_centroid else [second]),
        ],
    )
    explained = clusters["explained"].sum()
    listing.say(
        f"Total variation explained = {best(8)(explained)} Proportion = "
        f"{fixed(4)(explained / clusters['variation'].sum())}"
    )
    if k == 1:
        return
    listing.table(
        f"R-squared with {k} Clusters",
        [
            numbers("Cluster", fits["cluster"], WHOLE),
            words("Variable", fits.index),
            numbers("Own Cluster", fits["own_r2"], fixed(4)),
            numbers("Next Closest", fits["next_r2"], fixed(4)),
            numbers("1-R**2 Ratio", fits["r2_ratio"], fixed(4)),
        ],
    )
    if is_short:
        return
    for key, title, first in (
        ("scoring_coefficients", "Standardized Scoring Coefficients", variables),
        ("structure", "Cluster Structure", variables),
        ("correlations_of_components", "Inter-Cluster Correlations", counting("Cluster", k)),
    ):
        values = tables[key].to_numpy()
        listing.table(title, [first, *matrix(range(1, k + 1), values, _eight_wide(values))])


def _statistics(
    result: VariableClusters, names: list[str], simple: dict[str, Floats]
) -> pd.DataFrame:
    """OUTSTAT=: the correlations, and then each level's clusters, by _NCL_ and _TYPE_."""

    def rows(k: float, kind: str, labels: list[str], values: Any) -> pd.DataFrame:
        values = np.atleast_2d(np.asarray(values, float))
        marks = pd.DataFrame({"_NCL_": float(k), "_TYPE_": kind, "_NAME_": labels})
        return pd.concat([marks, pd.DataFrame(values, columns=names[: values.shape[1]])], axis=1)

    parts = [
        rows(np.nan, kind, [""], simple[kind]) for kind in ("MEAN", "STD", "N") if kind in simple
    ]
    parts.append(rows(np.nan, "CORR", names, _correlations(result)))
    for k, level in enumerate(result.levels, 1):
        tables = level_tables(level, pd.Index(names))
        clusters, fits = tables["clusters"], tables["r2_with_components"].loc[names]
        components = [f"CLUS{place + 1}" for place in range(k)]
        parts += [
            rows(k, "MEMBERS", [""], clusters["size"]),
            rows(k, "VAREXP", [""], clusters["explained"]),
            rows(k, "PROPOR", [""], clusters["proportion"]),
            rows(k, "GROUP", [""], fits["cluster"]),
            rows(k, "RSQUARED", [""], fits["own_r2"]),
            rows(k, "SCORE", components, tables["scoring_coefficients"].T),
            rows(k, "STRUCTUR", components, tables["structure"].T),
            rows(k, "CCORR", components, tables["correlations_of_components"]),
        ]
    return stacked([as_columns(part) for part in parts])


def _nodes(result: VariableClusters, names: list[str]) -> pd.DataFrame:
    """OUTTREE=. A cluster's _NCL_ and statistics come from the last level before it is split."""
    history, levels = result.tables()["history"], result.levels
    clusters: dict[tuple[int, ...], dict[str, Any]] = {}
    owner = [""] * len(names)  # The smallest cluster so far that holds each variable
    for k, level in enumerate(levels, 1):
        statistics = {name: history.loc[k, key] for key, (_, _, name) in _HISTORY.items() if name}
        for members in (tuple(cluster.members) for cluster in level):
            new = {"_NAME_": f"CLUS{len(clusters) + 1}", "_PARENT_": owner[members[0]]}
            node = clusters.setdefault(members, new)
            node |= {"_NCL_": k, **statistics}
            for variable in members:
                owner[variable] = node["_NAME_"]
    whole = {"_NCL_": len(names), "_VAREXP_": levels[0][0].variation, "_PROPOR_": 1, "_MINPRO_": 1}
    leaves = [
        {"_NAME_": name, "_PARENT_": parent, **whole, "_MAXEIG_": 0, "_MAXRAT_": 0}
        for name, parent in zip(names, owner, strict=True)
    ]
    return pd.DataFrame([*leaves, *reversed(clusters.values())])


VARCLUS = Procedure(
    "VARCLUS",
    _varclus,
    {
        "outstat": OUTPUT,
        "outtree": OUTPUT,
        "maxclusters maxc": whole(1),
        "maxeigen": NOT_NEGATIVE,
        "proportion percent": number(
            t"a share, or a percentage up to 100", lambda x: 0 <= x <= 100
        ),
        "maxiter": whole(0),
        "maxsearch": whole(0),
        **dict.fromkeys(["centroid", "covariance cov", "hierarchy hi", "corr c", "simple s"], FLAG),
        **dict.fromkeys(["short", "summary", "noprint"], FLAG),
        "plots trace": COSMETIC,
    },
    ("var", "freq"),
)
