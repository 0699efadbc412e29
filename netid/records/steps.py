"""The time between rows: parsing it, storing it and putting it into words."""

import math
from typing import TypeAlias

import pandas as pd
from pandas.tseries.frequencies import to_offset

Step: TypeAlias = pd.Timedelta | pd.offsets.BaseOffset | float | None

_UNITS = [(pd.Timedelta(1, unit), name) for unit, name in
          [("D", "day"), ("h", "h"), ("min", "min"), ("s", "s"), ("ms", "ms"), ("us", "us"), ("ns", "ns")]]  # fmt: skip


def counted(number: float, noun: str) -> str:
    """Return "1 row" or "2,000 rows"."""
    return f"{number:,.10g} {noun}{'' if number == 1 else 's'}"


def describe_step(step: Step) -> str:
    """Return a step in words, such as "15 min", "1 trading day" or "3 months"."""
    if step is None:
        return "1 sample"
    if isinstance(step, pd.Timedelta):
        size, name = next(
            unit for unit in _UNITS if step >= unit[0] and not (step * 4) % unit[0] or unit is _UNITS[-1]
        )
        return counted(step / size, name) if name == "day" else f"{step / size:.10g} {name}"
    if isinstance(step, pd.offsets.BusinessDay):
        return counted(step.n, "trading day")
    if isinstance(step, pd.offsets.BaseOffset):
        return counted(step.n // 12, "year") if step.n % 12 == 0 else counted(step.n, "month")
    return counted(step, "time unit")


def describe_lag(lag: int, step: Step) -> str:
    """Return a lag in samples and, where the step is known, in real time: "3 samples, 45 min"."""
    samples = counted(int(lag), "sample")
    return samples if step is None or lag == 0 else f"{samples}, {describe_step(step * int(lag))}"


def step_to_text(step: Step) -> str:
    """Return text from which `step_from_text` makes an equal step."""
    if step is None:
        return ""
    if isinstance(step, pd.Timedelta):
        return f"duration {step}"
    if isinstance(step, pd.offsets.BaseOffset):
        return f"calendar {step.freqstr}"
    return f"number {float(step)!r}"


def step_from_text(text: str) -> Step:
    """Undo `step_to_text`. Other text raises ValueError."""
    kind, _, value = text.partition(" ")
    if not text:
        return None
    if kind == "duration":
        return pd.Timedelta(value)
    if kind == "calendar":
        return to_offset(value)
    if kind == "number" and math.isfinite(float(value)):
        return float(value)
    raise ValueError(f"{text!r} is not a stored step")
