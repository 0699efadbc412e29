"""A reading in words."""

import pandas as pd

from netid.records.record import Record
from netid.records.steps import describe_step


def describe(record: Record, short: bool = False) -> str:
    """Return what was read, and all that was dropped or assumed."""
    rows, channels = record.frame.shape
    return "\n".join([f"{channels} channels, {rows} rows, step {describe_step(record.step)}", *record.notes])


def future_index(record: Record, steps: int) -> pd.Index:
    """Return the times of the `steps` rows that would follow the last one."""
    index = record.frame.index
    step = 1 if record.step is None else record.step
    return pd.Index([index[-1] + step * k for k in range(1, steps + 1)], name=index.name)
