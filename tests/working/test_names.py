"""The working calls the clusters what the result calls them."""

from dataclasses import replace

import julei as jl
from julei.present.analysis import analysis_of

FIVE = [1, 2, 6, 8, 11]


def working(result):
    """The larger values come first, and are named hi."""
    analysis = replace(analysis_of(result, None), shows_steps=True)
    return analysis.sorted_by(None, False).renamed(["hi", "lo"]).working


def test_kmeans():
    found = working(jl.kmeans(FIVE, 2, algorithm="lloyd", init="first"))
    last = list(found.tables().values())[-1]
    assert last.iloc[:, 0].round(2).to_dict() == {"hi": 8.33, "lo": 1.5}
    assert "hi = {3, 4, 5}" in str(found)
    assert "G1" not in str(found)


def test_leader():
    table = working(jl.leader(FIVE, radius=5.5)).tables()["leader_distances"]
    assert table.iloc[-1].to_dict() == {"hi": 3, "lo": 10}


def test_fisher():
    for result in (jl.segment(FIVE, 3), jl.breaks(FIVE[::-1], 3)):
        analysis = replace(analysis_of(result, 2), shows_steps=True).renamed(["lo", "hi"])
        table = analysis.working.tables()["trace_back_2"]
        assert table["from"].to_dict() == {"hi": 3, "lo": 1}
