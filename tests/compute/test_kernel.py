import errno
import gc
import signal
import subprocess
import sys
import textwrap

import numba.core.caching
import numpy as np
import pytest

from julei.compute import kernel, progress


def python(code, folder):
    command = [sys.executable, "-B", "-c", textwrap.dedent(code)]
    return subprocess.check_output(command, cwd=folder, text=True).split()


def total(values):
    result = 0.0
    for value in values:
        result += value
    return result


def test_a_small_job_does_not_import_numba(examples):
    code = """
        import sys, julei as jl
        tree = jl.hierarchical(jl.read("us_arrests.csv"), scale="zscore")
        repr(tree), tree.cut(3).tables(), tree.cophenetic_correlation
        print(*{"numba", "scipy", "matplotlib"} & set(sys.modules))
    """
    assert python(code, examples) == []


def test_many_small_calls_switch_to_compiled_code():
    summing, values = kernel.kernel(total), np.arange(100.0)
    assert summing.sized(100) == summing.interpreted
    assert {summing.sized(100)(values) for _ in range(20_000)} == {4950}
    assert summing.sized(100) == summing.compiled


def test_with_nowhere_to_cache_it_still_compiles(monkeypatch):
    def read_only(self):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", read_only)
    assert kernel.kernel(total).compiled(np.ones(3)) == 3


def test_an_edit_to_a_callee_in_another_file_misses_the_cache(tmp_path):
    package = tmp_path / "sample"
    package.mkdir()
    header = "from julei.compute.kernel import inner, kernel\n"
    (package / "entry.py").write_text(
        f"{header}from sample.callee import g\n@kernel\ndef f(): return g()"
    )
    for value in "12":
        (package / "callee.py").write_text(f"{header}@inner\ndef g(): return {value}")
        assert python("from sample.entry import f; print(f.compiled())", tmp_path) == [value]


def test_a_full_disk_under_the_cache_does_not_stop_it(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(numba.core.caching.Cache, "load_overload", lambda *_: None)
    monkeypatch.setattr(numba.core.caching.Cache, "save_overload", full)
    summing = kernel.kernel(total)
    assert (summing.compiled(np.ones(3)), summing.compiled(np.arange(4))) == (3, 6)


@pytest.fixture
def cold(monkeypatch, tmp_path):
    """An empty cache, in a process that has not yet said that it compiles and is quick to."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(kernel, "_SECONDS_PER_WAIT", 0.001)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_seconds_compiling", 0.0)


@pytest.mark.parametrize("extension", ["nbi", "nbc"])
def test_a_damaged_cache_file_is_compiled_again_and_mended(extension, cold, tmp_path):
    def is_loaded():
        summing = kernel.kernel(total)
        assert summing.compiled(np.ones(3)) == 3
        return bool(summing._dispatcher.stats.cache_hits)

    assert not is_loaded()
    (file,) = tmp_path.rglob(f"*.{extension}")
    whole = file.read_bytes()
    half = len(whole) // 2
    one_bit = whole[:half] + bytes([whole[half] ^ 1]) + whole[half + 1 :]
    for damaged in (b"", whole[:half], bytes(len(whole)), one_bit):
        file.write_bytes(damaged)
        assert (is_loaded(), is_loaded()) == (False, True)


@pytest.mark.parametrize(("wanted", "lines"), [(None, 1), (False, 0)])
def test_it_says_once_that_it_compiles_even_off_a_terminal(wanted, lines, cold, capsys):
    with progress.shown(wanted):
        summing = kernel.kernel(total)
        summing.compiled(np.ones(3)), summing.compiled(np.arange(3))
    said = capsys.readouterr().err.splitlines()
    assert [line.endswith("once after installing.") for line in said] == [True] * lines


def test_loading_from_the_cache_is_not_called_compiling(cold, capsys):
    with progress.shown(False):
        kernel.kernel(total).compiled(np.ones(3))
    assert kernel.kernel(total).compiled(np.ones(3)) == 3
    assert capsys.readouterr().err == ""


def test_ctrl_c_is_heard_while_compiling_for_new_types_too(cold, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    summing = kernel.kernel(total)
    summing.compiled(np.ones(3))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(progress, "report_compiling", interrupt)
        summing.compiled(np.arange(3))
    assert summing.compiled(np.arange(3)) == 3
    assert gc.isenabled()


def two_arrays(steps):
    first = np.ones(1)
    for _ in range(steps):
        first[0] = np.sqrt(first[0] + 1)
    return first, np.ones(1)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timers")
def test_ctrl_c_during_a_kernel_that_returns_arrays_is_still_ctrl_c():
    work = kernel.kernel(two_arrays).compiled
    work(1)
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        while True:
            work(10_000_000)
    signal.signal(signal.SIGALRM, usual)
