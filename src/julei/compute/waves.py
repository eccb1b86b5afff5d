"""Blocks whose results are too large to hold all at once."""

from collections.abc import Callable, Iterator

from julei.compute import progress
from julei.compute.threads import in_blocks

_BLOCKS = 8


def in_waves[R](
    task: Callable[[int, int], R], count: int, size: float, activity: str
) -> Iterator[R]:
    """As `in_blocks`, a few blocks at a time, for objects that each pair with the later ones."""
    step = max(1, int(size))
    for wave in range(0, count, _BLOCKS * step):
        progress.report(activity, 1 - (1 - wave / count) ** 2)

        def block(first: int, last: int, wave: int = wave) -> R:
            return task(wave + first, wave + last)

        yield from in_blocks(block, min(_BLOCKS * step, count - wave), step, "")
