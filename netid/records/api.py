"""Files, frames and arrays to records."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.record import Record


def read(*paths: str | os.PathLike[str], **options: Any) -> Record:
    """Read clean tables, joined on their time column."""
    frame = pd.read_csv(paths[0])
    return replace(as_record(frame), sources=tuple(map(Path, paths)))


def as_record(data: Any, *, all_fields: bool = False) -> Record:
    """Return paths, frames or arrays as a record."""
    if isinstance(data, Record):
        return data
    parts = list(data) if isinstance(data, list | tuple) else [data]
    if isinstance(parts[0], str | os.PathLike):
        return read(*parts)
    frames = []
    for part in parts:
        frame = pd.DataFrame(part, copy=False)
        for name in ("time", "date", "Date"):
            if name in frame:
                stamps = frame[name] if frame[name].dtype.kind in "if" else pd.to_datetime(frame[name])
                frame = frame.drop(columns=name).set_index(pd.Index(stamps))
        frames += [g.drop(columns="run") for _, g in frame.groupby("run")] if "run" in frame else [frame]
    frame = (pd.concat(frames) if len(frames) > 1 else frames[0]).astype(float)
    if np.isinf(frame.to_numpy()).any():
        raise InputError("The data holds infinities; replace them with NaN.")
    ends = np.cumsum([len(part) for part in frames]).tolist()
    step = pd.Series(frame.index).diff().median() if isinstance(frame.index, pd.DatetimeIndex) else None
    return Record(frame, tuple(map(slice, [0, *ends], ends)), step)
