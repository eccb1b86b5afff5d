import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei.assess.silhouette import silhouettes
from julei.compute import memory

MB = 10**6


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Stands in for /proc and /sys with the given files."""

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(memory, "_ROOT", tmp_path)
    return write


def group(path, limit, use, statistics=""):
    files = {"memory.max": limit, "memory.current": use, "memory.stat": statistics}
    return {f"sys/fs/cgroup/{path}/{name}": text for name, text in files.items()}


@pytest.mark.parametrize(
    ("groups", "room"),
    [
        (group("", 100 * MB, 40 * MB), 60),
        (group("jobs", 100 * MB, 90 * MB) | group("jobs/7", "max", MB), 10),
        (group("jobs", 100 * MB, 50 * MB) | group("jobs/7", 30 * MB, 10 * MB), 20),
        (group("jobs/7", 50 * MB, 0) | group("jobs/8", MB, 0), 50),
        (group("jobs/7", 90 * MB, 90 * MB, f"anon 9\nactive_file {MB}\ninactive_file {7 * MB}"), 8),
        (group("jobs/7", 50 * MB, 60 * MB), 0),
    ],
    ids=["container", "parent", "own", "not a sibling", "cached files", "over the limit"],
)
def test_the_tightest_cgroup_binds(system, groups, room):
    system({"proc/self/cgroup": "0::/jobs/7", **groups})
    assert memory.available() == pytest.approx(0.9 * room * MB)


def test_the_first_version_of_cgroups(system):
    folder = "sys/fs/cgroup/memory/slurm"
    system({
        "proc/self/cgroup": "5:cpu,cpuacct:/\n4:memory:/slurm/job:1\n0::/",
        f"{folder}/memory.limit_in_bytes": 100 * MB,
        f"{folder}/memory.usage_in_bytes": 80 * MB,
        f"{folder}/memory.stat": f"inactive_file {MB}\ntotal_inactive_file {30 * MB}",
    })  # fmt: skip
    assert memory.available() == pytest.approx(0.9 * 50 * MB)


def test_without_cgroups_the_machine_binds(system):
    assert 100 * MB < memory.available() < 1e15


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's ulimit")
@pytest.mark.parametrize(("limit", "taken"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_a_ulimit_binds(limit, taken):
    code = f"""if True:
        import psutil, resource
        from julei import distances
        most = psutil.Process().memory_info().{taken} + 300_000_000
        resource.setrlimit(resource.{limit}, (most, most))
        distances(range(20_000))
    """
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert (
        "InputError: The distance matrix would take 1.6 GB for 20,000 objects, and 0.3 GB" in said
    )


TALL = np.random.default_rng(0).random((20_000, 2))
WIDE = TALL.reshape(8, -1)
OVERSIZED = {
    "distances": lambda: jl.distances(TALL),
    "their square": lambda: jl.distances(TALL[:3500]).square,
    "a given matrix": lambda: jl.Distances.from_matrix(
        np.broadcast_to(np.float32(0), (5000, 5000))
    ),
    "similarities": lambda: jl.similarities(TALL, "cosine"),
    "flexible linkage": lambda: jl.hierarchical(TALL, "flexible"),
    "another metric": lambda: jl.hierarchical(TALL, metric="cityblock"),
    "a function as metric": lambda: jl.hierarchical(TALL, metric=np.dot),
    "neighbours only": lambda: jl.hierarchical(TALL, "average", ordered=True),
    "variables": lambda: jl.hierarchical(TALL.reshape(4, -1), of="variables"),
    "density": lambda: jl.hierarchical(TALL, "density", neighbors=5000),
    "compare": lambda: jl.compare(TALL, 3),
    "varclus": lambda: jl.varclus(WIDE),
    "a discriminant rule": lambda: jl.hierarchical(WIDE).cut(2).predict(WIDE, "linear"),
    "fastclus": lambda: jl.kmeans(TALL, 10_000, init="fastclus"),
    "kmeans_path": lambda: jl.kmeans_path(TALL, 10_000),
    "fuzzy_cmeans": lambda: jl.fuzzy_cmeans(TALL, 10_000),
    "a fuzzy closure": lambda: jl.fuzzy_equivalence(TALL[:3000]).closure,
    "segment": lambda: jl.segment(TALL, 10_000),
    "diameters": lambda: jl.segment(TALL[:3000], 2).diameters,
}


@pytest.mark.parametrize("job", OVERSIZED.values(), ids=OVERSIZED)
def test_in_a_small_container_an_oversized_job_is_refused(job, system):
    system({"proc/self/cgroup": "0::/", **group("", 500 * MB, 420 * MB)})
    with pytest.raises(jl.InputError, match=r"would take [\d,.]+ GB.* 0.1 GB is free"):
        job()


def peak_of(job):
    """The job's answer, and the most bytes that it held."""
    tracemalloc.start()
    try:
        return job(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_advice_on_a_wide_table_takes_little_memory():
    x = np.random.default_rng(0).normal(size=(20, 16_000)) + (np.arange(20) >= 10)[:, None]
    tree, runs = jl.hierarchical(x), jl.segment(x, 4)
    jl.choose_k(tree)  # The compiler is not what is measured.
    advice, peak = peak_of(lambda: jl.choose_k(tree))
    assert (advice.k, jl.choose_k(runs).k) == (2, 2)
    assert peak < 50 * MB


@pytest.mark.parametrize("missing", ["error", "pairwise"])
def test_the_representative_of_many_variables(missing):
    random = np.random.default_rng(0)
    x = random.normal(size=(12, 3000)) + random.normal(size=(12, 1))
    x[0, ::7] = np.nan if missing == "pairwise" else 0
    labels = np.zeros(3000, int)
    partition = jl.Partition.from_labels(x, labels, of="variables", missing=missing)
    means = ((pd.DataFrame(x).corr().to_numpy() ** 2).sum(axis=1) - 1) / 2999
    assert partition.representatives == [means.argmax()]
    table, peak = peak_of(lambda: partition.highlights()["members"])
    assert table["mean_r2"].item() == pytest.approx(means.max())
    assert peak < 8 * 3000**2 / 2


def test_the_rows_of_an_array_are_held_once_though_some_are_dropped(tmp_path):
    x = np.random.default_rng(0).normal(size=(6, 2)).round(3)
    x[[0, 4], [1, 0]] = np.nan
    expected, tree = x.copy(), jl.hierarchical(x, missing="drop")
    x[:] = 0
    table = tree.space.coordinates.table
    assert table.given.values is table.values
    jl.save(tree, tmp_path / "rows.csv", k=2)
    np.testing.assert_array_equal(pd.read_csv(tmp_path / "rows.csv")[["x1", "x2"]], expected)


def test_a_sample_of_silhouettes_does_not_copy_the_table():
    x = np.random.default_rng(0).normal(size=(100_000, 20))
    partition = jl.Partition.from_labels(x, x[:, 0] > 0)
    silhouettes(partition, 200)
    assert peak_of(lambda: silhouettes(partition, 200))[1] < x.nbytes / 4
