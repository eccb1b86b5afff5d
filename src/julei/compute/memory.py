"""Refusing a job that cannot fit in memory, before it starts."""

import math
from contextlib import suppress
from pathlib import Path

from julei.text.errors import InputError

_ALWAYS_FITS = 64e6
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available() -> float:
    """The bytes that this process can still take, within a container's limit and `ulimit -v`."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # Not in a container, or one with no limit.
            room.append(int(Path(limit).read_text()) - used.rss)
    if hasattr(psutil, "RLIMIT_AS"):
        addresses = process.rlimit(psutil.RLIMIT_AS)[0]
        if addresses != psutil.RLIM_INFINITY:
            room.append(addresses - used.vms)
    return max(0.0, 0.9 * min(room))


def fits(size: float) -> bool:
    """Whether this many bytes can be taken."""
    return size <= _ALWAYS_FITS or size <= available()


def require_matrix(n: int, bytes_per_cell: float, what: str, instead: str) -> None:
    """Refuse an n × n table that cannot fit. A triangle of floats takes 4 bytes per cell."""
    size = bytes_per_cell * n * n
    if not fits(size):
        room = available()
        most = math.isqrt(int(room / bytes_per_cell))
        raise InputError(
            f"{what} would take {size / 1e9:,.1f} GB for {n:,} objects, and {room / 1e9:,.1f} GB "
            f"is free: enough for about {round(most, 2 - len(str(most))):,}. {instead}"
        )
