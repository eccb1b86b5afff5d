"""A command imports only what it uses."""

import pickle
import subprocess
import sys

import pytest

import julei as jl


def modules_after(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return set(ended.stderr.splitlines()[-1].split())


def modules_after_command(*words):
    return modules_after(f"from julei.cli.app import run; assert run({list(words)}) == 0")


def test_importing_the_package_imports_nothing_else():
    assert modules_after("import julei; dir(julei)") - modules_after("") == {"julei"}


@pytest.mark.parametrize("line", ["", "--help", "--version", "--lang zh -h"])
def test_help_and_version_load_no_heavy_library(line):
    assert not modules_after_command(*line.split()) & {"numpy", "pandas", "cyclopts"}


def test_a_tree_loads_no_other_family_and_no_other_output(examples):
    loaded = modules_after_command("hierarchical", str(examples / "us_arrests.csv"), "-k", "3")
    assert not loaded & {"dask", "matplotlib", "lark", "jinja2", "numba", "rich.console"}
    others = ("sas", "fuzzy", "variables", "present.report", "present.plot", "cli.scheduler")
    assert not loaded & {f"julei.{name}" for name in others}


def test_lazy_names_behave_as_plain_ones():
    names = {}
    exec("from julei import *", names)
    assert set(jl.__all__) <= set(dir(jl))
    assert all(names[name] is getattr(jl, name) for name in jl.__all__)
    assert pickle.loads(pickle.dumps(jl.kmeans)) is jl.kmeans
    assert callable(jl.plot.dendrogram)
