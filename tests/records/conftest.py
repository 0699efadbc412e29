import numpy as np
import pandas as pd
import pytest

import netid


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding) if isinstance(text, str) else text)
        return path

    return write


@pytest.fixture
def read(write):
    """Read text as the contents of a file."""
    return lambda text, **options: netid.read(write(text), **options)


@pytest.fixture
def series():
    """Make a frame of random channels, with two decimals, on an index or on so many hours."""

    def series(index=40, names=("flow", "level", "power"), seed=0):
        if isinstance(index, int):
            index = pd.date_range("2024-01-15", periods=index, freq="h")
        values = np.random.default_rng(seed).normal(20, 5, (len(index), len(names))).round(2)
        return pd.DataFrame(values, pd.Index(index, name="time"), list(names))

    return series


@pytest.fixture
def same():
    """Assert that a record holds a frame's names, times and values."""

    def same(record, frame):
        assert list(record.frame.columns) == list(frame.columns)
        assert list(record.frame.index) == list(frame.index)
        np.testing.assert_allclose(record.frame.to_numpy(), frame.to_numpy(float), rtol=1e-12)

    return same
