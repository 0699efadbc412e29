"""The rows of a stream as they arrive: a frame, an array, or one row at a time."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.preparation.clock import start_clock
from netid.preparation.magnitude import require_ordinary
from netid.records import Record, as_record
from netid.records.cells import names_time

BATCH = 256  # updates, or rows, that wait to be joined


class Rows(NamedTuple):
    """New rows of one run."""

    values: np.ndarray
    """As (channels, rows)."""
    labels: np.ndarray | None
    """Their time stamps, numeric times or row labels."""
    places: np.ndarray
    """Their numbers from 0, which leave out those of skipped stamps: as many as a lag can reach across."""
    new_run: bool

    @property
    def spaced(self) -> np.ndarray:
        """The values, with empty rows where time stamps are skipped."""
        if self.places[-1] < len(self.places):
            return self.values
        spaced = np.full((len(self.values), self.places[-1] + 1), np.nan)
        spaced[:, self.places] = self.values
        return spaced


class Intake:
    """The first rows fix the channels and the step. Later ones are only checked, which is far quicker."""

    def __init__(self, first: Record, lags: int) -> None:
        require_ordinary(first.frame.to_numpy().T, first.frame.columns, "a stream")
        self.columns, self.step, self.clock = first.frame.columns, first.step, start_clock(first)[0]
        self.index, self.lags = first.frame.index[:1].copy(deep=True), lags
        if len(self.columns) < 2:
            raise InputError(f"There is only one channel, {self.columns[0]!r}; a graph needs at least two.")

    def runs(
        self, data: Any, new_run: bool, last: np.datetime64 | None
    ) -> tuple[list[Rows], np.datetime64 | None]:
        """Each run of new rows, and the new value of ``last``, the latest time."""
        last = None if new_run else last
        if isinstance(data, np.ndarray):
            return [Rows(self._checked(data), None, np.arange(len(data)), new_run)], last
        frame = data if isinstance(data, pd.DataFrame) else data.frame
        index = _labels(frame, self.columns)
        if not frame.columns.equals(self.columns):
            absent = [name for name in self.columns if name not in frame.columns]
            if absent or frame.columns.has_duplicates:
                fault = f"lack {', '.join(map(repr, absent[:5]))}" if absent else "repeat a column"
                raise InputError(f"These rows {fault}. Give every channel once, with NaN if it is missing.")
            frame = frame.loc[:, self.columns]
        values = self._checked(frame)
        index = index.tz_convert(None) if isinstance(index, pd.DatetimeIndex) and index.tz else index
        labels = index.to_numpy() if index.dtype.kind in "iufM" else None
        times = labels if isinstance(frame.index, pd.DatetimeIndex) else None
        runs = data.runs if isinstance(data, Record) else (slice(0, len(frame)),)
        rows = [
            Rows(
                values[:, run],
                None if labels is None else labels[run],
                np.arange(run.stop - run.start),
                new_run or number > 0,
            )
            for number, run in enumerate(runs)
        ]
        if times is None:
            return rows, None if runs[1:] else last
        return rows if runs[1:] else [rows[0]._replace(places=self._places(times, last))], times[-1]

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

    def _places(self, times: np.ndarray, last: np.datetime64 | None) -> np.ndarray:
        waits = np.diff(times if last is None else np.append(last, times))
        if not (waits > np.timedelta64(0, "s")).all():
            row = len(times) - len(waits) + int(np.argmin(waits > np.timedelta64(0, "s")))
            raise InputError(
                f"The row at {pd.Timestamp(times[row])} is not later than the one before it. Give each row "
                "once, oldest first; a new recording needs new_run=True."
            )
        if not isinstance(self.step, pd.Timedelta):
            return np.arange(len(times))
        steps = np.clip(np.rint(waits / self.step.to_timedelta64()), 1, self.lags + 1).astype(np.int64)
        return np.cumsum(np.append(np.ones(len(times) - len(steps), np.int64), steps)) - 1


def _labels(frame: pd.DataFrame, channels: pd.Index) -> pd.Index:
    """The index, or else a column of times: stamps, numbers, or dates in ISO's form, which is unambiguous."""
    if isinstance(frame.index, pd.DatetimeIndex) or frame.shape[1] == len(channels):
        return frame.index
    for name, column in frame.items():
        if name not in channels and (column.dtype.kind == "M" or names_time(name)):
            with suppress(TypeError, ValueError):
                return pd.Index(
                    column if column.dtype.kind in "iufM" else pd.to_datetime(column, format="ISO8601")
                )
    return frame.index


def first_record(data: np.ndarray | pd.DataFrame | Record) -> Record:
    """The first rows, read as any data is. A lone row shows no step, so it gives only its channels."""
    if not isinstance(data, pd.DataFrame) or len(data) > 1:
        return as_record(data, all_fields=True)
    numbers = data.map(lambda cell: np.nan if pd.isna(cell) else cell).select_dtypes(["number", "bool"])
    channels = numbers.loc[:, [not names_time(name) for name in numbers.columns]]
    record = as_record(channels.reset_index(drop=True), all_fields=True)
    return replace(record, frame=record.frame.set_axis(_labels(data, record.frame.columns)))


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
