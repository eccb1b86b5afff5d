"""`--scheduler`: Parquet files as one Dask table, on a cluster of workers."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

from julei.cli.messages import note, with_flags
from julei.data.blockwise import first_rows
from julei.data.files.names import named
from julei.text.errors import InputError
from julei.text.wording import Phrase

SECONDS_TO_CONNECT = 5


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Run all Dask work within on the scheduler at this address, or on a `local` one."""
    if not all(map(find_spec, ("dask", "distributed", "pyarrow"))):
        raise InputError("--scheduler needs Dask: pip install 'julei[dask]'")
    from distributed import KilledWorker

    with ExitStack() as stack:
        logging.disable()  # Dask logs each error over many lines, as well as raising it.
        stack.callback(logging.disable, logging.NOTSET)
        stack.enter_context(
            _client(stack.enter_context(_local()) if address == "local" else address)
        )
        try:
            yield
        except KilledWorker:
            raise InputError(
                "The workers died again and again on one block, most likely for lack of memory. "
                "Give them more, or save the table in smaller files."
            ) from None


def _local() -> Any:
    """A worker process for each core. Every port is on loopback."""
    from distributed import LocalCluster

    return LocalCluster(
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        threads_per_worker=1,
        silence_logs=logging.CRITICAL,
    )


def _client(cluster: Any) -> Any:
    from distributed import Client

    try:
        client = Client(cluster, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError, RuntimeError):
        raise InputError(
            f"No Dask scheduler answers at {cluster}. Start one with `dask scheduler`, and give "
            "the address that it prints; or use --scheduler local."
        ) from None
    if not client.nthreads():
        note(str(Phrase("The scheduler has no workers yet. Waiting for one.")))
        client.wait_for_workers(1)
    if lacking := [worker for worker, has in client.run(_has_julei()).items() if not has]:
        client.close()
        raise InputError(
            f"The worker at {lacking[0]} lacks Julei: pip install 'julei[dask]' there."
        )
    return client


def _has_julei() -> Any:
    """A local function travels by value, so it runs where this module cannot be imported."""
    return lambda: find_spec("julei") is not None


def read_parts(pattern: str, reading: dict[str, Any]) -> tuple[Any, list[str], tuple[str, ...]]:
    """The table, the columns that `read` would take for row names, and how it was read."""
    import dask.dataframe as dd

    for name in reading.keys() - {"id"}:
        raise InputError(f"`{name}=` does not apply to Parquet files.")
    try:
        frame = dd.read_parquet(pattern)
        head = first_rows(frame) if len(frame.columns) else None
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[-1]
        raise InputError(
            f"Cannot read {pattern} ({reason}). With --scheduler, name Parquet files that the "
            "workers can reach too."
        ) from None
    if head is None or head.empty:
        raise InputError(f"Cannot read {pattern}: it matches no Parquet file with rows.")
    has_names = head.index.name is not None and reading.get("id") is None
    index = head.index if has_names else named(head, list(head), reading.get("id"), []).index
    keys = [name for name in index.names if name in frame.columns]
    size = Phrase(
        "Read {file}: {blocks:,} blocks, {columns:,} columns.",
        file=pattern, blocks=frame.npartitions, columns=frame.shape[1],
    )  # fmt: skip
    notes = []
    if keys and reading.get("id") is None:
        template = 'Row names are from column {names} (`id=` overrides; `id="none"` for none).'
        notes.append(with_flags(str(Phrase(template, names=", ".join(keys)))))
        note(notes[0])
    return frame, keys, (str(size), *notes)
