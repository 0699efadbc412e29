"""Series, thinned and packed to fit in a page."""

import base64
from typing import Any

import numpy as np
import pandas as pd

from netid.plot.display import time_axis
from netid.records import Record

PAGE_BYTES = 17_000_000
"""Series are thinned so that a page stays below this size."""
_MOST_POINTS = 20_000  # of a curve: two years of hours, which a browser still draws at once
_FEWEST_POINTS = 100
_BYTES_A_POINT = 2 * 4 / 3  # two bytes in base 64
_BYTES_A_CURVE = 80  # its name, lowest value and step
_MISSING = 65535


def pack(values: np.ndarray) -> list[Any]:
    """[lowest, step, text]: values as 16-bit steps above their lowest, in base 64, for numbers.js."""
    known = np.isfinite(values)
    low, high = (float(values[known].min()), float(values[known].max())) if known.any() else (0.0, 0.0)
    step = high / (_MISSING - 1) - low / (_MISSING - 1)  # their difference may overflow
    counts = np.where(known, np.rint((values / 2 - low / 2) / (step / 2 or 1)), _MISSING)
    return [low, step, base64.b64encode(counts.astype("<u2").tobytes()).decode()]


class Thinning:
    """Packs so many ``curves`` of a record's rows into about ``room`` bytes.

    Where rows are too many, each stretch is drawn by its lowest and highest value, so no peak is lost.
    """

    def __init__(self, record: Record, curves: int, room: int) -> None:
        rows = len(record.frame)
        points = np.clip((room / curves - _BYTES_A_CURVE) / _BYTES_A_POINT, _FEWEST_POINTS, _MOST_POINTS)
        self._record, self._stretch = record, 1 if rows <= points else int(np.ceil(2 * rows / points))
        self._starts = self._kept = np.arange(0, rows, self._stretch)
        if self._stretch > 1:
            self._kept = np.column_stack([self._starts, np.append(self._starts[1:], rows) - 1]).ravel()

    def __call__(self, values: np.ndarray) -> list[Any]:
        if self._stretch > 1:
            ends = np.column_stack([each.reduceat(values, self._starts) for each in (np.fmin, np.fmax)])
            falling = values[self._kept[::2]] > values[self._kept[1::2]]
            values = np.where(falling[:, None], ends[:, ::-1], ends).ravel()
        return pack(values)

    def times(self, rows: np.ndarray) -> list[float]:
        """Where these rows are drawn; dates are in milliseconds."""
        times = time_axis(self._record)[rows]
        if isinstance(times, pd.DatetimeIndex):
            return (times.to_numpy().astype("datetime64[us]").astype(np.int64) / 1e3).tolist()
        return times.tolist()

    def axis(self) -> dict[str, Any]:
        """What all curves share. A line is broken before each point of ``breaks``."""
        firsts = [run.start for run in self._record.runs[1:]]
        return {
            "dated": isinstance(time_axis(self._record), pd.DatetimeIndex),
            "times": self.times(self._kept),
            "breaks": np.unique(np.searchsorted(self._kept, firsts)).tolist(),
            "stretch": self._stretch,
        }
