"""Place values in the rows of a grid, and split the rows into runs."""

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.limits import check_size
from netid.records.steps import describe_step
from netid.records.time import pace
from netid.records.time.series import Series
from netid.wording import counted

_SHORTEST_RUN = 3  # rows; fewer between two outages are stray stamps


def fill(
    series: list[Series], grid: pace.Grid, notes: list[str]
) -> tuple[pd.DataFrame, np.ndarray, tuple[slice, ...]]:
    """Return the values on the grid, the time of each row, and the runs."""
    rows = [grid.row_of(one.ticks) for one in series]
    low = min(r.min() for r in rows)
    stride = int(max(r.max() for r in rows) - low) + 1
    if stride * (1 + max(int(one.runs[-1]) for one in series)) >= 2**62:
        raise InputError("The step is too fine for the span of the times. Give a longer --step.")
    keys = [one.runs * stride + (r - low) for one, r in zip(series, rows, strict=True)]
    _check_overlap(series, keys)
    used = keys[0] if len(keys) == 1 and (np.diff(keys[0]) > 0).all() else np.unique(np.concatenate(keys))
    slowness = max(1.0, min((one.step for one in series if one.step), default=0) / grid.length)
    starts, ends = _run_bounds(used, stride, slowness, notes)
    lengths = ends - starts + 1
    names = [name for one in series for name in one.block.names]
    total = int(lengths.sum())
    where = f"{series[0].block.source}, on a step of {describe_step(grid.step)},"
    check_size(total, len(names), where, "Give a longer --step, or fewer --columns.")

    offsets = np.cumsum(lengths) - lengths
    matrix = np.full((len(names), total), np.nan)
    channels = iter(matrix)
    trading = isinstance(grid.step, pd.offsets.BusinessDay)
    moved = pooled = 0
    for one, row, key in zip(series, rows, keys, strict=True):
        run = np.searchsorted(starts, key, "right") - 1
        kept = (run >= 0) & (key <= ends[run])
        places = (offsets[run] + key - starts[run])[kept]
        moved += int(np.sum(kept & (grid.time_of(row) != one.ticks)))
        pooled += int(np.sum((np.diff(key) == 0) & (np.diff(one.ticks) != 0)))
        latest = one.step == pace.DAY and (trading or pace.open_weekdays(one.ticks) is not None)
        shared = bool((np.diff(places) == 0).any())
        for column in one.block.values:
            _place(
                column if len(places) == len(key) else column[kept], places, next(channels), shared, latest
            )
    if moved:
        pooling = "; values that share a row are averaged, and daily prices give their last" * bool(pooled)
        notes.append(
            f"Put the times on a step of {describe_step(grid.step)}: {counted(moved, 'row')} moved to a "
            f"time on it{pooling} (--step)."
        )
    if absent := total - (np.searchsorted(used, ends, "right") - np.searchsorted(used, starts)).sum():
        notes.append(f"Filled {counted(absent, 'absent row')} with missing values (--step).")
    numbers = (np.arange(total) + np.repeat(starts - offsets, lengths)) % stride + low
    frame = pd.DataFrame(matrix.T, columns=pd.Index(names), copy=False)
    return frame, grid.time_of(numbers), tuple(map(slice, offsets.tolist(), (offsets + lengths).tolist()))


def _place(values: np.ndarray, places: np.ndarray, channel: np.ndarray, shared: bool, latest: bool) -> None:
    if shared:
        groups = pd.Series(values).groupby(places)
        merged = groups.last() if latest else groups.mean()
        values, places = merged.to_numpy(), merged.index.to_numpy()
    channel[slice(None) if len(places) == len(channel) else places] = values


def _check_overlap(series: list[Series], keys: list[np.ndarray]) -> None:
    sources = list(dict.fromkeys(one.block.source for one in series))
    if len(sources) == 1:
        return
    rows = {
        s: np.concatenate([k for one, k in zip(series, keys, strict=True) if one.block.source == s])
        for s in sources
    }
    rows = {source: np.unique(key) for source, key in rows.items()}
    every, counts = np.unique(np.concatenate(list(rows.values())), return_counts=True)
    for source in sources:
        if not (counts[np.searchsorted(every, rows[source])] > 1).any():
            other = next(s for s in sources if s != source)
            raise InputError(
                f"{_with_span(source, series)} and {_with_span(other, series)} share no time. "
                "Consecutive exports need the same channels; "
                "for other files, check --timezone, --dayfirst and --step."
            )


def _with_span(source: str, series: list[Series]) -> str:
    times = [one.block.times for one in series if one.block.source == source and one.block.times is not None]
    return f"{source} ({min(t.min() for t in times)} to {max(t.max() for t in times)})"


def _run_bounds(
    used: np.ndarray, stride: int, slowness: float, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the first and last key of each run, given the keys (run, then row) that hold values."""
    labelled = np.diff(used // stride) != 0
    absent = np.where(labelled, 0, np.diff(used) - 1)
    outage = absent > slowness * min(pace.OUTAGE, max(10, len(used)))
    pauses = ~outage & (absent >= 5 * slowness)
    if 3 <= pauses.sum() < len(used) / 3 and absent[pauses].sum() > 0.3 * slowness * len(used):
        outage |= pauses  # nights and weekends, in a record of opening hours
    cuts = np.flatnonzero(labelled | outage) + 1
    first, last = np.append(0, cuts), np.append(cuts, len(used)) - 1
    sizes = last - first + 1
    by_outage = np.append(False, outage[cuts - 1]) | np.append(outage[cuts - 1], False)
    stray = by_outage & (sizes < _SHORTEST_RUN) & (sizes.max() >= _SHORTEST_RUN)
    if stray.any():
        notes.append(f"Left out {counted(sizes[stray].sum(), 'row')} far in time from all others (--step).")
    if (splits := np.count_nonzero(~stray) - 1 - labelled.sum()) > 0:
        notes.append(f"Started a new run after {counted(splits, 'long gap')} in time (--step).")
    return used[first[~stray]], used[last[~stray]]
