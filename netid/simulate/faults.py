"""Faults of measurement. Each spoils, in place, an array [time, channel] of hourly unit-variance values."""

import numpy as np
from numpy.random import Generator

from netid.simulate.nuisances import cycle, stretch


def recalibration(rng: Generator, z: np.ndarray) -> None:
    """Each level shifts once by 2 to 6 deviations, at a time of its own."""
    for channel in z.T:
        channel[_midway(rng, z) :] += rng.uniform(2, 6)


def staggered_shifts(rng: Generator, z: np.ndarray) -> None:
    """Twice, most levels shift by 4 to 10 deviations, up to three samples apart."""
    for _ in range(2):
        for row, channel in _staggered(rng, z):
            z[row:, channel] += rng.choice([-1, 1]) * rng.uniform(4, 10)


def staggered_glitches(rng: Generator, z: np.ndarray) -> None:
    """Four times, most channels glitch by 10 to 30 deviations, up to three samples apart."""
    for _ in range(4):
        for row, channel in _staggered(rng, z):
            z[row, channel] += rng.uniform(10, 30)


def logger_restart(rng: Generator, z: np.ndarray) -> None:
    """Three restarts write 0 for six samples on every channel, up to two samples apart."""
    z += rng.uniform(15, 35, z.shape[1])
    for _ in range(3):
        restart = _midway(rng, z)
        for channel in z.T:
            channel[restart + rng.integers(3) :][:6] = 0


def sentinel_outages(rng: Generator, z: np.ndarray) -> None:
    """Each channel has two outages of 5 to 40 samples, written as -999."""
    _outages(rng, z, -999)


def zero_outages(rng: Generator, z: np.ndarray) -> None:
    """Each channel reads 15 to 35, and has two outages of 5 to 40 samples, written as 0."""
    z += rng.uniform(15, 35, z.shape[1])
    _outages(rng, z, 0)


def counter_resets(rng: Generator, z: np.ndarray) -> None:
    """Meters add up their channels, and each falls back to zero twice."""
    z[:] = np.maximum(z + 5, 0).cumsum(axis=0)
    for channel in z.T:
        for reset in sorted(_midway(rng, z) for _ in range(2)):
            channel[reset:] -= channel[reset]


def office_hours(rng: Generator, z: np.ndarray) -> None:
    """Loads are raised from 8 to 18 on weekdays, each on a clock up to three hours late."""
    day, hour = np.divmod(np.arange(len(z))[:, None] - rng.integers(4, size=z.shape[1]), 24)
    z += rng.uniform(3, 6, z.shape[1]) * ((day % 7 < 5) & (hour >= 8) & (hour < 18))


def several_cycles(rng: Generator, z: np.ndarray) -> None:
    """A daily, a weekly and a tidal cycle (12.42 hours) are laid over one another."""
    z += sum(0.6 * cycle(rng, z.shape, period) for period in (24, 168, 12.42))


def nonlinear_trends(rng: Generator, z: np.ndarray) -> None:
    """Each channel follows an accelerating curve and an S-shaped one."""
    time, channels = np.linspace(0, 1, len(z))[:, None], z.shape[1]
    z += rng.uniform(3, 12, channels) * time ** rng.uniform(2, 4, channels)
    z += rng.normal(0, 4, channels) * np.tanh(8 * (time - rng.uniform(0.3, 0.7, channels)))


def zero_at_night(rng: Generator, z: np.ndarray) -> None:
    """Like solar panels, channels follow the sun for twelve hours and read exactly 0 for twelve."""
    hour = np.arange(len(z))[:, None] + rng.uniform(-1, 1, z.shape[1])
    z[:] = np.maximum(-np.cos(2 * np.pi * hour / 24), 0) * np.maximum(z + 5, 0)


def many_missing(rng: Generator, z: np.ndarray) -> None:
    """30 % of the cells are missing, at random."""
    z[rng.random(z.shape) < 0.3] = np.nan


def long_outages(rng: Generator, z: np.ndarray) -> None:
    """Each channel is missing for one stretch of 10 to 30 % of the record."""
    for channel in z.T:
        channel[stretch(rng, len(z), int(rng.uniform(0.1, 0.3) * len(z)))] = np.nan


def late_starts(rng: Generator, z: np.ndarray) -> None:
    """Half of the channels start after 20 to 60 % of the record."""
    for channel in _half(rng, z):
        z[: int(rng.uniform(0.2, 0.6) * len(z)), channel] = np.nan


def stuck(rng: Generator, z: np.ndarray) -> None:
    """Half of the channels twice repeat one reading for 3 to 10 % of the record."""
    for channel in np.repeat(_half(rng, z), 2):
        rows = stretch(rng, len(z), int(rng.uniform(0.03, 0.1) * len(z)))
        z[rows, channel] = z[rows.start, channel]


def held(rng: Generator, z: np.ndarray) -> None:
    """The last two channels are read every sixth sample, and hold that value until the next."""
    z[:, -2:] = z[np.arange(len(z)) // 6 * 6, -2:]


def interpolated_channel(rng: Generator, z: np.ndarray) -> None:
    """The last two channels are read every sixth sample, and joined by straight lines."""
    rows = np.arange(len(z))
    for channel in z.T[-2:]:
        channel[:] = np.interp(rows, rows[::6], channel[::6])


def _midway(rng: Generator, z: np.ndarray) -> int:
    return int(rng.uniform(0.1, 0.9) * len(z))


def _half(rng: Generator, z: np.ndarray) -> np.ndarray:
    return rng.choice(z.shape[1], z.shape[1] // 2, replace=False)


def _staggered(rng: Generator, z: np.ndarray) -> list[tuple[int, int]]:
    """The (row, channel) cells at which one event reaches three quarters of the channels."""
    row = _midway(rng, z)
    return [(row + int(rng.integers(4)), i) for i in rng.permutation(z.shape[1])[: 3 * z.shape[1] // 4]]


def _outages(rng: Generator, z: np.ndarray, code: float) -> None:
    for channel in z.T:
        for length in rng.integers(5, 41, size=2):
            channel[stretch(rng, len(z), length)] = code
