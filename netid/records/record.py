"""The result of reading: channels on a time grid."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from netid.notebook import html_view
from netid.records.steps import Step, describe_step
from netid.wording import counted


@dataclass(frozen=True, eq=False)
class Record:
    """Channels sampled together, in one or more independent runs.

    Attributes
    ----------
    frame : DataFrame of float64, time x channel
        Oldest row first, NaN where a value is missing, runs stacked one after another. The index holds
        time stamps, numeric times or row numbers.
    runs : tuple of slice
        The rows of each run. Within a run, rows are one step apart; closed market days do not count.
    step : Timedelta, DateOffset, float or None
        The time between rows: a duration, a number of months or trading days, a number in the units of a
        numeric time column, or None when there is no time.
    notes : tuple of str
        All that was dropped or assumed, each with the option that overrides it.
    sources : tuple of Path
        The files that were read.
    columns_chosen : bool
        Whether the user named the channels, so that none is left out later on their behalf.
    """

    frame: pd.DataFrame
    runs: tuple[slice, ...]
    step: Step = None
    notes: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()
    columns_chosen: bool = False

    def part(self, start: int, stop: int) -> "Record":
        """Take the rows from ``start`` to before ``stop``, both counted from 0.

        Returns
        -------
        Record
            Those rows, with the runs cut to match.
        """
        bounds = [(max(run.start, start) - start, min(run.stop, stop) - start) for run in self.runs]
        runs = tuple(slice(first, last) for first, last in bounds if first < last)
        return replace(self, frame=self.frame.iloc[start:stop], runs=runs)

    def __repr__(self) -> str:
        rows, channels = self.frame.shape
        return f"<Record: {rows} rows x {channels} channels in {len(self.runs)} run(s)>"

    def _repr_html_(self) -> str:
        rows, channels = self.frame.shape
        size = f"{counted(channels, 'channel')}, {counted(rows, 'row')} in {counted(len(self.runs), 'run')}"
        return html_view(f"Record: {size}, step {describe_step(self.step)}", self.frame, self.notes)
