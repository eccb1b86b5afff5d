import re
import shutil
import subprocess
import sys

import pytest

import julei as jl
from julei.cli.commands import commands
from julei.cli.messages import quoted, with_flags


def test_version(julei):
    assert julei("--version") == (0, f"{jl.__version__}\n", "")


@pytest.mark.skipif(not shutil.which("bash"), reason="no bash")
def test_bash_completes_commands_and_choices(julei, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    assert julei("--install-completion", "--shell", "bash")[0] == 0

    def completed(line):
        words = f"COMP_WORDS=({line}); COMP_CWORD={len(line.split()) - 1}"
        script = f'. ~/.bashrc; {words}; _julei; echo "${{COMPREPLY[@]}}"'
        return subprocess.check_output(["bash", "-c", script], text=True).split()

    assert completed("julei kmeans-p") == ["kmeans-path"]
    assert completed("julei hierarchical table.csv --method ce") == ["centroid"]


@pytest.mark.parametrize("command", commands())
def test_every_flag_for_a_whole_number_refuses_a_fraction(command, julei):
    flags = commands()[command].load().flags
    for flag in (each.spellings[0] for each in flags if each.kind in (int, int | None)):
        said = f"julei: error: {flag} must be a whole number; got 2.7.\n"
        assert julei(command, "a.csv", flag, "2.7") == (2, "", said)


def test_a_whole_number_may_be_spelt_in_any_way(julei, examples):
    file = examples / "us_arrests.csv"
    assert julei("kmeans", file, "-k", "2.7")[0] == 2
    assert julei("kmeans", file, "-k", "3.0", "--seed", "1e3") == julei(
        "kmeans", file, "-k", 3, "--seed", 1000
    )


@pytest.mark.parametrize(
    ("option", "given", "meant"),
    [
        ("metric", "manhattan", "cityblock"), ("metric", "Manhatten", "cityblock"),
        ("metric", "l1", "cityblock"), ("metric", "maximum", "chebyshev"),
        ("metric", "hamming", "matching"), ("metric", "pearson", "correlation"),
        ("metric", "SEUCLID", "sqeuclidean"), ("metric", "spearman", None),
        ("metric", "haversine", None), ("method", "ward.D2", "ward"),
        ("method", "upgma", "average"), ("method", "WPGMC", "median"),
        ("method", "ward.D", None), ("method", "waverage", None), ("method", "kmeans", None),
        ("scale", "standardize", "zscore"), ("scale", "min-max", "range"),
        ("missing", "listwise", "drop"),
    ],
)  # fmt: skip
def test_names_from_other_programs_are_answered_with_ours(option, given, meant, julei):
    with pytest.raises(jl.InputError) as raised:
        jl.hierarchical([1, 2, 4], **{option: given})
    for message in (str(raised.value), julei("hierarchical", "a.csv", f"--{option}", given)[2]):
        assert re.findall(r"Did you mean .(\w+)", message) == ([meant] if meant else [])


def test_so_are_their_commands_and_flags(julei):
    assert "Did you mean 'hierarchical'?" in julei("hclust", "a.csv")[2]
    assert "Did you mean '--scale'?" in julei("kmeans", "a.csv", "--standardize")[2]
    assert "--no-squared" in julei("hierarchical", "a.csv", "--method", "ward.D")[2]


@pytest.mark.parametrize(
    ("platform", "line", "flag"),
    [
        ("linux", r"""'C:\a.csv' 'a b\' 'x&y' '5"' '' 2.5""", "--id 'my id'"),
        ("win32", r'''C:\a.csv "a b\\" "x&y" "5""" "" 2.5''', '--id "my id"'),
    ],
)
def test_commands_are_quoted_for_the_platform(platform, line, flag, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        said = quoted([r"C:\a.csv", "a b\\", "x&y", '5"', "", "2.5"]), with_flags('`id="my id"`')
    assert said == (line, flag)
