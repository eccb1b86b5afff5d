import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import julei as jl
from julei.compute import progress
from julei.compute.threads import Job, in_blocks, interruptibly


def blocks(_=None):
    return in_blocks(lambda start, stop: (start, stop), 10, 4, t"Counting")


def test_blocks_come_back_in_order_for_callers_on_many_threads():
    with ThreadPoolExecutor(4) as callers:
        assert list(callers.map(blocks, range(40))) == [[(0, 4), (4, 8), (8, 10)]] * 40


def test_an_error_in_a_block_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        in_blocks(lambda start, stop: 1 / (start - 7), 9, 1, None)


def test_only_long_work_leaves_the_callers_thread():
    assert interruptibly(threading.get_ident, 1e3) == threading.get_ident()
    assert interruptibly(threading.get_ident, 1e12) != threading.get_ident()


def last_height(seed):
    return jl.hierarchical(np.random.default_rng(seed).normal(size=(2500, 2))).linkage[-1, 2]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
def test_after_a_fork():
    expected = last_height(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(last_height, [0]).get(120) == expected


@pytest.mark.parametrize(
    ("wanted", "quiet", "shown"), [(True, 0, True), (True, 60, False), (None, 0, False)]
)
def test_progress_shows_only_for_long_work_and_only_if_wanted(
    wanted, quiet, shown, capsys, monkeypatch
):
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet)
    with Job(1, wanted).running():
        blocks()
    assert ("Counting, 0 s (" in capsys.readouterr().err) == shown
