"""What a job is, and the data that jobs run on."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np


def same(value):
    return value


def close(ours, theirs):
    return np.shape(ours) == np.shape(theirs) and np.allclose(ours, theirs, rtol=1e-8, atol=1e-12)


@dataclass
class Contender:
    run: Callable  # Only this is timed.
    answer: Callable = same  # Turns its result into what is compared.
    prepare: Callable = same  # Turns the job's data into its own kind of input.
    seconds: Callable = lambda result: None  # For one that times itself, in another process.


@dataclass
class Job:
    name: str
    data: Callable
    ours: Contender
    peers: dict[str, Contender] = field(default_factory=dict)
    target: float = 0
    agree: Callable = close


class Lazy:
    """A module that is imported when used, so that it weighs only on its own contender's memory."""

    def __init__(self, name):
        self.__name = name

    def __getattr__(self, attribute):
        return getattr(importlib.import_module(self.__name), attribute)


def memory_megabytes(kind):
    """Of this process, on Linux: VmRSS is what it holds, and VmHWM the most it has held."""
    status = Path("/proc/self/status")
    if not status.exists():
        return float("nan")
    return int(status.read_text().split(f"{kind}:")[1].split()[0]) / 1000


def noise(n, v):
    return np.random.default_rng(1).normal(size=(n, v))


def blobs(n, v, spread=3.0):
    """20 Gaussian groups with unit noise."""
    random = np.random.default_rng(2)
    return noise(n, v) + spread * random.normal(size=(20, v))[random.integers(20, size=n)]


def chain(n, v):
    """Points along a line, with gaps that keep growing."""
    return np.cumsum(1 + np.arange(n) / 100)[:, None] * np.linspace(1, 2, v)


def grid(n, v):
    side = round(n ** (1 / v))
    return np.indices([side] * v).reshape(v, -1).T.astype(float)


def duplicates(n, v):
    return noise(300, v)[np.random.default_rng(3).integers(300, size=n)]


def heavy_tails(n, v):
    return np.random.default_rng(4).standard_cauchy(size=(n, v))
