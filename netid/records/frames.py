"""DataFrames and arrays to records."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.cells import names_time
from netid.records.channels.joining import check_names, even_step, join, maybe_across, refuse_infinity
from netid.records.channels.keys import names_runs
from netid.records.channels.roles import table_blocks
from netid.records.formats.frames import frame_table
from netid.records.limits import check_size
from netid.records.record import Record
from netid.records.table import Options
from netid.records.time.column import may_be_time
from netid.wording import listing

_SIGNS_OF_NAMES = ("columns", "colnames", "schema", "dims", "__arrow_c_stream__", "__dataframe__")


def frame_record(data: Any, source: str = "The data") -> Record:
    """Return the record of one frame or array, sharing its memory if it is clean float64."""
    frame = _as_frame(data, source)
    if _holds_time(frame.columns) and not _holds_time(frame.index):
        turned = frame_record(frame.T, source)
        return replace(turned, notes=("Read time across the columns, and rows as channels.", *turned.notes))
    if not frame.size:
        raise InputError(f"{source} is empty: it has {len(frame)} rows and {frame.shape[1]} columns.")
    check_size(len(frame), frame.shape[1], source)
    check_names(frame.columns.tolist(), source)
    if (record := _clean_record(frame, source)) is not None:
        return record
    table = frame_table(frame, source, literal=True)
    in_index = len(table.names) > frame.shape[1] and isinstance(
        frame.index, pd.DatetimeIndex | pd.PeriodIndex
    )
    blocks = table_blocks(table, Options())
    if blocks[0].times is None and len(blocks[0].values[0]) == len(frame) and frame.index.dtype.kind in "iu":
        blocks = [replace(blocks[0], labels=frame.index)]
    record = join(blocks, None, None, table.notes)
    return replace(record, frame=record.frame.rename_axis(frame.index.name)) if in_index else record


def stack_runs(records: list[Record]) -> Record:
    """Return records of the same channels as independent runs of one."""
    first = records[0]
    runs: list[slice] = []
    offset = 0
    for number, record in enumerate(records, 1):
        if odd := set(record.frame.columns) ^ set(first.frame.columns):
            raise InputError(
                f"Runs 1 and {number} differ in the columns {listing(sorted(odd, key=str))}. "
                "Give every run the same columns, with NaN where one was not measured."
            )
        if not same_step(record, first):
            raise InputError(
                f"Runs 1 and {number} have different steps in time ({first.step} and {record.step}). "
                "Resample them to one step, or pass arrays."
            )
        runs += [slice(run.start + offset, run.stop + offset) for run in record.runs]
        offset += len(record.frame)
    check_size(offset, first.frame.shape[1], "The data")
    frame = pd.concat([record.frame for record in records], sort=False)
    notes = tuple(dict.fromkeys(note for record in records for note in record.notes))
    sources = tuple(path for record in records for path in record.sources)
    return replace(first, frame=frame, runs=tuple(runs), notes=notes, sources=sources)


def same_step(first: Record, second: Record) -> bool:
    one, other = first.step, second.step
    return one == other or (
        isinstance(one, float) and isinstance(other, float) and abs(one - other) <= 1e-3 * one
    )


def _holds_time(labels: pd.Index) -> bool:
    dated = isinstance(labels, pd.DatetimeIndex | pd.PeriodIndex)
    return dated or labels.dtype.kind in "iufm" and may_be_time(str(labels.name))


def _as_frame(data: Any, source: str) -> pd.DataFrame:
    kind = f"{type(data).__module__.partition('.')[0]} {type(data).__name__}"
    if hasattr(type(data), "to_pandas"):  # polars, Arrow and xarray
        try:
            data = data.to_pandas()
        except ValueError as error:
            raise InputError(
                f"{source}, of type {kind}, is no table of times and channels: {error}"
            ) from None
    if isinstance(data, pd.DataFrame):
        return data
    if not isinstance(data, pd.Series) and any(hasattr(type(data), sign) for sign in _SIGNS_OF_NAMES):
        raise InputError(
            f"{source} is a {kind}, whose names and time would be lost. Make a pandas or polars DataFrame "
            "of it first, as with .collect() or .compute()."
        )
    try:
        if isinstance(data, pd.Series | dict):
            return pd.DataFrame(data)
        array = data if isinstance(data, np.ma.MaskedArray) else np.asarray(data)
        if array.ndim == 2 or array.dtype.names:
            return pd.DataFrame(array, copy=False)
        found = f"has {array.ndim} dimension(s)" if array.ndim else f"is of type {type(data).__name__}"
    except ValueError:
        found = "has rows or columns of different lengths"
    raise InputError(
        f"{source} {found}. Pass a path, a DataFrame, a 2-D array with a row for each time, "
        "or a list or 3-D array of them."
    )


def _clean_record(frame: pd.DataFrame, source: str) -> Record | None:
    """Return the record of a frame of real numbers, with no column in another role and evenly spaced rows."""
    if any(dtype.kind not in "fiub" for dtype in set(frame.dtypes.tolist())):
        return None
    for name in frame.columns.tolist():
        if isinstance(name, str) and (may_be_time(name) or names_runs(name)):
            return None
    index, step = frame.index, even_step(frame.index)
    notes: tuple[str, ...] = ()
    if step is None and (index.dtype.kind not in "iu" or names_time(index.name)):
        return None
    if step is None and not isinstance(index, pd.RangeIndex) and len(np.unique(np.diff(index))) > 1:
        notes = (
            "The row labels skip or repeat; rows are taken as consecutive (name the index 'time' to use it).",
        )
    frame = frame.copy(deep=False) if (frame.dtypes == np.float64).all() else frame.astype(np.float64)
    if np.isinf(values := frame.to_numpy()).any():
        row, k = np.argwhere(np.isinf(values))[0]
        raise refuse_infinity(source, frame.columns.tolist()[k], f"row {index[row]}")
    return Record(frame, (slice(0, len(frame)),), step, notes + (() if step else maybe_across(frame)))
