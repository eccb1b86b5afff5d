"""Writing files whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

from julei.text.errors import InputError

Writer = Callable[[BinaryIO], object]

_OPEN_AT_ONCE = 100  # macOS lets a process open 256 files.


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
    renamed, or to make room for more, does each become a draft beside its destination.
    """
    paths = list(writers)
    drafts: dict[Path, Path] = {}
    try:
        for first in range(0, len(paths), _OPEN_AT_ONCE):
            with ExitStack() as stack:
                unnamed: dict[Path, Any] = {}
                for path in paths[first : first + _OPEN_AT_ONCE]:
                    unnamed[path] = stack.enter_context(TemporaryFile(dir=path.resolve().parent))
                    writers[path](unnamed[path])
                    unnamed[path].seek(0)
                for path, source in unnamed.items():
                    drafts[path] = path.resolve().with_name(f".julei-{secrets.token_hex(6)}.part")
                    _copy(source, drafts[path], like=path)
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except Exception as error:
        if (cause := _system_error(error)) is None:
            raise
        raise InputError(f"Cannot write {path}: {cause.strerror or cause}.") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _copy(source: BinaryIO, draft: Path, like: Path) -> None:
    """The source is closed, which frees its room on the disk."""
    with source, draft.open("xb") as stream:
        if like.exists():
            shutil.copymode(like, draft)
        shutil.copyfileobj(source, stream, 1 << 20)
        stream.flush()
        os.fsync(stream.fileno())


def _system_error(error: BaseException | None) -> OSError | None:
    """On a full disk, a library may wrap the system's error, or fail again as it cleans up."""
    while error is not None and not isinstance(error, OSError | InputError):
        error = error.__context__
    return error if isinstance(error, OSError) else None
