"""Writing files whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO

from julei.text.errors import InputError

Writer = Callable[[BinaryIO], object]


def check_destination(path: Path) -> None:
    """Refuse a place that cannot be written, before any work is done."""
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not path.resolve().parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise InputError(f"Cannot write {path}: it is read-only, or not an ordinary file.")


def write_all(writers: Mapping[Path, Writer]) -> None:
    """Write each file beside its destination, and move them into place once all are complete."""
    drafts: dict[Path, Path] = {}
    try:
        for path, write in writers.items():
            draft = drafts[path] = path.resolve().with_name(f".julei-{secrets.token_hex(6)}.part")
            with draft.open("xb") as stream:
                if path.exists():
                    shutil.copymode(path, draft)
                write(stream)
                stream.flush()
                os.fsync(stream.fileno())
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except Exception as error:
        if (cause := _system_error(error)) is None:
            raise
        raise InputError(f"Cannot write {path}: {cause.strerror or cause}.") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _system_error(error: BaseException | None) -> OSError | None:
    """On a full disk, a library may wrap the system's error, or fail again as it cleans up."""
    while error is not None and not isinstance(error, OSError | InputError):
        error = error.__context__
    return error if isinstance(error, OSError) else None
