"""No input is ever written over, and no job leaves some of its files replaced."""

import errno
import io
import shutil
import subprocess
import sys
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib as mpl
import pandas as pd
import pytest

import julei as jl
from julei.present.formats.atomic import write_all
from julei.present.outputs import FORMATS
from julei.present.save import check_outputs

LOCKED = PermissionError(errno.EACCES, "The file is being used by another process")


@pytest.fixture
def home(examples, tmp_path, monkeypatch):
    """A home folder with the input a.csv, which must stay as it is."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(examples / "us_arrests.csv", "a.csv")
    yield tmp_path
    assert (tmp_path / "a.csv").read_bytes() == (examples / "us_arrests.csv").read_bytes()


def is_refused(ended):
    return ended[0] == 2 and "it is the input" in ended[2]


@pytest.mark.parametrize("name", ["a.csv", "~/a.csv", "sub/../a.csv", "soft.csv", "hard.csv"])
def test_no_spelling_of_the_input_is_written(name, home, julei):
    Path("sub").mkdir()
    Path("soft.csv").symlink_to("a.csv")
    Path("hard.csv").hardlink_to("a.csv")
    for given, output in ((name, "a.csv"), ("a.csv", name)):
        assert is_refused(julei("kmeans", given, "-k", 2, "-o", output))
        with pytest.raises(jl.InputError, match="it is the input"):
            jl.save(jl.kmeans(jl.read(given), 2), output)


def test_nor_is_the_file_behind_standard_input(home, julei, monkeypatch):
    with Path("a.csv").open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert is_refused(julei("kmeans", "-", "-k", 2, "-o", "a.csv"))
    Path("b.csv").touch()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("a.csv").read_bytes())))
    assert julei("kmeans", "-", "-k", 2, "-o", "b.csv")[0] == 0


def test_nor_is_a_model_or_a_name_made_for_a_group(home, julei):
    assert julei("kmeans", "a.csv", "-k", 2, "-o", "~/m.json")[0] == 0
    Path("m.csv").symlink_to("m.json")
    assert is_refused(julei("predict", "~/m.json", "a.csv", "-o", "m.csv"))
    with pytest.raises(jl.InputError, match="it is the input"):
        jl.save(jl.load("~/m.json"), "m.json")
    pd.DataFrame({"g": list("AAABBB"), "x": [1.5, 7, 2, 9, 3, 4]}).to_csv("d-B.csv", index=False)
    assert is_refused(julei("distances", "~/d-B.csv", "--by", "g", "--id", "none", "-o", "d.csv"))
    assert not Path("d-A.csv").exists()


@pytest.mark.parametrize("parts", ["parts", "~/parts", "parts/*.parquet", "**/*.parquet"])
def test_nor_is_a_parquet_part(parts, home, julei):
    Path("parts").mkdir()
    jl.read("a.csv").to_parquet("parts/0.parquet")
    Path("out.csv").symlink_to("parts/0.parquet")
    assert is_refused(julei("kmeans", parts, "-k", 2, "--scheduler", "local", "-o", "out.csv"))
    Path("parts/earlier.csv").touch()
    check_outputs([Path("parts/earlier.csv")], parts)


@pytest.mark.parametrize(
    "fit",
    [
        jl.hierarchical, jl.spanning_tree, jl.fuzzy_equivalence, jl.distances, jl.similarities,
        jl.varclus, jl.segment,
        lambda x: jl.kmeans_path(x, 3),
        lambda x: jl.hierarchical(x, precluster=10),
        lambda x: jl.hierarchical(x, of="variables"),
        lambda x: jl.hierarchical(jl.distances(x)).cut(2),
        lambda x: jl.breaks(x["Murder"], 3),
        lambda x: jl.kmeans(x.iloc[:30, :2], 2),
        lambda x: jl.fuzzy_cmeans(x, 2),
        lambda x: jl.leader(x, 80),
        lambda x: jl.compare(x, 2, methods=["ward", "single"]),
        lambda x: jl.evaluate(x, [0, 1] * 25),
        lambda x: jl.choose_k(jl.hierarchical(x)),
    ],
)  # fmt: skip
def test_every_result_knows_the_file_that_it_came_from(fit, home):
    with pytest.raises(jl.InputError, match="it is the input"):
        jl.save(fit(jl.read("a.csv")), "a.csv")


def test_so_does_a_matrix(home, examples):
    shutil.copyfile(examples / "us_cities.csv", "d.csv")
    with pytest.raises(jl.InputError, match="it is the input"):
        jl.save(jl.hierarchical(jl.Distances.from_file("d.csv")), "d.csv", k=2)


def test_no_output_tells_where_the_input_lies(home):
    tree = jl.hierarchical(jl.read(home / "a.csv").iloc[:8])
    for extension in FORMATS:
        jl.save(tree, path := Path(f"out{extension}"), k=2)
        content = path.read_bytes()
        if extension == ".xlsx":
            with zipfile.ZipFile(path) as book:
                content = b"".join(map(book.read, book.namelist()))
        assert home.name.encode() not in content


def test_a_locked_file_is_found_before_the_input_is_read(home, julei, monkeypatch):
    def opened(path, *arguments, **keywords):
        if path.name == "b.xlsx":
            raise LOCKED
        return usual(path, *arguments, **keywords)

    Path("b.xlsx").touch()
    usual = Path.open
    monkeypatch.setattr(Path, "open", opened)
    status, _, err = julei("kmeans", "absent.csv", "-k", 2, "-o", "b.csv", "-o", "b.xlsx")
    assert (status, "Cannot write b.xlsx" in err, "Excel" in err) == (2, True, True)


def failing_moves(monkeypatch, numbers, error):
    usual, moves = Path.replace, []

    def replace(path, target):
        moves.append(path)
        if len(moves) in numbers:
            raise error
        return usual(path, target)

    monkeypatch.setattr(Path, "replace", replace)


def write_four(folder):
    for name in "acd":
        (folder / name).write_text(f"old {name}")
    write_all({folder / name: lambda stream: stream.write(b"new") for name in "abcd"})


@pytest.mark.parametrize("error", [LOCKED, KeyboardInterrupt()])
@pytest.mark.parametrize("move", range(1, 7))
def test_whichever_move_fails_the_earlier_files_come_back(move, error, tmp_path, monkeypatch):
    failing_moves(monkeypatch, [move], error)
    with pytest.raises(jl.InputError if error is LOCKED else KeyboardInterrupt) as raised:
        write_four(tmp_path)
    assert error is not LOCKED or f"{tmp_path / 'aabccd'[move - 1]}:" in str(raised.value)
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {n: f"old {n}" for n in "acd"}


def test_without_a_failure_nothing_else_stays(tmp_path):
    write_four(tmp_path)
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == dict.fromkeys("abcd", "new")


def test_a_file_that_cannot_be_put_back_is_kept_and_named(tmp_path, monkeypatch):
    failing_moves(monkeypatch, [6, 7], LOCKED)
    with pytest.raises(jl.InputError, match="Its earlier content is in") as raised:
        write_four(tmp_path)
    (kept,) = tmp_path.glob("*.old")
    assert (kept.read_text(), kept.name in str(raised.value)) == ("old c", True)
    assert (tmp_path / "a").read_text() == "old a"


def test_dask_may_read_files_while_a_result_is_saved(home):
    script = """
