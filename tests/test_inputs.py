"""Small files of the kinds that people have, each with its right result or refusal."""

import json
from pathlib import Path

import pandas as pd
import pytest

from tests.support import as_sets

FOLDER = Path(__file__).with_name("inputs")
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=[case["file"] for case in CASES])
def test_the_command_gives_the_right_groups_or_says_why_not(julei, case):
    command, *flags = case["run"].split()
    status, out, err = julei(command, FOLDER / case["file"], *flags, "-o", "out.csv")
    if "refuse" in case or (status and "or_refuse" in case):
        assert status == 2
        assert case.get("refuse", case.get("or_refuse")) in err.partition("error:")[2]
        return
    assert status == 0, err
    rows = pd.read_csv("out.csv", dtype=str)
    clusters = rows.get("cluster_new", rows["cluster"])
    if "labels" in case:
        assert pd.factorize(clusters)[0].tolist() == case["labels"]
    elif "members" in case:
        groups = rows.iloc[:, 0].groupby(clusters).agg(list)
        assert as_sets(groups) == as_sets(case["members"])
    elif "rows" in case:
        assert clusters.count() == case["rows"]
    else:
        (variables,) = [line for line in out.splitlines() if line.startswith("Variables")]
        assert case["not_variable"] not in variables
