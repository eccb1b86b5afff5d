"""Refusing a job that cannot fit in memory, before it starts."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from string.templatelib import Template

lazy import psutil

from julei.text.errors import InputError
from julei.text.wording import Phrase

_ALWAYS_FITS = 64e6
_ROOT = Path("/")
# Per version of cgroups: the folder, the files of limit and use, and the prefix in memory.stat
_CGROUPS = {
    "": ("sys/fs/cgroup", "memory.max", "memory.current", ""),
    "memory": ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


def available() -> float:
    """The bytes that this process can still take, within a container's limits and `ulimit`'s."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *_room_in_cgroups()]
    if hasattr(psutil, "RLIMIT_AS"):
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                room.append(limit - taken)
    return max(0.0, 0.9 * min(room))


def _room_in_cgroups() -> Iterator[int]:
    """The free bytes in this process's cgroup and each above it. Cached files count as free."""
    memberships = _ROOT / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else []:
        _, controllers, path = line.split(":", 2)
        for controller in _CGROUPS.keys() & controllers.split(","):
            top, limit, use, prefix = _CGROUPS[controller]
            own = Path(path.lstrip("/"))
            for folder in (_ROOT / top / group for group in (own, *own.parents)):
                # A container may not see the group, and a group may have no limit.
                with suppress(OSError, ValueError):
                    room = int((folder / limit).read_text()) - int((folder / use).read_text())
                    yield room + _cached_files(folder, prefix)


def _cached_files(folder: Path, prefix: str) -> int:
    statistics = folder / "memory.stat"
    text = statistics.read_text() if statistics.exists() else ""
    return sum(map(int, re.findall(rf"^{prefix}(?:in)?active_file (\d+)", text, re.MULTILINE)))


def fits(size: float) -> bool:
    """Whether this many bytes can be taken."""
    return size <= _ALWAYS_FITS or size <= available()


def require(size: float, what: Template, instead: Template | Phrase) -> None:
    """Refuse `what` if its bytes cannot fit. `instead` is a sentence of advice."""
    if not fits(size):
        raise InputError(
            t"{what} would take {size / 1e9:,.1f} GB, and {available() / 1e9:,.1f} GB is free. "
            t"{instead}"
        )


def require_matrix(
    n: int, bytes_per_cell: float, what: Template, instead: Template | Phrase
) -> None:
    """Refuse an n × n table that cannot fit. A triangle of floats takes 4 bytes per cell."""
    size = bytes_per_cell * n * n
    if not fits(size):
        room = available()
        most = math.isqrt(int(room / bytes_per_cell))
        raise InputError(
            t"{what} would take {size / 1e9:,.1f} GB for {n:,} objects, and {room / 1e9:,.1f} GB "
            t"is free: enough for about {round(most, 2 - len(str(most))):,}. {instead}"
        )
