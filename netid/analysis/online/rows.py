"""The rows of a stream as they arrive: a frame, an array, or one row at a time."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.preparation.clock import start_clock
from netid.preparation.magnitude import require_ordinary
from netid.records import Record, as_record
from netid.records.cells import names_time


class Intake:
    """The first rows fix the channels and the step. Later ones are only checked, which is far quicker."""

    def __init__(self, first: Record, lags: int) -> None:
        require_ordinary(first.frame.to_numpy().T, first.frame.columns, "a stream")
        self.columns, self.step, self.clock = first.frame.columns, first.step, start_clock(first)[0]
        self._lags = lags

    def runs(self, data: Any, last: np.datetime64 | None) -> tuple[list[np.ndarray], np.datetime64 | None]:
        """Each run of new rows as (channels, rows), and the new value of ``last``, the latest time."""
        if isinstance(data, np.ndarray):
            return [self._checked(data)], last
        frame = data if isinstance(data, pd.DataFrame) else data.frame
        if not frame.columns.equals(self.columns):
            absent = [name for name in self.columns if name not in frame.columns]
            if absent or frame.columns.has_duplicates:
                fault = f"lack {', '.join(map(repr, absent[:5]))}" if absent else "repeat a column"
                raise InputError(f"These rows {fault}. Give every channel once, with NaN if it is missing.")
            frame = frame.loc[:, self.columns]
        values = self._checked(frame)
        times = frame.index.values if isinstance(frame.index, pd.DatetimeIndex) else None
        if isinstance(data, Record) and len(data.runs) > 1:
            return [values[:, run] for run in data.runs], None if times is None else times[-1]
        if times is None or not len(times):
            return [values], last
        return [self._spaced(values, times, last)], times[-1]

    def _checked(self, table: Any) -> np.ndarray:
        try:
            values = table.to_numpy(float) if isinstance(table, pd.DataFrame) else table.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"These rows hold a value that is no number ({error}). Use NaN for it."
            ) from None
        if values.ndim != 2 or values.shape[1] != len(self.columns):
            raise InputError(
                f"The stream has {len(self.columns)} channels, and these rows have shape {values.shape}. "
                "Give a column for each channel."
            )
        if np.isinf(values).any():
            name = self.columns[np.isinf(values).any(axis=0).argmax()]
            raise InputError(f"These rows hold an infinity in {name!r}. Replace it with NaN.")
        return np.array(np.ma.filled(values, np.nan).T, order="C")

    def _spaced(self, values: np.ndarray, times: np.ndarray, last: np.datetime64 | None) -> np.ndarray:
        """The rows, with empty ones where time stamps are skipped: as many as a lag can reach across."""
        waits = np.diff(times if last is None else np.append(last, times))
        if not (waits > np.timedelta64(0, "s")).all():
            row = len(times) - len(waits) + int(np.argmin(waits > np.timedelta64(0, "s")))
            raise InputError(
                f"The row at {pd.Timestamp(times[row])} is not later than the one before it. Give each row "
                "once, oldest first; a new recording needs new_run=True."
            )
        if not isinstance(self.step, pd.Timedelta):
            return values
        steps = np.clip(np.rint(waits / self.step.to_timedelta64()), 1, self._lags + 1).astype(np.int64)
        places = np.cumsum(np.append(np.ones(len(times) - len(steps), np.int64), steps)) - 1
        spaced = np.full((len(values), places[-1] + 1), np.nan)
        spaced[:, places] = values
        return spaced


def first_record(data: np.ndarray | pd.DataFrame | Record) -> Record:
    """The first rows, read as any data is. A lone row shows no step, so it gives only its channels."""
    if not isinstance(data, pd.DataFrame) or len(data) > 1:
        return as_record(data, all_fields=True)
    numbers = data.fillna(np.nan).infer_objects().select_dtypes(["number", "bool"])
    channels = numbers.loc[:, [not names_time(name) for name in numbers.columns]]
    record = as_record(channels.reset_index(drop=True), all_fields=True)
    return replace(record, frame=record.frame.set_axis(data.index))


def as_rows(data: Any) -> np.ndarray | pd.DataFrame | Record:
    """Anything that `netid.infer` takes, or one row as a Series, a mapping or a 1-D array."""
    if isinstance(data, pd.DataFrame | Record):
        return data
    if isinstance(data, pd.Series):
        index = pd.DatetimeIndex([data.name]) if isinstance(data.name, pd.Timestamp) else None
        return pd.DataFrame(data.to_numpy()[None], index, data.index).infer_objects()
    if isinstance(data, Mapping):
        return pd.DataFrame([dict(data)] if all(np.ndim(cell) == 0 for cell in data.values()) else data)
    if isinstance(data, list | tuple) and all(isinstance(cell, int | float | np.number) for cell in data):
        data = np.array(data, float)
    return np.atleast_2d(data) if isinstance(data, np.ndarray) else as_record(data, all_fields=True)
