"""The table of methods is true, and one entry is all that a new method needs."""

import inspect
from pathlib import Path
from typing import Any

import pandas as pd
import pytest

import julei as jl
from julei.assess.describe import describe_classes
from julei.cli.flags import CUTS
from julei.methods import METHODS, Method, default_figure
from julei.present.figures import FIGURES
from julei.text.wording import Phrase


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_an_entry_agrees_with_its_function(method):
    public = getattr(jl, method.name.replace("-", "_"))
    # `jl.describe` takes a partition, where its command takes a table and a column of classes.
    assert method.function is (describe_classes if public is jl.describe else public)
    result = inspect.signature(method.function).return_annotation
    assert method.result == result.__name__
    assert method.figure in (None, *FIGURES)
    assert set(method.rare) <= set(method.keywords)
    assert bool(method.cut) == ("cut" in dir(result))
    if method.cut:
        assert set(method.cut) <= CUTS.keys() & inspect.signature(result.cut).parameters
    if method.cuts_from or method.is_family:
        assert "k" in method.for_each_k.cut


def test_the_default_figure_is_found_from_the_result():
    assert default_figure(jl.spanning_tree([1, 2, 9])) == "scatter"
    assert default_figure(jl.hierarchical([1, 2, 9])) == "dendrogram"
    assert default_figure(jl.hierarchical([1, 2, 9]).cut(2)) is None


def slices(data: Any, k: int, *, column: int = 0) -> jl.Partition:
    """Cut one variable into slices of equal width.

    Parameters
    ----------
    k
        The number of slices.
    column
        Which column to slice.
    """
    return jl.Partition.from_labels(data, pd.cut(data.iloc[:, column], k, labels=False).to_numpy())


def chain(data: Any, *, squared: bool = False) -> jl.Tree:
    """Single linkage.

    Parameters
    ----------
    squared
        Whether to square.
    """
    return jl.hierarchical(data, method="single", squared=squared)


@pytest.fixture
def toys(julei, monkeypatch):
    for name, more in {
        "slices": {"cuts_from": "chain", "rare": ("column",)},
        "chain": {"cut": ("k", "height"), "is_family": True},
    }.items():
        method = Method(name, f"{__name__}:{name}", Phrase(f"Toy {name}."), "a.csv -k 3", **more)
        monkeypatch.setitem(METHODS, name, method)
    values = [start + step / 7 for start in (0, 50, 100) for step in (0, 3, 1, 4, 2)]
    Path("a.csv").write_text("\n".join(["x", *map(str, values)]))


def test_a_new_entry_gets_its_help(julei, toys):
    assert "slices Toy slices." in " ".join(julei("--help")[1].split())
    page = " ".join(julei("slices", "--help")[1].split())
    assert page.startswith("Toy slices. Example: julei slices a.csv -k 3")
    assert "Less common: --column N Which column to slice. Default: 0." in page


@pytest.mark.parametrize("name", ["slices", "chain"])
def test_a_new_entry_gets_its_subcommand_and_automatic_k(name, julei, toys):
    status, out, _ = julei(name, "a.csv", "-o", "b.csv")
    assert (status, "k = 3" in out) == (0, True)
    assert pd.read_csv("b.csv")["cluster"].tolist() == [1] * 5 + [2] * 5 + [3] * 5
    assert julei(name, "a.csv", "-k", 2, "-o", "b.csv")[0] == 0
    assert pd.read_csv("b.csv")["cluster"].nunique() == 2


def test_a_new_family_is_offered_by_choose_k(julei, toys):
    advice = jl.choose_k(chain(jl.read("a.csv"), squared=True))
    assert julei("choose-k", "a.csv", "--family", "chain", "--squared")[1] == f"{advice}\n"
