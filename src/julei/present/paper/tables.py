"""Which of a result's tables a paper shows, in which order, and how much of each."""

from collections.abc import Sequence

import pandas as pd

from julei.assess.profiles.description import ON_DAGGERS
from julei.present.paper.blocks import Table
from julei.present.paper.fitting import fits, turned
from julei.present.paper.numbers import needs_rounding, rounded, typeset
from julei.text.tables import Column, columns_of, is_step
from julei.text.wording import Phrase, current_language, heading, title

# A table that is named in neither list comes last, so that a new one is never lost.
_ORDER = (
    "kmo_and_bartlett", "communalities", "eigenvalues", "loadings", "methods", "agreement",
    "history", "levels", "edges", "losses",
    "criteria", "picks", "members", "runs", "classes", "indices", "mean_sd", "means",
    "centers_in_original_units", "centers", "anova", "variables", "crosstabs", "clusters",
)  # fmt: skip
_LEFT_TO_THE_WORKBOOK = {
    "labels", "traits", "initial_centers", "iterations", "diameters", "loss_table", "last_cuts",
    "relation", "scoring_coefficients", "preclusters",
}  # fmt: skip
# A table is left out if one of these says the same, and more.
_REPLACED_BY = {
    "centers": ("mean_sd", "means", "centers_in_original_units"),
    "centers_in_original_units": ("mean_sd", "means"),
    "means": ("mean_sd",),
    "scores": ("ranking",),
    "categories": ("crosstabs",),
    "variables": ("anova",),
    "history": ("levels", "edges"),
    "picks": ("members", "runs", "classes"),  # The methods paragraph gives the picks that counted.
}
# These have a row for each merge, and their last rows matter most.
BY_MERGE = ("history", "levels", "edges", "last_merges", "longest_edges")
_MINOR_IN_HISTORY = ["tie", "between_ss", "within_ss", "rmsstd", "expected_r2"]
_ALL_MERGES, _LAST_MERGES = 35, 15
_MOST_ROWS, _MOST_COLUMNS, _MOST_CELLS = 1000, 200, 12_000


def chosen(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """In the paper's order. The steps of the working are all kept, and come last."""

    def is_shown(key: str) -> bool:
        is_minor = key in _LEFT_TO_THE_WORKBOOK or key.endswith("_for_each_k")
        is_replaced = any(other in tables for other in _REPLACED_BY.get(key, ()))
        return not (is_minor or is_replaced or tables[key].empty)

    steps = {key: table for key, table in tables.items() if is_step(table)}
    keys = [key for key in dict.fromkeys([*_ORDER, *tables]) if key in tables and key not in steps]
    return {key: tables[key] for key in keys if is_shown(key)} | steps


def paper_table(key: str, number: int, frame: pd.DataFrame, notes: Sequence[Phrase] = ()) -> Table:
    """A table as text. Its note says so if it has only some of the rows or columns."""
    if is_step(frame):
        return Table(key, number, title(key), list(map(_typeset, columns_of(frame))))
    is_by_user = frame.attrs.get("headed_by_user")
    if not is_by_user:
        frame = frame.loc[:, frame.notna().any() & ~frame.columns.isin(_minor_columns(key))]
    shown, note = _abridged(key, frame)
    stubs = 2 if key == "crosstabs" or frame.attrs.get("indexed_by_user") else 1
    columns = columns_of(shown)
    if not is_by_user:
        for place, (name, values) in enumerate(shown.items(), len(columns) - shown.shape[1]):
            if needs_rounding(str(name), values):
                columns[place] = columns[place]._replace(cells=list(map(rounded, values)))
    columns = [_typeset(x, key == "mean_sd" and j >= stubs) for j, x in enumerate(columns)]
    is_wide = len(shown) < shown.shape[1] and not fits(columns)
    if is_by_user and frame.index.name == "cluster" and is_wide:
        names = [_cluster_heading(name) for name in columns[0].cells]
        columns = turned([columns[0]._replace(cells=names), *columns[1:]], heading("variable"))
    has_daggers = not frame.attrs.get("daggers", frozenset()).isdisjoint(shown.index)
    notes = [*notes, *([ON_DAGGERS] if has_daggers else []), *frame.attrs.get("notes", ())]
    space = "" if current_language() == "zh" else " "
    note = space.join(filter(None, dict.fromkeys([*map(str, notes), note])))
    return Table(key, number, _caption(key), columns, note, min(stubs, len(columns)))


def _minor_columns(key: str) -> list[str]:
    return _MINOR_IN_HISTORY if key == "history" else []


def _abridged(key: str, frame: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    if key in BY_MERGE and len(frame) > _ALL_MERGES:
        note = Phrase(t"The last {_LAST_MERGES} of {len(frame):,} rows are shown.")
        return frame.iloc[-_LAST_MERGES:], str(note)
    columns = min(frame.shape[1], _MOST_COLUMNS)
    rows = min(len(frame), _MOST_ROWS, _MOST_CELLS // max(1, columns))
    if (rows, columns) == frame.shape:
        return frame, ""
    note = Phrase(
        t"The first {rows:,} × {columns:,} of {len(frame):,} × {frame.shape[1]:,} entries are "
        t"shown. The workbook (.xlsx) has them all."
    )
    return frame.iloc[:rows, :columns], str(note)


def _typeset(column: Column, holds_means: bool = False) -> Column:
    if not (column.is_number or holds_means):
        return column
    return column._replace(cells=list(map(typeset, column.cells)))


def _cluster_heading(name: str) -> str:
    return str(Phrase(t"Cluster {name}")) if name.isdigit() else name


def _caption(key: str) -> str:
    """A table's title, in full where the short one would not stand alone."""
    captions = {
        "history": Phrase("The merging of the clusters, step by step"),
        "criteria": Phrase("Criteria for each number of clusters"),
        "members": Phrase("Size and members of each cluster"),
        "mean_sd": Phrase("Mean ± standard deviation of each variable in each cluster"),
        "centers": Phrase("Center of each cluster"),
        "centers_in_original_units": Phrase("Center of each cluster, in the original units"),
        "clusters": Phrase("Statistics of each cluster"),
        "variables": Phrase("Variation of each variable between and within the clusters"),
        "methods": Phrase("Comparison of the linkages"),
        "agreement": Phrase("Agreement between the linkages (adjusted Rand index)"),
    }
    return str(captions.get(key) or title(key))
