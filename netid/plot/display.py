"""How figures and the report read a node model: bands, whiteness, delays and series."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from netid.preparation.transform import Transform
from netid.records import Record, describe_step

BAND = 1.96
"""Standard deviations on each side of a 95 % band."""
WHITE = 0.01
"""Residuals count as white when the test's p-value is at least this."""


def lag_axis(step: Any) -> tuple[float, str]:
    """The length of one lag and its unit, such as (15, "min")."""
    number, unit = describe_step(step).split(" ", 1)
    unit = unit if unit in ("h", "min") else unit.rstrip("s") + "s"
    return float(number.replace(",", "")), unit


def lags_to_draw(filters: np.ndarray) -> int:
    """How many lags show these filters whole: one past their last that is not zero, and at least 10."""
    last = int(np.flatnonzero(np.atleast_2d(filters).any(0)).max(initial=0))
    return min(max(last + 2, 10), filters.shape[-1])


def time_axis(record: Record) -> pd.Index:
    """Where to draw each row: at its local time, or at its number if runs overlap in time."""
    index = record.frame.index
    if not index.is_monotonic_increasing or index.dtype.kind not in "iufM":
        return pd.RangeIndex(len(index))
    return index.tz_localize(None) if isinstance(index, pd.DatetimeIndex) else index


def measured(record: Record, name: Hashable, transform: Transform) -> np.ndarray:
    """A channel's values, with NaN for the codes that mark an outage."""
    values = record.frame[name].to_numpy()
    return np.where(np.isin(values, transform.codes), np.nan, values)
