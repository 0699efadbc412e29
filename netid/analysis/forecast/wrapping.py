"""Channels that wrap round, as an hour of the day, an angle or a sawtooth does."""

from dataclasses import dataclass

import numpy as np

_LEAST_STEPS = 20  # in fewer, noise can look like a sawtooth
_LEAST_WRAPS = 2  # a single fall from top to bottom may be a meter's reset
_LONGEST_WRAP = 3.0  # typical steps: the way across the seam is a step like any other
_LEAST_INSIDE = 0.1  # of the values lie in the middle half of the range; a switch or a glitch has none there
_SMOOTHER = 1 / 8  # few wraps must be plain: going round leaves at most this share of the squared steps
_ANGLES = ((0.0, 360.0), (-180.0, 360.0))  # not radians, whose range small counts and standard noise fill
_FULL_TURN = 0.95  # a channel that fills this much of such a range is an angle, however erratic its steps
_LEARNED = 100  # horizons with a quantile of their own; beyond them it grows as a random walk's


@dataclass(frozen=True)
class Circle:
    """The range of a channel whose two ends are neighbours."""

    low: float
    high: float
    period: float

    @classmethod
    def of(cls, series: np.ndarray) -> "Circle | None":
        """None unless the series is an angle, or its longest steps are short ones the other way round."""
        steps = np.diff(series)
        if len(steps := np.abs(steps[np.isfinite(steps)])) < _LEAST_STEPS:
            return None
        low, high = float(np.nanmin(series)), float(np.nanmax(series))
        span = high - low
        wraps, moves = steps[steps > span / 2], steps[(steps > 0) & (steps <= span / 2)]
        for start, turn in _ANGLES:
            if len(wraps) and start <= low and high <= start + turn and span >= _FULL_TURN * turn:
                return cls(low, high, turn)
        if len(wraps) < _LEAST_WRAPS or len(moves) <= len(wraps):
            return None
        inside = np.count_nonzero(np.abs(series - (low + high) / 2) < span / 4)
        if inside < _LEAST_INSIDE * len(steps) or span - np.median(wraps) > _LONGEST_WRAP * np.sqrt(
            np.mean(moves**2)
        ):
            return None
        # On a line, steps get rarer as they get longer. On a circle, the longest are common again.
        circular, excess = np.minimum(steps, span - steps), np.sign(wraps - 3 / 4 * span).sum()
        if excess < 2 * np.sqrt(len(wraps)) and circular @ circular > _SMOOTHER * steps @ steps:
            return None
        return cls(low, high, max(float(np.median(wraps) + np.median(moves)), span))

    def walk(self, series: np.ndarray, steps: int, level: float) -> tuple[np.ndarray, float]:
        """Mean and bounds (3, steps) of a random walk with drift round the circle; its one-step deviation."""
        rows = np.flatnonzero(np.isfinite(series))
        unwrapped = np.full(rows[-1] + 1, np.nan)
        unwrapped[rows] = np.unwrap(series[rows], period=self.period)
        changes = np.diff(unwrapped[rows]) / np.diff(rows)
        drift = changes.mean() * (
            changes.mean() ** 2 * len(changes) > 4 * changes.var()
        )  # two standard errors
        ahead = np.arange(1, steps + 1) + len(series) - len(unwrapped)
        half_width = np.full(steps, self.period)
        for horizon in range(1, min(ahead[-1], _LEARNED, max(len(unwrapped) // 3, 1)) + 1):
            errors = np.abs(unwrapped[horizon:] - unwrapped[:-horizon] - drift * horizon)
            if len(errors := errors[np.isfinite(errors)]):
                later = ahead >= horizon
                half_width[later] = np.quantile(errors, level) * np.sqrt(ahead[later] / horizon)
        seam = self.low - (self.period - self.high + self.low) / 2
        middle = seam + (series[rows[-1]] + drift * ahead - seam) % self.period
        return np.array([middle, middle - half_width, middle + half_width]), float(changes.std())

    def confine(self, bands: np.ndarray) -> np.ndarray:
        """Mean and bounds (3, steps) within the range. An interval that crosses the seam is all of it."""
        crosses = (bands[1] < self.high - self.period) | (bands[2] > self.low + self.period)
        mean, lower, upper = bands.clip(self.low, self.high)
        return np.array([mean, np.where(crosses, self.low, lower), np.where(crosses, self.high, upper)])
