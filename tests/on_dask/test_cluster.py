"""On a real cluster: a scheduler and worker processes, all on loopback."""

import os
import signal
import socket
import subprocess
import sys

import dask.array as da
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import julei as jl
from julei.cli import scheduler
from julei.dynamic.updates.run import BaseRun

LIMIT = 600e6  # Bytes for each of the two workers


@pytest.fixture(scope="module")
def client():
    workers = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": LIMIT}
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**workers, **where) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def parts(frame, tmp_path):
    frame = frame.dropna().reset_index(drop=True)
    frame.insert(0, "id", 1000 * np.arange(len(frame)))
    (tmp_path / "parts").mkdir()
    for number in range(3):
        frame[number * 250 : (number + 1) * 250].to_parquet(tmp_path / f"parts/{number}.parquet")
    return frame


def test_the_same_answer_after_a_worker_is_killed(client, x, monkeypatch):
    expected = jl.kmeans(x, 5, init=x[:5], algorithm="lloyd")
    record, killed = BaseRun.record, []

    def record_and_kill(run, *step):
        record(run, *step)
        if len(run.shifts) == 3:
            held = client.has_what()
            busiest = max(held, key=lambda worker: len(held[worker]))
            killed.append(client.run(os.getpid)[busiest])
            os.kill(killed[0], signal.SIGKILL)

    monkeypatch.setattr(BaseRun, "record", record_and_kill)
    result = jl.kmeans(da.from_array(x, 150), 5, init=x[:5])
    assert len(killed) == 1
    assert killed[0] not in client.run(os.getpid).values()
    assert_array_equal(result.labels.compute(), expected.labels)
    assert_allclose(result.history, expected.history, atol=1e-12)


def test_more_data_than_the_workers_can_hold(client):
    """Two groups, whose rows alternate."""
    client.wait_for_workers(2)
    n, v = 5_000_000, 32
    data = da.random.default_rng(0).random((n, v), chunks=(62_500, v))
    data = data + (da.arange(n, chunks=62_500) % 2)[:, None]
    assert data.nbytes > 2 * LIMIT
    workers = set(client.nthreads())
    result = jl.kmeans(data, 2, init=np.full((2, v), [[0.3], [1.7]]))
    assert result.sizes.tolist() == [n // 2, n // 2]
    assert_allclose(result.centers, np.full((2, v), [[0.5], [1.5]]), atol=1e-3)
    assert result.labels[-4:].compute().tolist() == [0, 1, 0, 1]
    assert set(client.nthreads()) == workers


def test_the_command_on_a_running_cluster(client, julei, parts):
    on = ["--scheduler", client.scheduler.address]
    flags = ["-k", "3", "--copy", "n", "-o", "a.csv", "-o", "model.json", "-o", "report.html"]
    status, out, err = julei("kmeans", "parts/*.parquet", *flags, *on)
    assert (status, "Row names are from column id" in err) == (0, True)
    assert "Variables (3): a, b, c." in out
    rows, expected = pd.read_csv("a.csv"), jl.kmeans(parts[["a", "b", "c"]], 3)
    assert rows.columns.tolist() == [*parts.columns, "cluster", "distance"]
    assert_array_equal(rows["cluster"], expected.labels + 1)
    assert julei("predict", "model.json", "parts", "-o", "b.csv", *on)[0] == 0
    assert_array_equal(pd.read_csv("b.csv")["cluster"], rows["cluster"])
    status, out, _ = julei("fuzzy-cmeans", "parts", "--freq", "n", "--tol", "0.01", *on)
    assert (status, "k was chosen on a sample" in out) == (0, True)
    flags = ["--precluster", "20", "-o", "tree.html", "-o", "tree.xlsx", "-o", "tree.png"]
    assert julei("hierarchical", "parts", *flags, *on)[0] == 0
    for arguments, message in [
        (["kmeans", "none/*.parquet"], "Cannot read none/*.parquet"),
        (["kmeans", "a.csv"], "name Parquet files"),
        (["kmeans", "parts", "--by", "n"], "cannot be used with --scheduler"),
        (["hierarchical", "parts"], "needs --precluster"),
    ]:
        status, _, err = julei(*arguments, *on)
        assert (status, err.count("\n"), message in err) == (2, 1, True), err


def test_a_local_cluster_listens_only_on_loopback():
    with scheduler.connected("local"):
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        ports = [port for process in family for port in process.net_connections()]
        assert {port.laddr.ip for port in ports if port.status == "LISTEN"} == {"127.0.0.1"}


def test_the_command_starts_its_own_workers(parts, tmp_path):
    command = [sys.executable, "-m", "julei", "kmeans", "parts", "-k", "2", "--id", "id"]
    done = subprocess.run(
        [*command, "--scheduler", "local"], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert f"{len(parts)} rows in 2 clusters" in done.stdout


def test_a_scheduler_that_goes_away_gets_one_line(julei, parts, monkeypatch):
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with LocalCluster(n_workers=1, processes=False, **where) as cluster:
        monkeypatch.setattr(BaseRun, "record", lambda *_: cluster.close())
        flags = ["-k", "2", "--id", "id", "--scheduler", cluster.scheduler_address]
        status, _, err = julei("kmeans", "parts", *flags)
    assert (status, "went away" in err.splitlines()[-1]) == (2, True)


def test_an_unreachable_scheduler_or_a_missing_extra_gets_one_line(julei, monkeypatch):
    monkeypatch.setattr(scheduler, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        status, _, err = julei("kmeans", "parts", "--scheduler", address)
    assert (status, err.count("\n")) == (2, 1)
    assert f"No Dask scheduler answers at {address}" in err
    monkeypatch.setattr(scheduler, "find_spec", lambda name: None)
    status, _, err = julei("kmeans", "parts", "--scheduler", "local")
    assert (status, err) == (2, "julei: error: --scheduler needs Dask: pip install 'julei[dask]'\n")
