"""What preparation does to one channel, as a value that can be applied to new data and undone.

    prepared = difference(log(x / unit) - baseline) - center

The logarithm and the difference are optional. Applied to new data, every step is causal.
"""

from dataclasses import dataclass, field

import numpy as np

from netid.preparation.identity import Identity


def phase(positions: np.ndarray, period: float, phases: int) -> np.ndarray:
    """Where positions lie in a period, from 0 to ``phases``. The remainder operator takes far longer."""
    return np.maximum(positions - period * np.floor(positions / period), 0) * (phases / period)


@dataclass(frozen=True)
class Cycle:
    """A periodic profile, which may drift: it is interpolated between the profiles at the knots."""

    period: float
    name: str
    """"daily", "weekly" and so on, or "" for a period that the calendar does not explain."""
    knots: np.ndarray
    """Positions, of shape (knots,)."""
    profiles: np.ndarray
    """Values at equally spaced phases, of shape (knots, phases)."""

    @property
    def label(self) -> str:
        return f"{self.name or f'{self.period:.4g}-sample'} cycle"

    @property
    def harmonics(self) -> int:
        """The order of the highest harmonic in the profile."""
        sizes = np.abs(np.fft.rfft(self.profiles[0]))
        return int(np.flatnonzero(sizes >= 1e-9 * sizes.max())[-1])

    def __call__(self, positions: np.ndarray) -> np.ndarray:
        phases = self.profiles.shape[1]
        place = phase(positions, self.period, phases)
        left, closed = (
            np.minimum(place.astype(np.int64), phases - 1),
            np.hstack([self.profiles, self.profiles[:, :1]]),
        )
        share = place - left

        def at(knot: np.ndarray | int) -> np.ndarray:
            cells = knot * (phases + 1) + left
            values = closed.take(cells)
            return values + share * (closed.take(cells + 1) - values) if share.any() else values

        if len(self.knots) == 1:
            return at(0)
        between = np.interp(positions, self.knots, np.arange(len(self.knots)))
        earlier = np.minimum(between.astype(np.int64), len(self.knots) - 2)
        values = at(earlier)
        return values + (between - earlier) * (at(earlier + 1) - values)


@dataclass(frozen=True)
class Baseline:
    """The part of a channel that follows the clock: a broken line (trend and level shifts) plus cycles."""

    start: int
    """The first position that this baseline covers."""
    knots: np.ndarray
    levels: np.ndarray
    slope: float = 0.0
    """How the line goes on after its last knot, per sample."""
    cycles: tuple[Cycle, ...] = ()
    shifts: tuple[int, ...] = ()
    """The first position after each level shift."""

    def __call__(self, positions: np.ndarray) -> np.ndarray:
        line = np.interp(positions, self.knots, self.levels)
        if self.slope:
            line += self.slope * np.maximum(positions - self.knots[-1], 0)
        return sum((cycle(positions) for cycle in self.cycles), line)


@dataclass(frozen=True)
class Transform:
    """The preparation of one channel. ``str()`` says it in words."""

    log: bool = False
    differenced: bool = False
    baselines: tuple[Baseline, ...] = ()
    """One for the record, or one for each independent run."""
    codes: tuple[float, ...] = ()
    """Values that mark an outage."""
    center: float = 0.0
    scale: float = 1.0
    """The standard deviation of the prepared series."""
    memory: float = 0.0
    """The lag-one autocorrelation of the prepared series: a gap is filled by decay at this rate."""
    removed: tuple[str, ...] = ()
    """What the baselines hold, such as "trend" and "daily cycle"."""
    masked: dict[str, int] = field(default_factory=dict)
    """How many values were not taken as measurements, by reason."""
    set_aside: str | None = None
    """Why the channel takes no part, if it does not."""
    equals: Identity | None = None
    """What a copy or a total is, in terms of other channels. Forecasts compute it from them."""
    unit: float = 1.0
    """The power of ten that values are counted in; 1 unless they are over 1e30, or all under 1e-30."""

    def baseline(self, positions: np.ndarray) -> np.ndarray:
        """Trend, level shifts and cycles, after the logarithm."""
        if len(self.baselines) == 1:
            return self.baselines[0](positions)
        total = np.zeros(len(positions))
        starts = [baseline.start for baseline in self.baselines]
        owner = np.maximum(np.searchsorted(starts, positions, side="right") - 1, 0)
        for index, baseline in enumerate(self.baselines):
            total[owner == index] = baseline(positions[owner == index])
        return total

    def level(self, values: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """``log(x / unit) - baseline``; NaN where the value is missing or no measurement."""
        if self.codes:
            values = np.where(np.isin(values, self.codes), np.nan, values)
        values = values / self.unit
        if self.log:
            values = np.log(np.where(values > 0, values, np.nan))
        return values - self.baseline(positions) if self.baselines else values

    def apply(self, values: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """The prepared series of one run, with NaN where it is unknown."""
        level = self.level(values, positions)
        return (np.diff(level, prepend=np.nan) if self.differenced else level) - self.center

    def restore(self, level: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """The inverse of :meth:`level`."""
        values = level + self.baseline(positions)
        return self.unit * (np.exp(values) if self.log else values)

    @property
    def actions(self) -> tuple[str, ...]:
        """What was done, a phrase for each step."""
        if self.equals:
            return (f"equals {self.equals}",)
        if self.set_aside:
            return (f"set aside ({self.set_aside})",)
        return (
            *(f"{reason} masked" for reason in self.masked),
            *([f"counted in units of {self.unit:g}"] if self.unit != 1 else []),
            *(["logarithm taken"] if self.log else []),
            *(f"{part} removed" for part in self.removed),
            *(["differenced"] if self.differenced else []),
        )

    def __str__(self) -> str:
        counts = {f"{reason} masked": f" ({count})" for reason, count in self.masked.items()}
        return ", ".join(action + counts.get(action, "") for action in self.actions) or "taken as it is"

    def __repr__(self) -> str:
        return f"<Transform: {self}>"
