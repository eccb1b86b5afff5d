"""Calling kernels: what crosses the boundary, and what happens when no code is stored."""

import errno
import gc
import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest

from julei.compute import kernel, progress
from julei.compute.arrays import Floats, Ints
from julei.compute.native import compiler, loader, signatures, store


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.fixture
def compilations(monkeypatch):
    """The signatures that have been compiled in this test."""
    done, usual = [], compiler.compile_kernel
    monkeypatch.setattr(compiler, "compile_kernel", lambda *job: done.append(job[1]) or usual(*job))
    return done


@pytest.fixture
def quick_to_tell(monkeypatch):
    """A process that has not yet said that it compiles, and says so at once."""
    monkeypatch.setattr(kernel, "_SECONDS_PER_WAIT", 0.001)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_seconds_compiling", 0.0)


def total(values: Floats) -> float:
    result = 0.0
    for value in values.flat:
        result += value
    return result


class Job(NamedTuple):
    values: Floats
    shifts: Floats | None
    scale: float | None
    span: tuple[int, int]
    is_negated: bool


@kernel.kernel
def scale_into(job: Job, out: Floats) -> tuple[int, float, bool]:
    for i in range(job.span[0], job.span[1]):
        out[i] = -job.values[i] if job.is_negated else job.values[i]
    shifts, scale = job.shifts, job.scale
    if shifts is not None:
        out[0] += shifts[0]
    if scale is not None:
        out[0] *= scale
    return job.span[1], out[0], job.is_negated


@kernel.kernel
def two_arrays(size: int, steps: int) -> tuple[Floats, Ints]:
    if steps < 0:
        raise ValueError("The steps are negative.")
    first = np.ones((size, 3))
    for _ in range(steps):
        first[0, 0] = np.sqrt(first[0, 0] + 1)
    return first[:, :2], np.arange(size)


JOB = Job(np.array([1.0, 2.0]), np.array([10.0]), 2.0, (0, 2), True)


def test_a_large_job_does_not_import_numba(examples):
    code = """
import sys, numpy as np, julei as jl
x = np.random.default_rng(0).normal(size=(3000, 8))
tree = jl.hierarchical(x, scale="zscore")
repr(tree), tree.cut(3).tables(), tree.cophenetic_correlation, jl.kmeans(x, 5).tables()
print(*{"numba", "scipy", "matplotlib"} & set(sys.modules))
"""
    for _ in range(2):  # The first run compiles what has been edited since the build.
        printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == []


def test_tuples_numbers_and_none_cross_the_boundary(kernels):
    out = np.zeros(2)
    assert scale_into(JOB, out) == (2, 18.0, True)
    assert out.tolist() == [18, -2]
    plain = Job(JOB.values, None, None, (np.int32(0), np.int64(1)), np.False_)
    assert scale_into(plain, out=out) == (1, 1.0, False)
    assert scale_into(JOB._replace(scale=3), out) == (2, 27.0, True)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"values": [1.0, 2.0]}, "job.values takes ndarray"),
        ({"values": None}, "job.values takes ndarray"),
        ({"values": np.ones(2, ">f8")}, "an array of >f8"),
        ({"values": np.ones(2, object)}, "an array of object"),
        ({"span": (0, 1.5)}, "job.span.1 takes int"),
        ({"span": (0, 2**63)}, "job.span.1 takes int"),
        ({"span": (0,)}, "job.span takes 2 values"),
        ({"span": [0, 2]}, "job.span takes 2 values"),
        ({"scale": "2"}, "job.scale takes float"),
        ({"is_negated": None}, "job.is_negated takes bool"),
    ],
)
def test_a_wrong_argument_is_named(change, complaint):
    scale_into(JOB, np.zeros(2))
    with pytest.raises(TypeError, match=complaint):
        scale_into(JOB._replace(**change), np.zeros(2))


def test_too_few_arguments_are_refused():
    scale_into(JOB, np.zeros(2))
    with pytest.raises(TypeError, match="scale_into takes 2 values"):
        scale_into(JOB)


def test_another_kind_of_array_gets_code_of_its_own(compilations):
    summing, values = kernel.kernel(total), np.arange(6.0)
    table = values.reshape(2, 3)
    arrays = values, values.astype(np.int64), values.astype(np.float32), table, table.T, values[::2]
    assert [summing(array) for array in arrays * 2] == [15, 15, 15, 15, 15, 6] * 2
    expected = "f8:1C i8:1C f4:1C f8:2C f8:2F f8:1A"
    assert [str(array) for (array,) in compilations] == expected.split()


def test_a_read_only_array_is_read_by_the_same_code_and_never_written(compilations):
    scaling, frozen = kernel.kernel(scale_into.function), np.array([1.0, 2.0])
    frozen.flags.writeable = False
    assert scaling(JOB, np.zeros(2)) == scaling(JOB._replace(values=frozen), np.zeros(2))
    assert len(compilations) == 1
    with pytest.raises(Exception, match="readonly array"):
        scaling(JOB, frozen)
    assert frozen.tolist() == [1, 2]


def test_returned_arrays_are_numpys_own_and_nothing_leaks():
    table, places = two_arrays(2, 0)
    assert (table.tolist(), places.tolist(), places.dtype) == ([[1, 1]] * 2, [0, 1], np.int64)
    assert table.flags.owndata and table.flags.writeable
    assert two_arrays(0, 0)[0].shape == (0, 2)
    out = np.zeros(2)
    scale_into(JOB, out)
    references = sys.getrefcount(out)
    tracemalloc.start()
    for _ in range(1000):
        two_arrays(100, 0), scale_into(JOB, out)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 10_000
    assert sys.getrefcount(out) == references