import dask.dataframe as dd, julei as jl
rows = dd.from_map(lambda file: jl.read(file).reset_index(drop=True), ["a.csv"] * 2)
tree = jl.hierarchical(rows, precluster=8)
jl.plot.scatter(tree), jl.plot.silhouette(jl.kmeans(rows, 2))
for extension in [".csv", ".xlsx", ".html", ".docx", ".json", ".nwk", ".png"]:
    jl.save(tree, "out" + extension, k=2)"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=100)  # Or it waits forever.
    assert len(pd.read_csv("out.csv")) == 100


def test_threads_that_save_and_draw_leave_the_settings_as_they_were(home):
    tree = jl.hierarchical(jl.read("a.csv").iloc[:6])

    def work(number):
        jl.read("a.csv")
        if number % 4 == 3:
            jl.plot.dendrogram(tree, 2, ax=mpl.figure.Figure().add_subplot())
        else:
            jl.save(tree, f"{number}.{('svg', 'pdf', 'xlsx')[number % 4]}", k=2)

    list(map(work, range(4)))  # Importing a library may add a filter for good.
    filters, settings = list(warnings.filters), dict(mpl.rcParams)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(4, 20)))
    assert (warnings.filters, dict(mpl.rcParams)) == (filters, settings)
    assert len({Path(f"{number}.svg").read_bytes() for number in range(0, 20, 4)}) == 1
