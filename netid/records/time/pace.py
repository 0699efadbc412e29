"""Choose the step of a grid, and number its rows. Times are whole ticks: nanoseconds, for stamps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from netid.records.steps import Step

DAY = 86_400 * 10**9
_MONTH = 30.44 * DAY
_ROUND_STEPS = np.array(
    [m * 10**e for e in range(3, 9) for m in (1, 2, 5)]
    + [m * unit * 10**9 for unit in (1, 60) for m in (1, 2, 3, 5, 10, 15, 20, 30)]
    + [m * DAY // 24 for m in (1, 2, 3, 4, 6, 8, 12, 24, 48, 168, 336)]
)
_WEEKDAYS = np.array(["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"])  # from day 0, 1 January 1970
_LONGEST_HOLIDAY = 14  # days
OUTAGE = 100  # more absent rows than this end a run


@dataclass(frozen=True)
class Grid:
    """Numbered rows. `row_of` gives the row of a time, as a rule the next; `time_of` a row's time."""

    step: Step
    length: float
    row_of: Callable[[np.ndarray], np.ndarray]
    time_of: Callable[[np.ndarray], np.ndarray]


def own_step(gaps: np.ndarray, dated: bool) -> int:
    """Return the step of one series from the positive gaps between its times; 0 if there are none."""
    if not len(gaps):
        return 0
    step = _round_step(gaps[:: 1 + len(gaps) // 100_000], dated)
    counts = np.round(gaps / step)
    if dated and step >= DAY or counts.min() < 1:
        return step
    # A steady rate that is not a round one, such as 256 Hz written in milliseconds.
    fitted = gaps.sum() / counts.sum()
    drifts = abs(gaps.sum() - step * counts.sum()) > 0.4 * step
    if not drifts or np.ptp(np.cumsum(gaps - fitted * counts)) > 0.35 * step:
        return step
    rounded = (round(float(f"{fitted:.{digits}g}")) for digits in range(2, 17))
    return next((r for r in rounded if abs(r - fitted) * counts.sum() < 0.2 * step), round(fitted))


def _round_step(gaps: np.ndarray, dated: bool) -> int:
    values, counts = np.unique(gaps, return_counts=True)
    usual = int(values[np.argmax(counts >= 0.5 * counts.max())])
    if counts.max() >= 0.3 * len(gaps) and np.mean(gaps % usual == 0) >= 0.9 and np.mean(gaps < usual) <= 0.1:
        # A logger that was switched to a slower rate for a good part of the record.
        slower = [
            int(value)
            for value in values[(counts >= 0.2 * len(gaps)) & (values > usual)]
            if np.sum((gaps[1:] == value) & (gaps[:-1] == value)) >= 0.9 * np.sum(gaps == value)
        ]
        return max(slower, default=usual)
    low, middle, high = np.quantile(gaps, [0.25, 0.5, 0.75], method="lower")
    steady = high - low <= 0.5 * middle
    target = float(gaps[np.abs(gaps - middle) <= 0.5 * middle].mean() if steady else high)
    if dated and target > _ROUND_STEPS[-1]:
        return int(target // DAY * DAY)
    digit = 10 ** max(0, int(np.log10(target)))
    steps = _ROUND_STEPS if dated else digit * np.array([1, 2, 5, 10])
    if not steady:
        return int(steps[np.searchsorted(steps, target)])
    nearest = int(steps[np.abs(steps - target).argmin()])
    return nearest if abs(nearest - target) <= 0.04 * target else max(1, int(float(f"{target:.3g}")))


def common_step(steps: list[int]) -> int:
    """Return the step for channels with these steps: the slowest, unless that is far slower than most."""
    known = sorted(step for step in steps if step)
    return max((step for step in known if step <= 100 * known[(len(known) - 1) // 2]), default=0)


def in_months(step: int, series: list[np.ndarray]) -> int:
    """Return the months that a step in nanoseconds stands for, or 0 if it is a fixed duration."""
    months = round(step / _MONTH)
    if not months or abs(step - months * _MONTH) > 0.09 * _MONTH * months**0.5:
        return 0
    fixed = all(len(t) > 3 and not (np.diff(t) % step).any() for t in series) and months < 12
    return 0 if fixed else months


def even_grid(step: int, paced: list[np.ndarray], shown: Step) -> Grid:
    """Return rows `step` apart, placed to suit the series that are sampled at about that pace."""
    origin = 3 * DAY if step % (7 * DAY) == 0 else 0  # weeks end on Sunday
    late = 0
    if paced:
        phases, counts = np.unique(np.concatenate(paced) % step, return_counts=True)
        round_time = origin
        if usual := counts.max() >= 0.5 * counts.sum():
            origin = int(phases[counts.argmax()])
        if len(phases) > 1:
            # Stamps that jitter around a row's time would fall two in one row and none in the next.
            pauses = np.diff(phases, append=phases[0] + step)
            latest = int(phases[pauses.argmax()])
            # Sensors that are polled in turn belong in one row.
            bunched = pauses.max() > 0.8 * step
            filled = [sum(len(np.unique((start - t) // step)) for t in paced) for start in (origin, latest)]
            if bunched or filled[1] > filled[0] * (1.01 if usual else 1):
                # A few late stamps join the row that they were meant for.
                punctual = 2 * counts.max() > counts.sum() and latest != round_time
                origin, late = (origin, (latest - origin) % step) if punctual else (latest, 0)
    return Grid(shown, step, lambda t: -((origin + late - t) // step), lambda rows: origin + rows * step)


def month_grid(months: int, series: list[np.ndarray]) -> Grid:
    """Return rows some months apart: on their first days if all stamps are, else on their last."""

    def month_of(ticks: np.ndarray) -> np.ndarray:
        return ticks.view("M8[ns]").astype("M8[M]").astype(np.int64)

    def start_of(month: np.ndarray) -> np.ndarray:
        return month.astype("M8[M]").astype("M8[ns]").view(np.int64)

    ticks = np.concatenate(series)
    phases = np.unique(month_of(ticks) % months)
    phase = int(phases[0]) if len(phases) == 1 else months - 1
    first_days = len(phases) == 1 and bool((start_of(month_of(ticks)) == ticks).all())

    def time_of(rows: np.ndarray) -> np.ndarray:
        month = rows * months + phase
        return start_of(month) if first_days else start_of(month + 1) - DAY

    step = pd.offsets.MonthBegin(months) if first_days else pd.offsets.MonthEnd(months)
    return Grid(step, months * _MONTH, lambda t: -((phase - month_of(t)) // months), time_of)


def open_weekdays(ticks: np.ndarray) -> np.ndarray | None:
    """Return a mask of the weekdays on which a daily series has values, if it always skips one or two."""
    days = np.unique(ticks // DAY)
    counts = np.bincount(days % 7, minlength=7)
    is_open = counts > 0.1 * counts.max()
    if _WEEKDAYS[~is_open].tolist() == ["Sat", "Sun"]:
        return is_open if days[-1] - days[0] >= 6 else None
    return is_open if 5 <= is_open.sum() <= 6 and len(days) >= 20 else None


def trading_grid(daily: Grid, trading: list[np.ndarray], is_open: np.ndarray) -> Grid:
    """Return a row for each day on which one of the `trading` series has a value."""
    days = np.unique(daily.row_of(np.concatenate(trading)))
    rows = np.cumsum(np.where(np.diff(days, prepend=days[0]) > _LONGEST_HOLIDAY, 2 * OUTAGE, 1))
    weekmask = " ".join(_WEEKDAYS[is_open])
    usual = weekmask == "Thu Fri Mon Tue Wed"
    step = pd.offsets.BusinessDay() if usual else pd.offsets.CustomBusinessDay(weekmask=weekmask)
    return Grid(
        step,
        DAY,
        lambda t: rows[np.searchsorted(days, daily.row_of(t))],
        lambda chosen: daily.time_of(days[np.searchsorted(rows, chosen)]),
    )
