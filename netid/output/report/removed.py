"""What preparation took from a channel, row by row.

A `Transform` only counts its masked values, so they are found again by the steps that masked them.
"""

from dataclasses import replace

import numpy as np

from netid.preparation.channel import Channel, make_stationary
from netid.preparation.clock import Clock
from netid.preparation.mask import HELD, mask_unmeasured
from netid.preparation.transform import Transform
from netid.records import Record

FALSE_VALUES = ("outage values", "glitches")
"""The masked values that lie far from the channel's course. A jump or a reset changes the course itself."""
_SPIKES, _RESETS, _STRAIGHT = ("glitches", "jumps"), "counter resets", "interpolated values"


def masked_rows(
    values: np.ndarray, transform: Transform, record: Record, clock: Clock, differences: bool | None
) -> dict[str, np.ndarray]:
    """A mask for each reason of ``transform.masked``. ``differences`` is the user's choice, if any."""
    if not transform.masked:
        return {}
    series, rows = values.astype(float), np.arange(len(values))
    mask_unmeasured(series)
    outage = np.isin(values, transform.codes)
    unread = np.isnan(series) & ~np.isnan(values) & ~outage
    found = {FALSE_VALUES[0]: outage, HELD: unread, _STRAIGHT: unread}
    if {HELD, _STRAIGHT} <= transform.masked.keys():
        read = rows[~np.isnan(values) & ~outage]
        repeats = np.isin(rows, read[1:][np.diff(values[read]) == 0])
        found |= {HELD: unread & repeats, _STRAIGHT: unread & ~repeats}
    if resets := transform.masked.get(_RESETS):
        found[_RESETS] = np.isin(rows, np.argsort(np.diff(series, prepend=np.nan))[:resets])
    if transform.masked.keys() & _SPIKES:
        channel = Channel(series / transform.unit, Transform(log=transform.log), differences=differences)
        spikes = make_stationary(channel, clock.positions(record), record.runs, clock.periods()).spikes
        found |= dict.fromkeys(_SPIKES, np.isin(rows, spikes))
    return {reason: found[reason] for reason in transform.masked if reason in found}


def removed_parts(transform: Transform, positions: np.ndarray) -> dict[str, np.ndarray]:
    """The baseline, by the names of its parts. The trend and the shifts are one broken line."""
    cycles = dict.fromkeys(cycle.label for baseline in transform.baselines for cycle in baseline.cycles)
    line = replace(transform, baselines=tuple(replace(each, cycles=()) for each in transform.baselines))
    level, parts = line.baseline(positions), {}
    if slow := [part for part in transform.removed if part not in cycles]:
        parts[" and ".join(slow)] = level
    for label in cycles:
        baselines = tuple(
            replace(each, cycles=tuple(cycle for cycle in each.cycles if cycle.label == label))
            for each in transform.baselines
        )
        parts[label] = replace(transform, baselines=baselines).baseline(positions) - level
    return parts
