"""Plain chains c0 -> c1 -> ... that are almost exact, noisy, summed or short."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from netid.simulate.linear import Range, System
from netid.simulate.simulation import Simulation, labelled


def _chain(rng: Generator, channels: int, length: int, poles: Range, sizes: Range) -> System:
    """The first `length` channels each drive the next, one row later."""
    pairs = np.array(list(pairwise(range(length))))
    return System(rng.uniform(*poles, channels), pairs, rng.uniform(*sizes, (len(pairs), 1)))


def nearly_exact(rng: Generator, channels: int, samples: int) -> Simulation:
    """Every channel after the first has shocks of deviation 0.0001."""
    system = _chain(rng, channels, channels, (0.45, 0.55), (0.45, 0.55))
    system.poles[0] = 0.7
    shocks = system.noise(rng, samples)
    shocks[:, 1:] *= 1e-4
    return labelled(system.run(shocks), system.pairs)


def noisy_chain(rng: Generator, channels: int, samples: int) -> Simulation:
    """A chain of smoothing lags, each read with noise of half its deviation."""
    system = _chain(rng, channels, channels, (0.45, 0.55), (0.45, 0.55))
    system.poles[0] = 0.8
    shocks = system.noise(rng, samples)
    shocks[:, 1:] *= 0.3
    values = system.run(shocks)
    return labelled(values + rng.normal(0, values.std(axis=0) / 2, values.shape), system.pairs)


def twice_integrated(rng: Generator, channels: int, samples: int) -> Simulation:
    """A chain of all channels but the last, summed twice and written with two decimals."""
    system = _chain(rng, channels, channels - 1, (0.45, 0.55), (0.45, 0.55))
    values = system.run(system.noise(rng, samples))
    return labelled(values.cumsum(axis=0).cumsum(axis=0).round(2), system.pairs, "h")


def pair(rng: Generator, channels: int, samples: int, size: float) -> Simulation:
    """c0 drives c1 with `size`, which may be zero. Own poles are U(.3, .5)."""
    system = _chain(rng, channels, 2, (0.3, 0.5), (size, size))
    return labelled(system.run(system.noise(rng, samples)), system.pairs if size else [])
