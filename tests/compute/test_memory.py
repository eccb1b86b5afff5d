import subprocess
import sys

import pytest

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
        import psutil, resource, julei as jl
        most = psutil.Process().memory_info().{taken} + 300_000_000
        resource.setrlimit(resource.{limit}, (most, most))
        jl.distances(range(20_000))
    """
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert (
        "InputError: The distance matrix would take 1.6 GB for 20,000 objects, and 0.3 GB" in said
    )
