"""The time between rows: parsing it, storing it and putting it into words."""

import math
import re
from typing import TypeAlias

import pandas as pd
from pandas.tseries.frequencies import to_offset

from netid.errors import InputError
from netid.wording import counted

Step: TypeAlias = pd.Timedelta | pd.offsets.BaseOffset | float | None

_UNITS = [(pd.Timedelta(1, unit), unit) for unit in ("day", "h", "min", "s", "ms", "us", "ns")]
_CALENDAR = {"M[SE]?|mo|months?": 1, "Q[SE]?|quarters?": 3, "Y[SE]?|y|years?": 12}
_SPELLINGS = {"d": "D", "H": "h", "T": "min", "S": "s"}


class Duration(float):
    """The step of a numeric time column whose unit is known: so many of `unit`."""

    unit: pd.Timedelta

    def __new__(cls, number: float, unit: str | pd.Timedelta = "1s") -> "Duration":
        step = super().__new__(cls, number)
        step.unit = pd.Timedelta(unit)
        return step


def parse_step(given: object) -> Step:
    """Return the step that an option gives: "15min", "1h", "1D", "1B", "3 months", a number or an offset."""
    if given is None:
        return None
    text = given.freqstr if isinstance(given, pd.offsets.BaseOffset) else str(given).strip()
    if match := re.fullmatch(r"([1-9]\d{0,3})? ?([A-Za-z ]+)(?:-[A-Z]{3})?", text):
        count, unit = int(match[1] or 1), match[2]
        for pattern, months in _CALENDAR.items():
            if re.fullmatch(pattern, unit):
                return pd.offsets.MonthBegin(count * months)
        if count == 1 and re.fullmatch(r"B|(trading|business) days?", unit):
            return pd.offsets.BusinessDay()
        text = (
            f"{count * 7} days"
            if re.fullmatch("[Ww]|weeks?", unit)
            else f"{count}{_SPELLINGS.get(unit, unit)}"
        )
    try:
        step = float(text) if re.fullmatch(r"[\d.e+-]+", text) else pd.Timedelta(text)
        if 0 < (step if isinstance(step, float) else step.value) < math.inf:
            return step
    except (ValueError, OverflowError):
        pass
    raise InputError(
        f"--step {given!r} is not a positive step. Write it like 15min, 1h, 1D, 1B, 1W, 1month or 0.5."
    )


def describe_step(step: Step) -> str:
    """Return a step in words, such as "15 min", "1 trading day" or "3 months"."""
    if step is None:
        return "1 sample"
    if isinstance(step, Duration):
        step = pd.Timedelta(round(float(f"{step:.6g}") * step.unit.value))
    if isinstance(step, pd.Timedelta):
        # The largest unit that needs no more than quarters: 36 h is 1.5 days, but 100 min stays as it is.
        size, name = next(
            u for u in _UNITS if step >= u[0] and (u[1].endswith("s") or step.value * 4 % u[0].value == 0)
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
    if step is None or lag == 0:
        return samples
    span = step * int(lag)
    return f"{samples}, {describe_step(Duration(span, step.unit) if isinstance(step, Duration) else span)}"


def describe_span(samples: float, step: Step) -> str:
    """Return any length to three digits, in real time if the step is known: "12.4 h"."""
    if isinstance(step, Duration):
        step = step * step.unit
    if isinstance(step, pd.Timedelta):
        span = samples * step.value
        size, noun = next((u for u in _UNITS if span >= 2 * u[0].value), _UNITS[-1])
        number = float(f"{span / size.value:.3g}")
        return counted(number, noun) if noun == "day" else f"{number:g} {noun}"
    if isinstance(step, pd.offsets.BaseOffset):
        length, noun = step.n, "trading day" if isinstance(step, pd.offsets.BusinessDay) else "month"
    else:
        length, noun = (1, "sample") if step is None else (step, "time unit")
    return counted(float(f"{samples * length:.3g}"), noun)


def step_to_text(step: Step) -> str:
    """Return text from which `step_from_text` makes an equal step."""
    if step is None:
        return ""
    if isinstance(step, pd.Timedelta):
        return f"duration {step}"
    if isinstance(step, pd.offsets.CustomBusinessDay):
        return f"weekdays {step.weekmask}"
    if isinstance(step, pd.offsets.BaseOffset):
        return f"calendar {step.freqstr}"
    return f"number {float(step)!r}" + (f" {step.unit}" if isinstance(step, Duration) else "")


def step_from_text(text: str) -> Step:
    """Undo `step_to_text`. Other text raises ValueError."""
    kind, _, value = text.partition(" ")
    if not text:
        return None
    if kind == "duration":
        return pd.Timedelta(value)
    if kind == "weekdays":
        return pd.offsets.CustomBusinessDay(weekmask=value)
    if kind == "calendar":
        return to_offset(value)
    number, _, unit = value.partition(" ")
    if kind == "number" and math.isfinite(float(number)):
        return Duration(float(number), unit) if unit else float(number)
    raise ValueError(f"{text!r} is not a stored step")
