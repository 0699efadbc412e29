"""A period of a record, chosen by its first and last time."""

import re
from dataclasses import replace
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.record import Record

_YEAR_FIRST = re.compile(r"\d{4}($|[-/Qq])")  # any other order could be read in two ways
_ZONED = re.compile(r":\d\d(\.\d+)?\s*(Z|UTC|[+-]\d\d(:?\d\d)?)$")


def between(record: Record, since: Any = None, until: Any = None) -> Record:
    """The rows from ``since`` to ``until``, both included. A month or a day counts whole."""
    if since is None and until is None:
        return record
    index = record.frame.index
    kept = np.ones(len(index), bool)
    if since is not None:
        kept &= index >= _bound(index, since, "since")
    if until is not None:
        kept &= index <= _bound(index, until, "until", end=True)
    if not kept.any():
        asked = " and ".join(
            f"{word} {time}" for word, time in (("since", since), ("until", until)) if time is not None
        )
        raise InputError(f"There is no row {asked}: the record runs from {index.min()} to {index.max()}.")
    part = _rows(record, kept)
    span = f"from {index[kept].min()} to {index[kept].max()}"
    note = f"Kept {kept.sum():,} of {len(kept):,} rows, {span} (--since, --until)."
    return replace(part, notes=(*part.notes, note))


def split_at(record: Record, time: Any) -> tuple[Record, Record]:
    """The rows before a time, and those from it on."""
    index = record.frame.index
    later = np.asarray(index >= _bound(index, time, "split"))
    if later.all() or not later.any():
        raise InputError(
            f"split must lie inside the record, from {index.min()} to {index.max()}; got {time}."
        )
    return _rows(record, ~later), _rows(record, later)


def _rows(record: Record, kept: np.ndarray) -> Record:
    """Time rises within a run, so the rows that are kept of each follow one another."""
    counts = [int(kept[run].sum()) for run in record.runs]
    ends = np.cumsum(counts).tolist()
    runs = tuple(slice(end - count, end) for end, count in zip(ends, counts, strict=True) if count)
    return replace(record, frame=record.frame[kept], runs=runs)


def _bound(index: pd.Index, given: Any, option: str, end: bool = False) -> Any:
    """What a user's time stands for on this index: its first instant, or with ``end`` its last."""
    if not isinstance(index, pd.DatetimeIndex):
        try:
            if np.isfinite(number := float(given)):
                return number
        except (TypeError, ValueError):
            pass
        raise InputError(
            f"The record has no dates, so {option} must be a number from {index.min()} to {index.max()}; "
            f"got {given!r}."
        )
    if (stamp := _stamp(given, end)) is None:
        raise InputError(
            f"{option} must be a date with the year first, such as 2024, 2024Q2, 2024-03-13 or "
            f"'2024-03-13 08:00'; got {given!r}."
        )
    if stamp.tz is None:
        # Of an hour that the clock repeats, the period takes both.
        return stamp.tz_localize(index.tz, ambiguous=not end, nonexistent="shift_forward")
    if index.tz is None:
        raise InputError(
            f"{option} has a time zone, but the record has none. Leave it out, or give --timezone."
        )
    return stamp


def _stamp(given: Any, end: bool) -> pd.Timestamp | None:
    exact, text = isinstance(given, datetime | np.datetime64), str(given).strip()
    if not (exact or isinstance(given, date) or _YEAR_FIRST.match(text)):
        return None
    try:
        if exact or _ZONED.search(text):
            stamp = pd.Timestamp(given)
        else:
            span = pd.Period(text)
            stamp = span.end_time.floor("us") if end else span.start_time
    except ValueError:
        return None
    return None if pd.isna(stamp) else stamp
