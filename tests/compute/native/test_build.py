"""What the build compiles, and which processors and systems it is for."""

import re

import numpy as np
import pytest
from llvmlite import binding as llvm

from julei.compute.kernel import Kernel
from julei.compute.native import build, compiler, loader, processors, signatures, store
from julei.compute.native.processors import Processor


def named(name):
    (found,) = (each for each in build.all_kernels() if each.function.__name__ == name)
    return found


def test_each_kernel_has_lines_of_its_own_and_each_line_a_kernel():
    functions = [kernel.function for kernel in build.all_kernels()]
    assert len(set(map(signatures.heading, functions))) == len(functions)
    assert [each.__name__ for each in functions if not signatures.listed(each)] == []
    assert sum(len(signatures.listed(each)) for each in functions) == len(signatures._lines())


def test_every_kernel_links_without_numba():
    """Otherwise it calls a part of Numba's C runtime that ours lacks."""
    for kernel in build.all_kernels():
        for signature in signatures.listed(kernel.function):
            kernel._prepare(signature)
            assert Kernel(kernel.function)._load(signature), "Run julei.compute.native.build."


def test_the_build_compiles_what_is_missing_and_deletes_what_is_stale(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "folders", lambda: [tmp_path])
    (tmp_path / "stale.bin").touch()
    kernel, oldest = named("_children_of"), processors.supported()[-1:]
    assert build.build(tmp_path, [kernel], oldest)
    assert [path.name.split(".")[:2] for path in tmp_path.iterdir()] == [
        ["children_of", oldest[0].name]
    ]
    monkeypatch.setattr(build, "_compile_all", None)
    monkeypatch.setattr(compiler, "compile_kernel", None)
    assert build.build(tmp_path, [kernel], oldest)
    pairs = np.array([[0, 1], [0, 2]])
    assert Kernel(kernel.function)(pairs).tolist() == kernel.interpreted(pairs).tolist()


@pytest.mark.parametrize(
    ("lacking", "best"),
    [("", "x86-64-v4"), ("avx512vl", "x86-64-v3"), ("bmi2", "x86-64-v2"), ("popcnt", "x86-64")],
)
def test_a_processor_runs_only_the_levels_that_it_has_in_full(lacking, best, monkeypatch):
    features = dict.fromkeys(" ".join(processors._X86_LEVELS.values()).split(), True)
    monkeypatch.setattr(llvm, "get_process_triple", lambda: "x86_64-unknown-linux-gnu")
    monkeypatch.setattr(llvm, "get_host_cpu_features", lambda: features | {lacking: False})
    assert processors.supported.__wrapped__()[0].name == best


def test_code_for_another_processor_is_not_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "folders", lambda: [tmp_path])
    function, best = named("_children_of").function, processors.supported()[0]
    (signature,) = signatures.listed(function)
    code = compiler.compile_kernel(function, signature, best)
    for other in best._replace(name="newer"), best._replace(triple="another-system"):
        store.write(tmp_path, store.file_name(function, signature, other), code)
    (tmp_path / store.file_name(function, signature, other)).copy(
        tmp_path / store.file_name(function, signature, best)
    )
    assert not Kernel(function)._load(signature)


@pytest.fixture(scope="module")
def translated():
    """A kernel that uses lanes and logarithms, and allocates and returns arrays."""
    function = named("_sweep").function
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return compiler.translate(function, signatures.listed(function)[0])


@pytest.mark.parametrize(
    ("triple", "name", "magic"),
    [
        ("arm64-apple-darwin", "generic", b"\xcf\xfa\xed\xfe"),
        ("aarch64-unknown-linux-gnu", "generic", b"\x7fELF"),
        ("x86_64-pc-windows-msvc-elf", "x86-64-v3", b"\x7fELF"),  # As llvmlite has it on Windows
    ],
)
def test_code_is_emitted_for_other_systems(triple, name, magic, translated):
    code = compiler.emit(translated.clone(), Processor(triple, name))
    assert code.image.startswith(magic)
    assert loader.ENTRY.encode() in code.image
    standard = r"Py\w+|copysign|exp|fabs|log|pow|sqrt"
    assert [each for each in code.imports if not re.fullmatch(standard, each)] == []
