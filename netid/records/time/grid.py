"""Put blocks of channels on one time grid, split into runs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.record import Record
from netid.records.steps import Duration, Step
from netid.records.table import Block
from netid.records.time import pace
from netid.records.time.filling import fill
from netid.records.time.series import Series, check_repeats, in_order, ticks_per_unit
from netid.records.time.zones import on_one_clock

_FEWEST_GAPS = 5  # fewer show no rate
_JITTER = 1.1  # how much longer than the step the usual gap may be


def on_grid(blocks: list[Block], step: Step, timezone: str | None, notes: list[str]) -> Record:
    """Return the record of blocks that all have times. `step` overrides the step of their stamps."""
    first = blocks[0].times
    assert first is not None
    dated = isinstance(first, pd.DatetimeIndex)
    if len(units := {block.unit for block in blocks if block.unit}) > 1:
        blocks = [replace(b, times=b.times * (b.unit / min(units))) if b.unit else b for b in blocks]
    if (unit := min(units, default=None)) and isinstance(step, pd.Timedelta):
        step = step / unit
    if step is not None and dated == isinstance(step, float):
        wanted = "a duration such as 15min, 1h, 1D or 1MS" if dated else "a plain number, as the times are"
        raise InputError(f"--step must be {wanted}.")
    zone, universal, scale = None, False, 1.0
    if dated:
        if step is None or step == pd.Timedelta(days=1) or isinstance(step, pd.offsets.BusinessDay):
            blocks = _days_at_their_end(blocks, notes)
        blocks, zone, universal = on_one_clock(blocks, timezone, notes)
    else:
        scale = ticks_per_unit(blocks)
    series = in_order(blocks, scale, notes)
    if step is None:
        check_repeats(series, notes)
    grid = _choose_grid(series, step, dated, scale, notes)
    if step is not None:
        _refuse_finer_step(series, grid)
    frame, ticks, runs = fill(series, grid, notes)
    if dated:
        finer = (ticks % pd.Timedelta(1, first.unit).value).any()
        index = pd.DatetimeIndex(ticks.view("M8[ns]")).as_unit("ns" if finer else first.unit)
        if zone is not None and universal:
            index = index.tz_localize("UTC").tz_convert(zone)
        elif zone is not None:
            index = index.tz_localize(zone, ambiguous=np.ones(len(index), bool), nonexistent="shift_forward")
    else:
        index = pd.Index(ticks / scale)
        index = index.astype(np.int64) if not (index % 1).any() else index
    frame.index = index.rename(first.name)
    return Record(frame, runs, Duration(grid.step, unit) if unit and grid.step else grid.step)


def _refuse_finer_step(series: list[Series], grid: pace.Grid) -> None:
    """Rows that no channel fills leave no two values a step apart, and their pattern passes for a cycle."""
    gaps = [one.gaps[one.gaps > 0] for one in series]
    rows = min((float(np.median(g)) for g in gaps if len(g) >= _FEWEST_GAPS), default=0) / grid.length
    if rows > _JITTER:
        raise InputError(
            f"--step is finer than the data: {series[0].block.source} has a value about every {rows:.3g} "
            "such steps, and the rows between would be empty. Give a longer --step, or leave it out."
        )


def _days_at_their_end(blocks: list[Block], notes: list[str]) -> list[Block]:
    """Beside times of day, put daily values at the end of their day, or they would seem to come first."""
    if len({block.source for block in blocks}) == 1:
        return blocks
    stamps = [pd.DatetimeIndex(block.times) for block in blocks]
    local = [index.tz_localize(None) for index in stamps]
    days = [index.normalize() for index in local]
    daily = [
        len(day) > 2 and day.is_unique and np.median(np.diff(day.sort_values())) == np.timedelta64(1, "D")
        for day in days
    ]
    bare = [index.equals(day) for index, day in zip(local, days, strict=True)]
    if all(bare) or not any(map(min, daily, bare)):
        return blocks
    notes.append(
        "A date with no time of day stands for the whole day, so daily values are at 23:59:59 (--step)."
    )
    ends = [day + pd.Timedelta(seconds=86_399) for day in days]
    return [
        replace(block, times=end.tz_localize(index.tz, ambiguous=False, nonexistent="shift_backward"))
        if moves
        else block
        for block, index, end, moves in zip(blocks, stamps, ends, daily, strict=True)
    ]


def _choose_grid(series: list[Series], step: Step, dated: bool, scale: float, notes: list[str]) -> pace.Grid:
    everything = [one.ticks for one in series]
    if isinstance(step, pd.offsets.MonthBegin | pd.offsets.MonthEnd):
        return pace.month_grid(step.n, everything)
    if step is None:
        length = pace.common_step([one.step for one in series for _ in one.block.names])
        if not length:
            raise InputError(
                f"{series[0].block.source} has too few rows: no channel has values at two times."
            )
    else:
        length = round(step * scale) if isinstance(step, float) else getattr(step, "value", pace.DAY)
        if not 0 < length < 2**62:
            raise InputError(
                "--step is out of all proportion to the times. Leave it out to see their own step."
            )
    paced = [one.ticks for one in series if 0.8 * length <= one.step <= 1.2 * length]
    if dated and step is None and (months := pace.in_months(length, paced)):
        return pace.month_grid(months, everything)
    grid = pace.even_grid(length, paced, pd.Timedelta(length).as_unit("ns") if dated else length / scale)
    if not dated or length != pace.DAY or isinstance(step, pd.Timedelta):
        return grid
    weeks = [(ticks, pace.open_weekdays(ticks)) for ticks in paced]
    trading = [(ticks, week) for ticks, week in weeks if week is not None]
    if not trading and step is None:
        return grid
    is_open = np.any([week for _, week in trading] or [np.array([1, 1, 0, 0, 1, 1, 1], bool)], axis=0)
    # Values of other series move to the next open day, which has to exist.
    days = grid.row_of(np.concatenate(everything))
    span = np.concatenate([grid.row_of(ticks) for ticks, _ in trading] or [days[:1]])
    beyond = grid.time_of(np.unique(days[(days < span.min()) | (days > span.max()) | (not trading)]))
    beyond += (
        np.where(is_open[beyond // pace.DAY % 7], 0, np.where(is_open[(beyond // pace.DAY + 1) % 7], 1, 2))
        * pace.DAY
    )
    notes.append("Days on which no market was open are not gaps (--step 1D counts every day).")
    return pace.trading_grid(grid, [beyond, *(ticks for ticks, _ in trading)], is_open)
