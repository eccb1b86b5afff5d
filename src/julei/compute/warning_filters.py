"""Changing the warning filters, which all threads share, and putting them back."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_changing = threading.RLock()


@contextmanager
def own_warning_filters() -> Iterator[None]:
    """`warnings.catch_warnings`, for one thread at a time.

    When two such blocks overlap, the later one restores the filters that the earlier one changed,
    and they stay changed. pandas has many such blocks inside, so enclose the whole of a job.
    """
    with _changing, warnings.catch_warnings():
        yield
