import dask
import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def x():
    random = np.random.default_rng(1)
    return (
        random.normal(size=(900, 3)) + 2 * random.normal(size=(5, 3))[random.integers(5, size=900)]
    )


@pytest.fixture
def frame(x):
    """With names, text, frequencies and gaps, and a stretch in which no row is complete."""
    random = np.random.default_rng(2)
    frame = pd.DataFrame(np.exp(x / 4), [f"r{i:03}" for i in range(len(x))], list("abc"))
    frame.iloc[::17, 1] = frame.iloc[150:300, 2] = np.nan
    return frame.assign(note="text", n=random.integers(4, size=len(x))).rename_axis("name")


@pytest.fixture(autouse=True)
def one_thread(request):
    """Small blocks run interpreted, where threads only contend."""
    if "client" in request.fixturenames:
        yield
    else:
        with dask.config.set(scheduler="synchronous"):
            yield
