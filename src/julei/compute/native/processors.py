"""The processors that code is made for, and whose code this machine can run."""

from functools import cache
from typing import Any, NamedTuple

from llvmlite import binding as llvm

# The standard levels of x86-64, each with the instructions that it adds to the one before.
_X86_LEVELS = {
    "x86-64": "",
    "x86-64-v2": "cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3",
    "x86-64-v3": "avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave",
    "x86-64-v4": "avx512bw avx512cd avx512dq avx512f avx512vl",
}


class Processor(NamedTuple):
    """In LLVM's words."""

    triple: str
    name: str
    features: str = ""

    def machine(self) -> Any:
        """With the settings of Numba's own just-in-time compiler, which work wherever it runs."""
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        relocation = "static" if self.triple.startswith("x86") else "default"
        return llvm.Target.from_triple(self.triple).create_target_machine(
            self.name, self.features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
        )


@cache
def supported() -> list[Processor]:
    """Those whose every instruction this machine has, the fastest first."""
    triple = llvm.get_process_triple()
    if "-apple-" in triple:  # Without the version of the system, which an update changes
        triple = triple.rstrip("0123456789.")
    if not triple.startswith("x86_64"):
        return [_exactly_this(triple), Processor(triple, "generic")]
    features = llvm.get_host_cpu_features()
    levels = []
    for name, added in _X86_LEVELS.items():
        if not all(features.get(feature) for feature in added.split()):
            break
        levels.append(Processor(triple, name))
    return levels[::-1]


def _exactly_this(triple: str) -> Processor:
    """Other architectures have no such levels."""
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them here, and goes by the name.
        features = ""
    return Processor(triple, llvm.get_host_cpu_name(), features)
