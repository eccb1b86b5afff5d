"""Writing files whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO

from julei.text.errors import InputError

Writer = Callable[[BinaryIO], object]

_IN_MEMORY = 4_000_000  # Bytes, so that many small files need not all be open


def check_destination(path: Path) -> None:
    """Refuse a place that cannot be written, before any work is done."""
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not path.resolve().parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise InputError(f"Cannot write {path}: it is read-only, or not an ordinary file.")


def write_all(writers: Mapping[Path, Writer]) -> None:
    """Move the files into place once all are complete.

    They are made without names, so that a process killed meanwhile leaves nothing. Only to be
    renamed does each become a draft beside its destination.
    """
    spools: dict[Path, Any] = {}
    drafts: dict[Path, Path] = {}
    try:
        for path, write in writers.items():
            folder = str(path.resolve().parent)
            spools[path] = SpooledTemporaryFile(_IN_MEMORY, dir=folder)  # noqa: SIM115
            write(spools[path])
        for path, spool in spools.items():
            draft = drafts[path] = path.resolve().with_name(f".julei-{secrets.token_hex(6)}.part")
            with spool, draft.open("xb") as stream:
                if path.exists():
                    shutil.copymode(path, draft)
                spool.seek(0)
                shutil.copyfileobj(spool, stream, 1 << 20)
                stream.flush()
                os.fsync(stream.fileno())
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except Exception as error:
        if (cause := _system_error(error)) is None:
            raise
        raise InputError(f"Cannot write {path}: {cause.strerror or cause}.") from error
    finally:
        for spool in spools.values():
            with suppress(OSError):  # Closing flushes, which a full disk refuses again.
                spool.close()
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _system_error(error: BaseException | None) -> OSError | None:
    """On a full disk, a library may wrap the system's error, or fail again as it cleans up."""
    while error is not None and not isinstance(error, OSError | InputError):
        error = error.__context__
    return error if isinstance(error, OSError) else None
