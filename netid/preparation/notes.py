"""What preparation did, in words."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import pandas as pd

from netid.preparation.clock import start_clock
from netid.preparation.transform import Transform
from netid.records import Record
from netid.records.steps import describe_span
from netid.wording import first_few

_CHANNELS = 6  # in a line; `transforms` has them all
_DETAILS = 3  # dates, periods or parts, for a channel


def describe_preparation(
    names: Sequence[Hashable], transforms: Sequence[Transform], record: Record | None = None
) -> list[str]:
    """A line for each step: what was done, and to which channels. The ``record`` gives dates and units."""
    positions = np.zeros(0) if record is None else start_clock(record)[1]
    steps: dict[str, list[tuple[str, str]]] = defaultdict(list)
    totals: dict[str, int] = defaultdict(int)
    for name, transform in zip(names, transforms, strict=True):
        for action, detail in _steps(transform, record, positions):
            steps[action].append((str(name), detail))
        for reason, count in transform.masked.items():
            totals[f"{reason} masked"] += count
    lines = []
    for action, found in steps.items():
        listed = first_few([name + detail for name, detail in found], _CHANNELS)
        if len(found) == len(names) > 1 and len({detail for _, detail in found}) == 1:
            listed = f"all channels{found[0][1]}"
        total = f", {totals[action]:,} in all" if action in totals and len(found) > 1 else ""
        lines.append(f"{action[0].upper()}{action[1:]}{total}: {listed}.")
    return lines


def _steps(transform: Transform, record: Record | None, positions: np.ndarray) -> Iterator[tuple[str, str]]:
    """Each action, and what follows the channel's name in its line."""
    if transform.equals:
        yield "computed from other channels", f" = {transform.equals.formula(2 * _DETAILS)}"
        return
    details = {f"{reason} masked": [f"{count:,}"] for reason, count in transform.masked.items()}
    shifts = [position for baseline in transform.baselines for position in baseline.shifts]
    if record is not None:
        details["level shifts removed"] = [_when(record, row) for row in np.searchsorted(positions, shifts)]
    periods = {
        f"{cycle.label} removed": describe_span(cycle.period, None if record is None else record.step)
        for baseline in transform.baselines
        for cycle in baseline.cycles
        if not cycle.name
    }
    details["other cycles removed"] = list(dict.fromkeys(periods.values()))
    for action in dict.fromkeys("other cycles removed" if a in periods else a for a in transform.actions):
        yield action, f" ({first_few(details[action], _DETAILS)})" if details.get(action) else ""


def _when(record: Record, row: int) -> str:
    """The first row after a shift: its date or time, or else its number, counted from 1."""
    index = record.frame.index
    if isinstance(index, pd.DatetimeIndex):
        return str(index[row].tz_localize(None)).removesuffix(":00").removesuffix(" 00:00")
    return (
        f"row {row + 1}" if isinstance(index, pd.RangeIndex) or record.step is None else f"time {index[row]}"
    )
