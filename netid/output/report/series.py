"""The record's series, thinned and packed to fit in a page."""

import base64
from typing import Any

import numpy as np
import pandas as pd

from netid.network.result import Network
from netid.plot.display import measured, time_axis
from netid.records import Record

_MOST_POINTS = 6000
_FEWEST_POINTS = 100
_BYTES_A_POINT = 3 * 8 / 3
"""Three curves a channel, of two bytes in base 64."""
_MISSING = 65535


def pack(values: np.ndarray) -> list[Any]:
    """[lowest, step, text]: values as 16-bit steps above their lowest, in base 64, for common.js."""
    known = np.isfinite(values)
    low, high = (float(values[known].min()), float(values[known].max())) if known.any() else (0.0, 0.0)
    step = (high - low) / (_MISSING - 1)
    counts = np.where(known, np.rint((values - low) / (step or 1)), _MISSING)
    return [low, step, base64.b64encode(counts.astype("<u2").tobytes()).decode()]


def pack_series(network: Network, record: Record, room: int) -> dict[str, Any]:
    """Each channel as measured, its baseline, and as prepared, in about ``room`` bytes.

    Where rows are too many, each stretch is drawn by its lowest and highest value, so no peak is lost.
    """
    rows, firsts = len(record.frame), np.array([run.start for run in record.runs])
    points = int(np.clip(room / len(network) / _BYTES_A_POINT - 30, _FEWEST_POINTS, _MOST_POINTS))
    stretch = 1 if rows <= points else -(-2 * rows // points)
    starts = np.arange(0, rows, stretch)
    kept = starts if stretch == 1 else np.column_stack([starts, np.append(starts[1:], rows) - 1]).ravel()

    def thin(values: np.ndarray) -> list[Any]:
        if stretch > 1:
            low, high = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
            ends = np.column_stack([low, high])
            values = np.where((values[kept[::2]] > values[kept[1::2]])[:, None], ends[:, ::-1], ends).ravel()
        return pack(values)

    positions, channels = network.clock.positions(record), []
    for name, transform in network.transforms.items():
        values = measured(record, name, transform)
        curves = {"measured": thin(values)}
        if transform.removed and not transform.differenced:
            curves["baseline"] = thin(transform.restore(np.full(rows, transform.center), positions))
        if transform.removed or transform.differenced or transform.log:
            prepared = transform.apply(values, positions)
            prepared[firsts if transform.differenced else []] = np.nan
            curves["prepared"] = thin(prepared)
        channels.append(curves)
    times = time_axis(record)[kept]
    dated = isinstance(times, pd.DatetimeIndex)
    return {
        "dated": dated,
        "times": (
            times.to_numpy().astype("datetime64[us]").astype(np.int64) / 1e3 if dated else times
        ).tolist(),
        "breaks": np.unique(np.searchsorted(kept, firsts[1:])).tolist(),
        "stretch": stretch,
        "channels": channels,
    }


def span(record: Record) -> str:
    """When the record begins and ends, if it has dates."""
    index = record.frame.index
    if not isinstance(index, pd.DatetimeIndex):
        return ""
    return " to ".join(str(time).removesuffix(" 00:00:00") for time in (index.min(), index.max()))
