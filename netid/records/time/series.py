"""Blocks in order of time, each with its own step."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.records.table import Block
from netid.records.time import pace
from netid.wording import counted, listing


@dataclass(frozen=True)
class Series:
    """A block in order of run and time, with its times in ticks and its runs numbered."""

    block: Block
    ticks: np.ndarray
    runs: np.ndarray
    step: int

    @property
    def gaps(self) -> np.ndarray:
        return np.diff(self.ticks)[np.diff(self.runs) == 0]


def ticks_per_unit(blocks: list[Block]) -> float:
    """Return a power of ten that makes numeric times whole without showing their rounding errors."""
    largest = max(float(np.abs(np.asarray(block.times)).max()) for block in blocks)
    return 10.0 ** (12 - int(np.log10(max(largest, 1e-100))))


def in_order(blocks: list[Block], scale: float, notes: list[str]) -> list[Series]:
    """Return the blocks sorted by run and time. `scale` turns numeric times into ticks."""
    labels = pd.Index(
        pd.unique(np.concatenate([[""] if b.runs is None else pd.unique(b.runs) for b in blocks]))
    )
    series, shuffled = [], []
    for block in blocks:
        dated = isinstance(block.times, pd.DatetimeIndex)
        ticks = _nanoseconds(block) if dated else np.round(np.asarray(block.times) * scale).astype(np.int64)
        runs = np.zeros(len(ticks), np.int64) if block.runs is None else labels.get_indexer(block.runs)
        backwards = (np.diff(ticks) < 0) & (np.diff(runs) == 0)
        if backwards.any() or (np.diff(runs) < 0).any():
            order = np.lexsort((ticks, runs))
            block, ticks, runs = block.take(order), ticks[order], runs[order]
            shuffled += [block.source] * bool(backwards.any())
        one = Series(block, ticks, runs, 0)
        series.append(replace(one, step=_step_of(one, dated)))
    if shuffled:
        notes.append(f"Put the rows of {listing(dict.fromkeys(shuffled))} in order, oldest first (--time).")
    return series


def _nanoseconds(block: Block) -> np.ndarray:
    times = pd.DatetimeIndex(block.times)
    for stamp in (times.min(), times.max()):
        if not 1680 <= stamp.year <= 2260:
            raise InputError(
                f"{block.source}: the time {stamp} is outside the years 1680 to 2260. "
                "Correct it, or give --time none."
            )
    return times.as_unit("ns").asi8


def _step_of(series: Series, dated: bool) -> int:
    gaps = series.gaps
    step = pace.own_step(gaps[gaps > 0], dated)
    values = series.block.values
    if step and np.mean(gaps % step != 0) > 0.5 and np.mean([np.isnan(v).mean() for v in values]) >= 0.45:
        # A row for each reading of any one sensor: the pace is that of the sensors, not of the rows.
        own = [np.diff(series.ticks[~np.isnan(v)]) for v in values]
        return pace.common_step([pace.own_step(g[g > 0], dated) for g in own]) or step
    return step


def check_repeats(series: list[Series], notes: list[str]) -> None:
    """Note times that come more than once, and refuse them if many come with different values."""
    examples, total = [], 0
    for one in series:
        again = (np.diff(one.ticks) == 0) & (np.diff(one.runs) == 0)
        if not again.any():
            continue
        clash = np.zeros(len(again), bool)
        for column in one.block.values:
            clash |= again & (column[1:] != column[:-1]) & ~np.isnan(column[1:]) & ~np.isnan(column[:-1])
        assert one.block.times is not None
        example = one.block.times[(clash if clash.any() else again).argmax()]
        if clash.sum() > max(2, 0.1 * len(one.ticks)):
            raise InputError(
                f"{one.block.source}: {counted(clash.sum(), 'row')} repeat a time with other values"
                f", first {example} "
                f"in {listing(one.block.names, 2)}. Name the column that tells them apart "
                "with --run or --names, "
                "average them with --step, or take the rows as they come with --time none."
            )
        examples.append(example)
        total += int(again.sum())
    if total:
        notes.append(
            f"Merged {counted(total, 'row')} with an earlier one of the same time"
            f", first {examples[0]} (--run)."
        )
