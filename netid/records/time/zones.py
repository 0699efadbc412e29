"""Bring all blocks to one clock that runs evenly, whatever their zones and daylight-saving rules."""

from dataclasses import replace
from datetime import tzinfo

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.table import Block

# One zone for each common rule of when the clocks change.
_RULES = (
    "Europe/Berlin",
    "Europe/London",
    "Europe/Athens",
    "America/New_York",
    "Australia/Sydney",
    "Pacific/Auckland",
)
_HOUR = np.timedelta64(1, "h")


def on_one_clock(
    blocks: list[Block], timezone: str | None, notes: list[str]
) -> tuple[list[Block], tzinfo | None, bool]:
    """Return blocks with zoneless stamps, the zone to show them in, and whether they are in UTC or local."""
    stamps = [pd.DatetimeIndex(block.times) for block in blocks]
    zones = [index.tz for index in stamps if index.tz is not None]
    zone = pd.Timestamp(0, tz=timezone).tz if timezone else zones[0] if zones else None
    local = [index.tz_localize(None) for index in stamps]
    if zone is None:
        return _with_times(blocks, _without_clock_changes(local, notes)), None, False
    if timezone:
        local = [i if i.tz is None else i.tz_convert(zone).tz_localize(None) for i in stamps]
    if all((index - index.normalize()).nunique() == 1 for index in local):
        shared = timezone or len(zones) == len(stamps) and len(set(map(str, zones))) == 1
        return (
            _with_times(blocks, local),
            zone if shared else None,
            False,
        )  # daily stamps go by their local date
    universal = []
    for block, index in zip(blocks, stamps, strict=True):
        if index.tz is None and not timezone:
            raise InputError(
                f"{block.source} has times with no zone, but others have one. Give its zone with --timezone."
            )
        aware = index if index.tz is not None else _localized(index, str(timezone))
        if aware.hasnans:
            raise InputError(
                f"{block.source}: {index[aware.isna()][0]} does not exist in {timezone}, where the clocks "
                "skipped it. Check --timezone."
            )
        universal.append(aware.tz_convert(None))
    return _with_times(blocks, universal), zone, True


def _with_times(blocks: list[Block], times: list[pd.DatetimeIndex]) -> list[Block]:
    return [replace(block, times=index) for block, index in zip(blocks, times, strict=True)]


def _localized(index: pd.DatetimeIndex, zone: str) -> pd.DatetimeIndex:
    """Attach a zone. In the hour that comes twice, it is summer time until the clock has gone back."""
    if index[0] > index[-1]:
        return _localized(index[::-1], zone)[::-1]
    again = index.duplicated() | (index.values < np.maximum.accumulate(index.values))
    return index.tz_localize(zone, ambiguous=~again, nonexistent="NaT")


def _without_clock_changes(stamps: list[pd.DatetimeIndex], notes: list[str]) -> list[pd.DatetimeIndex]:
    """Undo daylight saving in zoneless stamps, if a zone's rule explains their odd hours."""
    if not any(map(_jumps_on_a_sunday_night, stamps)):
        return stamps
    best, fewest = None, sum(map(_uneven_gaps, stamps))
    for zone in _RULES:
        aware = [_localized(index, zone) for index in stamps]
        if not any(index.hasnans for index in aware):
            uneven = sum(_uneven_gaps(index.tz_convert(None)) for index in aware)
            if uneven < fewest:
                best, fewest = aware, uneven
    if best is None:
        return stamps
    first = min(index.min() for index in best)
    notes.append(
        f"The clock changes for daylight saving as in {first.tz}; all times are given on the clock of the "
        "first row (--timezone; --timezone UTC takes them as written)."
    )
    return [index.tz_convert(None) + first.utcoffset() for index in best]


def _jumps_on_a_sunday_night(index: pd.DatetimeIndex) -> bool:
    gaps = np.diff(np.sort(index.values))
    if len(gaps) < 3 or not np.timedelta64(0, "s") < (step := np.median(gaps)) <= _HOUR:
        return False
    before = pd.DatetimeIndex(np.sort(index.values)[:-1][(gaps == 0 * step) | (gaps == step + _HOUR)])
    return bool(((before.day_of_week == 6) & (before.hour < 4)).any())


def _uneven_gaps(index: pd.DatetimeIndex) -> int:
    gaps = np.diff(np.sort(index.values))
    return int(np.count_nonzero(gaps != np.median(gaps))) if len(gaps) else 0
