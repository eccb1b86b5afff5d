"""From a kernel to an object file that needs nothing of Numba. Importing this imports Numba."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np
from llvmlite import binding as llvm
from numba import types
from numba.core import codegen, compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from julei.compute.kernel import unregistered
from julei.compute.native import vectors  # noqa: F401  Importing it teaches Numba the lanes.
from julei.compute.native.entry import write_entry
from julei.compute.native.loader import ENTRY, Entry
from julei.compute.native.processors import Processor
from julei.compute.native.runtime import RUNTIME
from julei.compute.native.signatures import ArrayType, Group, Signature, Single, parameters
from julei.compute.native.store import Code

_NUMBERS = {bool: types.boolean, int: types.int64, float: types.float64}
_DATA = 4  # The place of the data among the values that Numba passes for an array


class _Optimizer(codegen.AOTCPUCodegen):
    """Tunes loops for this machine, as Numba does. `emit` then chooses the instructions."""

    def _customize_tm_features(self) -> Any:
        return self._get_host_cpu_features()


def compile_kernel(
    function: Callable[..., Any], signature: Signature, processor: Processor
) -> Code:
    return emit(translate(function, signature), processor)


def translate(function: Callable[..., Any], signature: Signature) -> Any:
    """An optimised LLVM module that holds the kernel, its entry and the runtime."""
    _register_inners()
    flags = compiler.Flags()
    flags.nrt = flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.error_model = "numpy"
    kinds = tuple(_numba_type(parameters(function), iter(signature)))
    with global_compiler_lock:
        library = _Optimizer("julei", "host").create_library(function.__name__)
        contexts = cpu_target.typing_context, cpu_target.target_context
        compiled = compiler.compile_extra(*contexts, function, kinds, None, flags, {}, library)
        module = llvm.parse_bitcode(library.emit_bitcode())
        kernel = module.get_function(compiled.fndesc.llvm_func_name)
        may_write = _may_write(compiled.target_context, kinds, list(kernel.arguments)[2:])
        for text in str(write_entry(compiled, may_write)), RUNTIME:
            part = llvm.parse_assembly(text)
            part.triple, part.data_layout = module.triple, module.data_layout
            module.link_in(part)
    return module


def emit(module: Any, processor: Processor) -> Code:
    """Only the entry is exported, and what it cannot reach is dropped."""
    machine = processor.machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for value in *module.functions, *module.global_variables:
        if not value.is_declaration and value.name != ENTRY:
            value.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    module.verify()
    return Code(sorted(set(_imports(module))), machine.emit_object(module))


def just_in_time(function: Callable[..., Any]) -> Entry:
    """The kernel as an ordinary Numba function, for a system that cannot load our object files."""
    _register_inners()
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    return lambda arguments: dispatcher(*arguments)


def _register_inners() -> None:
    while unregistered:
        # Counting references to arrays would cost more than most inner functions do.
        register_jitable(_nrt=False, forceinline=True, error_model="numpy")(unregistered.pop())


def _numba_type(part: Single | Group, arrays: Iterator[ArrayType | None]) -> Any:
    if isinstance(part, Group):
        members = [_numba_type(member, arrays) for member in part.members]
        return types.BaseTuple.from_types(members, part.type)
    if part.type is not np.ndarray:
        kind = _NUMBERS[part.type]
    elif array := next(arrays):
        items = numba.from_dtype(np.dtype(array.dtype))
        kind = types.Array(items, array.ndim, array.layout, readonly=array.is_readonly)
    else:
        return types.none
    return types.Optional(kind) if part.is_optional else kind


def _may_write(context: Any, kinds: Any, arguments: list[Any]) -> Iterator[bool]:
    """For each array, False if LLVM has proved that the kernel does not write to it.

    So one compiled version takes both writable and read-only inputs.
    """
    for kind in kinds:
        count = len(context.get_arg_packer([kind]).argument_types)
        own, arguments = arguments[:count], arguments[count:]
        plain = kind.type if isinstance(kind, types.Optional) else kind
        if isinstance(plain, types.BaseTuple):
            yield from _may_write(context, plain, own)
        elif isinstance(plain, types.Array):
            yield plain.mutable and not {b"readonly", b"readnone"} & set(own[_DATA].attributes)


def _imports(module: Any) -> Iterator[str]:
    for value in *module.functions, *module.global_variables:
        if not value.is_declaration:
            continue
        if not value.name.startswith("llvm."):
            yield value.name
        elif hasattr(math, name := value.name.split(".")[1]):  # llvm.pow.f64 becomes a call of pow.
            yield name
