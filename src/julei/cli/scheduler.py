"""`--scheduler`: a cluster of Dask workers, for as long as a command runs."""

import logging
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from multiprocessing import resource_tracker
from tempfile import TemporaryDirectory
from typing import Any

lazy from distributed import Client, KilledWorker, LocalCluster
lazy from distributed.comm import CommClosedError

from julei.cli.messages import note
from julei.text.errors import InputError

SECONDS_TO_CONNECT = 5


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Run all Dask work within on the scheduler at this address, or on a `local` one."""
    if not all(map(find_spec, ("dask", "distributed", "pyarrow"))):
        raise InputError("--scheduler needs Dask: pip install 'julei[dask]'")

    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, ExitStack() as stack:
        logging.disable()  # Dask logs each error over many lines, as well as raising it.
        stack.callback(logging.disable, logging.NOTSET)
        cluster = stack.enter_context(_local(scratch)) if address == "local" else address
        stack.enter_context(_client(cluster))
        try:
            yield
        except KeyboardInterrupt:
            stack.pop_all()  # Closing takes seconds, and local workers end with this process.
            raise
        except KilledWorker:
            raise InputError(
                "The workers died again and again on one Dask block, most likely for lack of "
                "memory. Give them more, or save the table in smaller files."
            ) from None
        except CancelledError, CommClosedError:
            raise InputError(
                t"The scheduler at {address} went away. Start it again, and repeat the command."
            ) from None


def _local(scratch: str) -> Any:
    """A worker process for each core. Every port is on loopback."""

    def start() -> Any:
        if sys.platform != "win32":  # The workers inherit this mask, and leave Ctrl-C to us.
            # After Ctrl-C the tracker removes the workers' semaphores, and need not say so.
            sys.warnoptions.append("ignore:resource_tracker")
            resource_tracker.ensure_running()
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        return LocalCluster(
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            threads_per_worker=1,
            local_directory=scratch,
            silence_logs=logging.CRITICAL,
        )

    return ThreadPoolExecutor(1).submit(start).result()


def _client(cluster: Any) -> Any:
    try:
        client = Client(cluster, timeout=SECONDS_TO_CONNECT)
    except OSError, ValueError, RuntimeError:
        raise InputError(
            t"No Dask scheduler answers at {cluster}. Start one with `dask scheduler`, and give "
            t"the address that it prints; or use --scheduler local."
        ) from None
    if not client.nthreads():
        note(t"The scheduler has no workers yet. Waiting for one.")
        client.wait_for_workers(1)
    if lacking := [worker for worker, has in client.run(_has_julei()).items() if not has]:
        client.close()
        raise InputError(
            t"The worker at {lacking[0]} lacks Julei: pip install 'julei[dask]' there."
        )
    return client


def _has_julei() -> Any:
    """A lambda is sent as code, so it runs even on a worker that cannot import this module."""
    return lambda: find_spec("julei") is not None
