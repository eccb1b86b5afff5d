"""Compile every kernel, on all cores: `python -m julei.compute.native.build [FOLDER]`.

The build of the package runs this. What is already compiled and up to date is only copied, and
stale files are deleted from the folder. The code is for the best level of processor that this
machine has, or for those named in JULEI_PROCESSORS, such as "x86-64-v3 x86-64-v4".
"""

import gc
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

import psutil

import julei
from julei.compute.kernel import Kernel
from julei.compute.native import loader, signatures, store
from julei.compute.native.processors import Processor, supported
from julei.compute.native.signatures import Signature

_BYTES_PER_WORKER = 600_000_000


def all_kernels() -> list[Kernel[..., object]]:
    root, found = Path(julei.__file__).parent, []
    for path in sorted(root.rglob("*.py")):
        if "\n@kernel\n" in path.read_text("utf-8"):
            parts = path.relative_to(root.parent).with_suffix("").parts
            module = import_module(".".join(parts).removesuffix(".__init__"))
            kernels = (each for each in vars(module).values() if isinstance(each, Kernel))
            found += [each for each in kernels if each.__module__ == module.__name__]
    return found


def build(folder: Path, kernels: list[Kernel[..., object]], processors: list[Processor]) -> bool:
    """Returns whether all could be compiled. One that could not does not stop the others."""
    folder.mkdir(parents=True, exist_ok=True)
    stale, is_whole = set(folder.glob("*.bin")), True
    for processor in processors:
        missing = []
        for kernel in kernels:
            for signature in signatures.listed(kernel.function):
                name = store.file_name(kernel.function, signature, processor)
                stale.discard(folder / name)
                if code := store.find(name):
                    store.write(folder, name, code)
                else:
                    missing.append((kernel, signature))
        if missing:
            is_whole &= _compile_all(missing, processor, folder)
    for path in stale:
        path.unlink()
    return is_whole


def _compile_all(
    jobs: list[tuple[Kernel[..., object], Signature]], processor: Processor, folder: Path
) -> bool:
    room = psutil.virtual_memory().available // _BYTES_PER_WORKER
    workers = max(1, min(os.process_cpu_count() or 1, len(jobs), room, 61))  # 61: Windows' limit
    with ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (processor,)) as pool:
        futures = [pool.submit(_compile_one, *job, processor, folder) for job in jobs]
        try:
            errors = [future.exception() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)
    for (kernel, _), error in zip(jobs, errors, strict=True):
        if error:
            name = f"{kernel.__module__}.{kernel.function.__name__}"
            print(f"{name} was not compiled: {error!r}", file=sys.stderr)
    return not any(errors)


def _start_worker(processor: Processor) -> None:
    if processor != supported()[0]:  # Numba would tune the loops for this machine.
        os.environ.update(NUMBA_CPU_NAME=processor.name, NUMBA_CPU_FEATURES="")
    gc.disable()  # Searching the compiler's many objects for cycles would add a seventh.


def _compile_one(
    kernel: Kernel[..., object], signature: Signature, processor: Processor, folder: Path
) -> None:
    from julei.compute.native.compiler import compile_kernel

    name = store.file_name(kernel.function, signature, processor)
    code = compile_kernel(kernel.function, signature, processor)
    loader.load(code)  # Code that cannot be linked is not worth keeping.
    store.write(folder, name, code)


if __name__ == "__main__":
    best = supported()[0]
    named = [Processor(best.triple, name) for name in os.getenv("JULEI_PROCESSORS", "").split()]
    target = Path(sys.argv[1]) if sys.argv[1:] else store.BUILT
    sys.exit(not build(target, all_kernels(), named or [best]))
