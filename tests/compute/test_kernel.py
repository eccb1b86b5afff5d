import subprocess
import sys
import textwrap

import numba.core.caching
import numpy as np

from julei.compute import kernel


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
