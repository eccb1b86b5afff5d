"""What the paper says of the data: rows and variables, what was left out, and components."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from julei.data.objects import for_people
from julei.data.table import Table
from julei.measure.space import Space
from julei.present.paper.retelling import in_prose, listed
from julei.text.tables import texts
from julei.text.wording import Phrase
lazy from julei.assess.profiles.description import Description
lazy from julei.measure.principal.adequacy import adequacy_of

_UNPLACED = "All zeros or constant"
_MOST_VARIABLES, _MOST_ROWS = 30, 10  # That are named
_FREQUENCIES, _LEFT_OUT, _TOTAL = "The frequencies add", "Left out (", "A row that is named as a"


def on_table(space: Space, notes: list[Phrase]) -> Iterator[Phrase]:
    """The size of the table, and the summary's `notes` on it. A row counts by its frequency."""
    assert space.coordinates is not None
    table = space.coordinates.table
    rows, names = table.rows.represented, texts(for_people(table.variables.names))
    count = next((round(x.values["total"]) for x in notes if _is(x, _FREQUENCIES)), rows)
    if len(names) == 1:
        yield Phrase(t"The data were {count:,} observations of one variable, {names[0]}.")
    elif len(names) <= _MOST_VARIABLES:
        yield Phrase(
            t"The data were {count:,} observations of {len(names)} variables: {listed(names)}."
        )
    else:
        yield Phrase(
            t"The data were {count:,} observations of {len(names):,} variables, from {names[0]} "
            t"to {names[-1]}."
        )
    if table.rows.freq is not None:
        yield Phrase(t"They were given as {rows:,} rows, each with its frequency.")
    for note in notes:
        if _is(note, _LEFT_OUT):
            yield from _left_out(table, space.coordinates.embedding.missing)
        elif not (_is(note, _FREQUENCIES) or _is(note, _UNPLACED)):
            yield in_prose(note)


def _is(note: Phrase, start: str) -> bool:
    return note.template.startswith(start)


def _left_out(table: Table, missing: str) -> Iterator[Phrase]:
    """The rows with missing values, and then those that were left out for another reason."""
    assert table.rows.kept is not None
    left = np.delete(np.arange(len(table.rows.names)), table.rows.kept)
    names, gaps = for_people(table.rows.names)[left], table.source.iloc[left, table.used].isna()
    may_drop = missing in ("drop", "pairwise")
    has_gaps = (gaps.any if missing == "drop" else gaps.all)(axis=1).to_numpy() & may_drop
    for_gaps, reasons = Phrase("because of missing values"), []
    if table.rows.freq is not None:
        reasons.append(Phrase("for a frequency that is 0 or missing"))
    if any(_is(remark, _TOTAL) for remark in table.remarks):
        reasons.append(Phrase("for summing up the others"))
    if any(_is(remark, _UNPLACED) for remark in table.remarks):
        reasons.append(Phrase("for being all zeros or constant"))
    if not reasons:
        has_gaps[:] = True
    elif may_drop and table.na is not None:  # The source still holds the codes of missing values.
        reasons.append(for_gaps)
    if has_gaps.any():
        yield _were_left_out(names[has_gaps], for_gaps)
    if not has_gaps.all():
        why, *others = reasons
        for other in others:
            why = Phrase(t"{why}, or else {other}")
        yield _were_left_out(names[~has_gaps], why)


def _were_left_out(names: pd.Index, why: Phrase) -> Phrase:
    if len(names) > _MOST_ROWS:
        return Phrase(t"Another {len(names):,} rows were left out {why}.")
    which = listed(texts(names))
    if len(names) == 1:
        return Phrase(t"Another row ({which}) was left out {why}.")
    return Phrase(t"Another {len(names)} rows ({which}) were left out {why}.")


def on_components(space: Space | None) -> Iterator[Phrase]:
    """That components were clustered, and whether the variables suit them."""
    if space is None or space.axes is None or space.coordinates is None:
        return
    yield Phrase("The variables were then summarized by principal component analysis.")
    table = space.coordinates.table
    if len(table.rows) == table.rows.represented:  # Otherwise only a sample is at hand.
        names = texts(for_people(table.variables.names))
        yield in_prose(adequacy_of(space.coordinates.located, table.rows, names).note())


def on_description(description: Description) -> Iterator[Phrase]:
    """The methods by which given clusters were compared."""
    count, k = description.sizes.sum(), len(description.clusters)
    yield Phrase(
        t"The data were {count:,.15g} observations, each already in one of {k:,} clusters."
    )
    if len(description.variables):
        yield Phrase(
            "Numeric variables were described by their mean and standard deviation in each "
            "cluster, and compared by one-way analysis of variance, with η² as the effect size."
        )
    if description.crosstabs:
        yield Phrase("Categories were tabulated against the clusters, and compared by the χ² test.")
    yield from map(in_prose, description.notes())
