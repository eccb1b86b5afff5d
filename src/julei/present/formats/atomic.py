"""Writing files whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from julei.text.errors import InputError
from julei.text.wording import Phrase

type Writer = Callable[[BinaryIO], object]

_OPEN_AT_ONCE = 100  # macOS lets a process open 256 files.


def real(path: str | os.PathLike[str]) -> Path:
    """The absolute path, with ~ expanded and links followed."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (pathlib rejects ~a.csv)


def check_destination(path: Path) -> None:
    """Refuse a place that cannot be written, before any work is done."""
    place = real(path)
    if place.is_dir():
        raise InputError(t"Cannot write {path}: it is a folder.")
    if not place.parent.is_dir():
        raise InputError(t"Cannot write {path}: the folder {path.parent} does not exist.")
    if place.exists() and not (place.is_file() and os.access(place, os.W_OK)):
        raise InputError(t"Cannot write {path}: it is read-only, or not an ordinary file.")
    if not os.access(place.parent, os.W_OK):
        raise InputError(t"Cannot write {path}: its folder is read-only. Choose another folder.")
    try:
        with suppress(FileNotFoundError):
            place.open("r+b").close()  # Windows refuses this while Excel has the file open.
    except OSError as error:
        raise _failure(path, error) from None


def write_all(writers: Mapping[Path, Writer]) -> None:
    """Move the files into place once all are complete. If one cannot be moved, none is.

    Each is first written as an unnamed temporary file, so a killed process leaves nothing behind.
    When a batch is complete, each is copied to a draft beside its destination, to be renamed.
    """
    paths = list(writers)
    drafts: dict[Path, Path] = {}
    try:
        for first in range(0, len(paths), _OPEN_AT_ONCE):
            with ExitStack() as stack:
                unnamed: dict[Path, BinaryIO] = {}
                for path in paths[first : first + _OPEN_AT_ONCE]:
                    unnamed[path] = stack.enter_context(TemporaryFile(dir=real(path).parent))
                    writers[path](unnamed[path])
                    unnamed[path].seek(0)
                for path, source in unnamed.items():
                    drafts[path] = real(path).with_name(f".julei-{secrets.token_hex(6)}.part")
                    _copy(source, drafts[path], like=real(path))
        _move_in(drafts)
    except Exception as error:
        if (cause := _system_error(error)) is None:
            raise
        raise _failure(path, cause) from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _move_in(drafts: dict[Path, Path]) -> None:
    """Each earlier file is kept beside its draft, as `.old`, until the last draft is in place."""
    last = next(reversed(drafts.values()), None)
    try:
        for path, draft in drafts.items():
            if draft is not last and real(path).is_file():
                real(path).replace(draft.with_suffix(".old"))
            draft.replace(real(path))
    except OSError as error:
        raise _failure(path, error) from error
    finally:  # After Ctrl-C too
        if last is not None and last.exists():
            _move_back(drafts)
        else:
            for draft in drafts.values():
                with suppress(OSError):  # All is written, so a leftover is no failure.
                    draft.with_suffix(".old").unlink()


def _move_back(drafts: dict[Path, Path]) -> None:
    stuck = []
    for path, draft in reversed(drafts.items()):
        earlier = draft.with_suffix(".old")
        try:
            if earlier.exists():
                earlier.replace(real(path))
            elif not draft.exists():
                real(path).unlink()
        except OSError:
            stuck.append(Phrase(t" {path} could not be put back as it was."))
            if earlier.exists():
                stuck.append(Phrase(t" Its earlier content is in {earlier}."))
    if stuck:
        raise InputError(t"Not every file could be written.{''.join(map(str, stuck))}")


def _copy(source: BinaryIO, draft: Path, like: Path) -> None:
    """Copy with the permissions of `like`, and close the source to free its disk space."""
    with source, draft.open("xb") as stream:
        if like.exists():
            shutil.copymode(like, draft)
        shutil.copyfileobj(source, stream, 1 << 20)
        stream.flush()
        os.fsync(stream.fileno())


def _failure(path: Path, error: OSError) -> InputError:
    reason = Phrase(str(error.strerror or error).rstrip("."))
    if isinstance(error, PermissionError):
        return InputError(
            t"Cannot write {path}: {reason}. If it is open in Excel or another program, close it; "
            t"or choose another name."
        )
    return InputError(t"Cannot write {path}: {reason}.")


def _system_error(error: BaseException | None) -> OSError | None:
    """On a full disk, a library may wrap the system's error, or fail again as it cleans up."""
    while error is not None and not isinstance(error, OSError | InputError):
        error = error.__context__
    return error if isinstance(error, OSError) else None
