"""Running tasks on the blocks of a Dask array or DataFrame, on whichever scheduler is in use.

A *block* here is a run of whole rows: a chunk of the array, or a partition of the DataFrame.
A task's result depends only on its arguments, so Dask may repeat it on any worker. Results come
back in the order of the blocks, so the number of workers changes nothing. A block gets one thread.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd
lazy import dask
lazy from distributed import get_client

from julei.compute import memory
from julei.compute.threads import Job
from julei.text.errors import InputError


@runtime_checkable
class _DaskData(Protocol):
    """Recognises a Dask array, Series or DataFrame without importing Dask."""

    ndim: int

    def __dask_graph__(self) -> Any: ...


@runtime_checkable
class _DaskFrame(Protocol):
    def map_partitions(self) -> Any: ...


def is_dask(data: Any) -> bool:
    return isinstance(data, _DaskData)


def by_rows(data: Any) -> Any:
    """As a table whose blocks hold whole rows."""
    if is_frame(data):
        return data.to_frame() if data.ndim == 1 else data
    if data.ndim not in (1, 2):
        raise InputError(
            t"Dask data must have 1 or 2 dimensions, for rows and variables; got {data.ndim}."
        )
    return data[:, None] if data.ndim == 1 else data.rechunk({1: -1})


def is_frame(data: Any) -> bool:
    """Whether Dask data is a DataFrame or Series, and not an array."""
    return isinstance(data, _DaskFrame)


@dataclass(frozen=True, eq=False)
class Blocks[B]:
    items: list[Any]  # Each a `dask.delayed` of a B
    numbers: list[int]  # Their places among the user's blocks, from 1
    _latest: list[Any] = field(default_factory=list)  # The futures of the last `gather`

    @classmethod
    def of(cls, data: Any) -> Blocks[Any]:
        items = by_rows(data).to_delayed()
        items = items if is_frame(data) else items[:, 0].tolist()
        return cls(items, list(range(1, len(items) + 1)))

    def __len__(self) -> int:
        return len(self.items)

    def mapped[R](self, task: Callable[..., R], *each: Iterable[Any]) -> Blocks[R]:
        """`task(block, ...)` for each block, with its own item of `each`. Nothing is run yet."""
        calls = zip(self.items, self.numbers, *each, strict=True)
        items = [
            dask.delayed(_Call(task, number, arguments), pure=False)(item)
            for item, number, *arguments in calls
        ]
        return Blocks(items, self.numbers)

    def gather[R](self, task: Callable[..., R], *each: Iterable[Any]) -> list[R]:
        items = self.mapped(task, *each).items
        if not _has_workers():
            return _computed(items)
        # The futures are kept: releasing them now would delay the client's next request by 10 ms.
        self._latest[:] = get_client().compute(items, optimize_graph=False)
        return _unless_refused(get_client().gather(self._latest))

    def total[R](self, task: Callable[..., R]) -> R:
        """The sum of large results, which the workers add up among themselves."""
        items = self.mapped(task).items
        while len(items) > 1:
            items = [
                dask.delayed(sum)(items[first : first + 4]) for first in range(0, len(items), 4)
            ]
        return _computed(items)[0]

    def stream[R](self, task: Callable[..., R], *each: Iterable[Any]) -> Iterator[R]:
        """As `gather`, holding only a few results at a time."""
        items = self.mapped(task, *each).items
        for first in range(0, len(items), 4):
            yield from _computed(items[first : first + 4])

    def only(self, wanted: Iterable[bool]) -> Blocks[B]:
        places = np.flatnonzero(list(wanted))
        return Blocks([self.items[i] for i in places], [self.numbers[i] for i in places])

    def kept(self, size: Callable[[], float]) -> Blocks[B]:
        """Computed once, for many passes. Workers spill what they cannot hold to disk.

        Without workers, blocks of too many bytes are instead computed anew in each pass.
        """
        if not _has_workers() and not memory.fits(size()):
            return self
        return Blocks(list(dask.persist(*self.items)), self.numbers)


@dataclass(frozen=True, eq=False)
class _Call:
    """A task that returns its `InputError`: workers log none, and the caller raises the first."""

    task: Callable[..., Any]
    number: int
    arguments: list[Any]

    @property
    def __name__(self) -> str:
        """Dask's name for the task, which it would otherwise make by printing the arguments."""
        function = self.task.func if isinstance(self.task, partial) else self.task
        return function.__name__.strip("_")

    def __call__(self, block: Any) -> Any:
        if isinstance(block, InputError):
            return block
        try:
            return _alone(block, self.task, *self.arguments)
        except InputError as error:
            return InputError(t"In block {self.number:,}: {error.phrase}")


def _alone[R](block: Any, task: Callable[..., R], *arguments: Any) -> R:
    with Job(threads=1, progress=False).running():
        return task(block, *arguments)


def _has_workers() -> bool:
    return dask.config.get("scheduler", None) == "dask.distributed"


def _computed(items: list[Any]) -> list[Any]:
    return _unless_refused(list(dask.compute(*items, optimize_graph=False)))


def _unless_refused[R](results: list[R]) -> list[R]:
    for result in results:
        if isinstance(result, InputError):
            raise result
    return results


def per_row(data: Any, task: Callable[[Any], Any], dtype: type, names: str | list[str]) -> Any:
    """A lazy value for each row, or with several names a row of values, from `task(block)`.

    For an array it is an array, and for a DataFrame a Series or DataFrame with the same index.
    """
    data = by_rows(data)
    if is_frame(data):
        shape = (0,) if isinstance(names, str) else (0, len(names))
        meta = _labelled(data._meta, lambda _: np.empty(shape, dtype), names)
        return data.map_partitions(_labelled, task, names, meta=meta)
    if isinstance(names, str):
        return data.map_blocks(_alone, task, drop_axis=1, meta=np.empty(0, dtype))
    chunks = (data.chunks[0], (len(names),))
    return data.map_blocks(_alone, task, chunks=chunks, meta=np.empty((0, 0), dtype))


def _labelled(block: pd.DataFrame, task: Callable[[Any], Any], names: str | list[str]) -> Any:
    values = _alone(block, task)
    if isinstance(names, str):
        return pd.Series(values, block.index, name=names)
    return pd.DataFrame(values, block.index, names)