def test_errors_reach_python():
    with pytest.raises(ValueError, match="The steps are negative"):
        two_arrays(1, -1)
    with pytest.raises(MemoryError):
        two_arrays(2**55, 0)


def test_the_gil_is_released():
    def hand_shake(flags: Ints) -> None:
        flags[0] = 1
        for i in range(10**10):  # Through an index that the compiler cannot foresee
            flags[flags[3]] = i
            if flags[1]:
                return
        flags[0] = -1

    flags = np.array([0, 0, 0, 2])
    thread = threading.Thread(target=kernel.kernel(hand_shake), args=[flags])
    thread.start()
    while thread.is_alive() and not flags[2]:
        thread.join(0.01)
    flags[1] = 1
    thread.join()
    assert flags[0] == 1


def test_threads_that_need_it_at_once_compile_it_once(compilations):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(kernel.kernel(total), [np.ones(3)] * 4)) == [3] * 4
    assert len(compilations) == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("start", multiprocessing.get_all_start_methods())
def test_kernels_pickle_and_run_in_other_processes(start):
    from julei.compute.native.build import all_kernels

    assert all(pickle.loads(pickle.dumps(each)) is each for each in all_kernels())
    (children_of,) = (each for each in all_kernels() if each.function.__name__ == "_children_of")
    pairs = np.array([[0, 1], [0, 2]])
    expected = children_of(pairs).tolist()
    with multiprocessing.get_context(start).Pool(1) as pool:
        assert pool.apply(children_of, [pairs]).tolist() == expected


def test_a_damaged_file_is_compiled_again_and_mended(cache, compilations):
    def is_loaded():
        compilations.clear()
        assert kernel.kernel(total)(np.ones(3)) == 3
        return not compilations

    assert not is_loaded()
    (file,) = cache.iterdir()
    whole = file.read_bytes()
    half = len(whole) // 2
    one_bit = whole[:half] + bytes([whole[half] ^ 1]) + whole[half + 1 :]
    for damaged in (b"", whole[:half], bytes(len(whole)), one_bit):
        file.write_bytes(damaged)
        assert (is_loaded(), is_loaded()) == (False, True)


def test_with_nowhere_to_write_it_still_compiles(cache, monkeypatch, quick_to_tell, capsys):
    (cache / "file").touch()
    monkeypatch.setattr(store, "folders", lambda: [cache / "file" / "folder"])
    assert kernel.kernel(total)(np.ones(3)) == 3
    assert "set NUMBA_CACHE_DIR" in capsys.readouterr().err


def test_a_full_disk_does_not_stop_it(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(store, "write", full)
    assert kernel.kernel(total)(np.ones(3)) == 3


def test_a_system_that_cannot_link_the_code_still_gets_results(cache):
    function, signature = total, signatures.of([np.ones(3)])
    best = loader.supported()[0]
    code = compiler.compile_kernel(function, signature, best)
    unusable = code._replace(imports=[*code.imports, "no_such_function"])
    store.write(cache, store.file_name(function, signature, best), unusable)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiler, "compile_kernel", lambda *_: unusable)
        assert kernel.kernel(total)(np.ones(3)) == 3


@pytest.mark.parametrize(("wanted", "lines"), [(None, 1), (False, 0)])
def test_it_says_once_that_it_compiles_even_off_a_terminal(wanted, lines, quick_to_tell, capsys):
    with progress.shown(wanted):
        summing = kernel.kernel(total)
        summing(np.ones(3)), summing(np.arange(3))
    said = capsys.readouterr().err.splitlines()
    assert [line.endswith("once after installing.") for line in said] == [True] * lines


def test_loading_is_not_called_compiling(quick_to_tell, capsys):
    with progress.shown(False):
        kernel.kernel(total)(np.ones(3))
    assert kernel.kernel(total)(np.ones(3)) == 3
    assert capsys.readouterr().err == ""


def test_ctrl_c_is_heard_while_compiling(quick_to_tell, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    summing = kernel.kernel(total)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(progress, "report_compiling", interrupt)
        summing(np.arange(3))
    assert summing(np.arange(3)) == 3
    with kernel._compiling:  # The abandoned thread has finished.
        assert gc.isenabled()


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timers")
def test_ctrl_c_during_a_kernel_that_returns_arrays_is_still_ctrl_c():
    two_arrays(1, 1)
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        while True:
            two_arrays(1, 10_000_000)
    signal.signal(signal.SIGALRM, usual)


def test_a_kernel_may_call_what_was_imported_lazily():
    code = """
from julei.compute.kernel import kernel
lazy from julei.compute.lanes import in_whole_lanes
@kernel
def padded(count: int): return in_whole_lanes(count)
assert padded(17) == 32
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("switch", ["NUMBA_BOUNDSCHECK", "NUMBA_DISABLE_JIT"])
def test_either_switch_catches_an_overrun_in_an_inner_function(switch, cache, monkeypatch):
    code = """
import numpy as np
from julei.compute.kernel import inner, kernel
@inner
def second(values): return values[1]
@kernel
def overrun(values: np.ndarray): return second(values)
overrun(np.ones(2)[:1])
"""
    monkeypatch.delenv("NUMBA_BOUNDSCHECK", raising=False)
    subprocess.run([sys.executable, "-c", code], check=True)
    monkeypatch.setenv(switch, "1")
    checked = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "IndexError" in checked.stderr
