"""The files that hold compiled kernels.

A file is named after all that its code depends on, so stale code is never found. It starts with a
checksum of its name and content, so a damaged file counts as absent.
"""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from julei.compute.native.fingerprint import fingerprint
from julei.compute.native.processors import Processor
from julei.compute.native.signatures import Signature

BUILT = Path(__file__).with_name("built")
_CHECKSUM_BYTES = 32


class Code(NamedTuple):
    imports: list[str]  # The functions of Python and of the C library that it calls
    image: bytes  # An object file


def file_name(function: Callable[..., Any], signature: Signature, processor: Processor) -> str:
    checks_bounds = os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")
    key = fingerprint(function), signature, processor, sys.implementation.cache_tag, checks_bounds
    digest = hashlib.sha256(repr(key).encode()).hexdigest()[:20]
    return f"{function.__name__.lstrip('_')}.{processor.name}.{digest}.bin"


def folders() -> Iterator[Path]:
    """Code is looked for in all of these, and kept in the first that can be written."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    yield BUILT
    from platformdirs import user_cache_path

    yield user_cache_path("julei", appauthor=False)


def find(name: str) -> Code | None:
    for folder in folders():
        with suppress(OSError):
            whole = (folder / name).read_bytes()
            checksum, content = whole[:_CHECKSUM_BYTES], whole[_CHECKSUM_BYTES:]
            if checksum == _checksum(name, content):
                imports, _, image = content.partition(b"\n")
                return Code(imports.decode().split(), image)
    return None


def writable_folder() -> Path | None:
    from tempfile import TemporaryFile

    for folder in folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
            return folder
    return None


def write(folder: Path, name: str, code: Code) -> None:
    """Several processes may write it at once: one that reads a mixture fails the checksum."""
    content = " ".join(code.imports).encode() + b"\n" + code.image
    (folder / name).write_bytes(_checksum(name, content) + content)


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()
