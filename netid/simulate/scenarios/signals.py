"""The signals that scenarios are built from."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.random import Generator

from netid.simulate.linear import WARM_UP, Range, System
from netid.simulate.simulation import Simulation, labelled


def autoregressions(rng: Generator, samples: int, count: int, poles: Range = (0.65, 0.75)) -> np.ndarray:
    """Independent AR(1) series [time, count] with standard normal shocks."""
    system = System(rng.uniform(*poles, count), np.empty((0, 2), int), np.empty((0, 1)))
    return system.run(system.noise(rng, samples))


def first_order(drive: np.ndarray, pole: float, delay: int = 0) -> np.ndarray:
    """y(t) = pole y(t-1) + (1 - pole) drive(t - delay), from rest at zero. Its steady gain is 1."""
    from scipy.signal import lfilter

    return lfilter(np.r_[np.zeros(delay), 1 - pole], [1, -pole], drive, axis=0)


def disturbance(rng: Generator, samples: int, pole: float, shock: float) -> np.ndarray:
    """One AR(1) series whose shocks have the deviation `shock`."""
    return first_order(rng.normal(0, shock, WARM_UP + samples), pole)[WARM_UP:] / (1 - pole)


def staircase(rng: Generator, samples: int, levels: np.ndarray) -> np.ndarray:
    """Each of the levels in turn, for a random time of at least 20 rows where the record has room."""
    shortest = min(20, samples // (2 * len(levels)))
    changes = rng.choice(np.arange(1, samples // shortest), len(levels) - 1, replace=False)
    return np.repeat(levels, np.diff(np.r_[0, shortest * np.sort(changes), samples]))


def among_bystanders(
    rng: Generator,
    channels: int,
    named: Mapping[str, np.ndarray],
    links: Iterable[tuple[str, str]] = (),
    step: str | None = None,
    poles: Range = (0.65, 0.75),
) -> Simulation:
    """The named series, and as many unrelated ones, z0, z1, ..., as make `channels` in all."""
    values, others = np.column_stack(list(named.values())), channels - len(named)
    names = [*named, *(f"z{k}" for k in range(others))]
    pairs = [(names.index(source), names.index(target)) for source, target in links]
    return labelled(np.hstack([values, autoregressions(rng, len(values), others, poles)]), pairs, step, names)
