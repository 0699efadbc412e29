"""The latest rows of a stream, with their times."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from netid.analysis.online.rows import BATCH, Intake, Rows
from netid.errors import InputError
from netid.records import Record, as_record


class _Block(NamedTuple):
    """Each array has an item for every row."""

    values: np.ndarray
    dates: np.ndarray
    """NaT where a row has none."""
    numbers: np.ndarray
    """Numeric times or row labels; NaN where a row has none."""
    counts: np.ndarray
    """How many rows came before it, skipped ones too."""
    runs: np.ndarray


class Window:
    """It holds the last ``length`` rows. A skipped time stamp counts as a row, if the step is known."""

    def __init__(self, intake: Intake, length: int) -> None:
        self.length, self.rows = length, 0
        self._intake, self._run, self._last = intake, 0, np.datetime64("NaT", "us")
        self._blocks: list[_Block] = []

    def add(self, rows: Rows) -> None:
        count, labels, step = len(rows.places), rows.labels, self._intake.step
        dates, numbers = np.full(count, np.datetime64("NaT", "us")), np.full(count, np.nan)
        if labels is not None:
            (dates if labels.dtype.kind == "M" else numbers)[:] = labels
        if isinstance(step, pd.Timedelta) and np.isnat(dates[0]):  # bare rows go on from the last stamp
            dates[:] = self._last + step.to_timedelta64() * (rows.places + 1)
        self._run += rows.new_run
        counts, runs = self.rows + rows.places, np.full(count, self._run)
        self._blocks.append(_Block(rows.values.T, dates, numbers, counts, runs))
        self.rows, self._last = int(counts[-1]) + 1, dates[-1]
        if len(self._blocks) >= BATCH or self.rows - self._blocks[0].counts[0] > 2 * self.length:
            self._joined()

    def record(self, since: int = 0) -> Record:
        """The rows from a count on, read as `netid.infer` would read them.

        Rows whose times cannot be read so are taken as consecutive.
        """
        block, intake = _since(self._joined(), since), self._intake
        frame = pd.DataFrame(block.values, self._index(block), intake.columns)
        cuts = [0, *(np.flatnonzero(np.diff(block.runs)) + 1).tolist(), len(frame)]
        runs = tuple(map(slice, cuts, cuts[1:]))
        with suppress(InputError):
            record = as_record([frame.iloc[run] for run in runs] if runs[1:] else frame, all_fields=True)
            if record.frame.columns.equals(intake.columns):
                return replace(record, columns_chosen=True)
        return Record(frame, runs, intake.step, columns_chosen=True)

    def _joined(self) -> _Block:
        block = _Block(*map(np.concatenate, zip(*self._blocks, strict=True)))
        self._blocks = [_since(block, self.rows - self.length)]
        return self._blocks[0]

    def _index(self, block: _Block) -> pd.Index:
        """The rows' own times if all have them, in order; otherwise their counts."""
        within, first = np.diff(block.runs) == 0, self._intake.index
        if not np.isnat(block.dates).any() and (block.dates[1:] > block.dates[:-1])[within].all():
            dates, zone = pd.DatetimeIndex(block.dates, name=first.name), getattr(first, "tz", None)
            return dates if zone is None else dates.tz_localize("UTC").tz_convert(zone)
        if np.isfinite(block.numbers).all() and (np.diff(block.numbers) > 0)[within].all():
            whole = first.dtype.kind in "iu" and not (block.numbers % 1).any()
            return pd.Index(block.numbers.astype(np.int64 if whole else float), name=first.name)
        return pd.Index(block.counts)


def _since(block: _Block, count: int) -> _Block:
    kept = block.counts >= count
    return _Block(*(each[kept] for each in block))
