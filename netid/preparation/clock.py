"""Where rows lie on the sample count of the record that a model was fitted to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netid.records import Record

_CALENDAR = {
    name: pd.Timedelta(span).total_seconds()
    for name, span in {"hourly": "1h", "daily": "1D", "weekly": "7D", "yearly": "365.25D"}.items()
}
_WHOLE = 0.02  # samples: a period this near a whole number is that number, blurred by uneven months or stamps


@dataclass(frozen=True)
class Clock:
    """Maps time stamps to *positions*: whole samples since the fitted record began.

    Trends and cycles are functions of position, so they carry on into later data.
    Between the anchors, and beyond them at ``pace``, position is linear in time.
    """

    times: np.ndarray
    """Anchors, in seconds for dates and as written for numbers."""
    anchors: np.ndarray
    """The position of each anchor."""
    pace: float
    """Time per sample."""
    dated: bool

    def positions(self, record: Record) -> np.ndarray:
        """The position of each row. A record with another kind of time is taken to start at 0."""
        times, dated = _times(record)
        firsts = times[[run.start for run in record.runs]]
        if dated != self.dated:
            return np.arange(len(times))
        inside = np.clip(firsts, self.times[0], self.times[-1])
        starts = np.interp(inside, self.times, self.anchors) + (firsts - inside) / self.pace
        return _count_from(np.rint(starts).astype(np.int64), record.runs)

    def periods(self) -> dict[float, str]:
        """The calendar's periods, in samples, and their names."""
        if not self.dated:
            return {}
        found = {}
        for name, seconds in _CALENDAR.items():
            period = seconds / self.pace
            if period >= 2:
                found[float(round(period)) if abs(period - round(period)) < _WHOLE else period] = name
        return found


def start_clock(record: Record) -> tuple[Clock, np.ndarray]:
    """The clock of a record, and the position of each of its rows.

    Runs that follow one another in time keep their distance; others are laid end to end.
    """
    times, dated = _times(record)
    steps = np.diff(times)
    within = np.delete(steps, [run.start - 1 for run in record.runs[1:]])
    pace = float(within.mean()) if len(within) and within.mean() > 0 else 1.0
    positions = np.arange(len(times))
    if not (steps > 0).all():
        return Clock(times[:1], positions[:1], pace, dated), positions
    skipped = np.zeros(len(times), np.int64)
    for run in record.runs[1:]:
        skipped[run.start] = max(round(steps[run.start - 1] / pace) - 1, 0)
    positions = positions + np.cumsum(skipped)
    bends = np.flatnonzero(~np.isclose(steps[1:], steps[:-1])) + 1
    kept = np.unique(np.concatenate([[0, len(times) - 1], bends]))
    return Clock(times[kept], positions[kept], pace, dated), positions


def _times(record: Record) -> tuple[np.ndarray, bool]:
    index = record.frame.index
    if isinstance(index, pd.DatetimeIndex):
        return index.asi8 / (pd.Timedelta("1s") / pd.Timedelta(1, index.unit)), True
    if pd.api.types.is_numeric_dtype(index):
        return index.to_numpy(float), False
    return np.arange(len(index), dtype=float), False


def _count_from(starts: np.ndarray, runs: tuple[slice, ...]) -> np.ndarray:
    return np.concatenate(
        [start + np.arange(run.stop - run.start) for start, run in zip(starts, runs, strict=True)]
    )
