"""Links that show only in a few events, alarms or counts."""

import numpy as np
from numpy.random import Generator

from netid.simulate.scenarios.signals import among_bystanders, disturbance, first_order
from netid.simulate.simulation import Simulation, labelled


def _events(rng: Generator, samples: int, sizes: np.ndarray, margin: int) -> np.ndarray:
    """Zeros, but for the sizes at random rows that are `margin` or more from either end."""
    series = np.zeros(samples)
    series[rng.choice(np.arange(margin, samples - margin), len(sizes), replace=False)] = sizes
    return series


def pulses(rng: Generator, channels: int, samples: int, count: int, delay: int) -> Simulation:
    """u is zero but for `count` pulses. After `delay` rows, each lifts y by 15 to 45 of its shocks."""
    u, pole = _events(rng, samples, rng.uniform(5, 15, count), delay + 20), rng.uniform(0.75, 0.85)
    y = 0.3 * first_order(u, pole, delay) / (1 - pole) + disturbance(rng, samples, pole, 0.1)
    return among_bystanders(rng, channels, {"u": u, "y": y}, [("u", "y")])


def rare_events(rng: Generator, channels: int, samples: int) -> Simulation:
    """Alarms that sound in 3 % of the hours. c1 follows c0 nine times in ten, and seldom sounds by itself."""
    alarms = rng.random((samples, channels)) < 0.03
    alarms[:, 1] = rng.random(samples) < np.where(np.r_[False, alarms[:-1, 0]], 0.9, 0.005)
    return labelled(alarms.astype(float), [(0, 1)], "h")


def rare_counts(rng: Generator, channels: int, samples: int) -> Simulation:
    """Poisson counts at a base rate of 0.01. Each of the first half excites one of the second, a chain."""
    half = channels // 2
    pairs = [(k, half + k) for k in range(half)] + [(k - 1, k) for k in range(half + 1, channels)]
    excitation = 0.2 * np.eye(channels)
    excitation[tuple(np.transpose(pairs))] = rng.uniform(0.3, 0.4, len(pairs))
    counts = np.zeros((samples, channels))
    for t in range(1, samples):
        counts[t] = rng.poisson(0.01 + counts[t - 1] @ excitation)
    return labelled(counts, pairs)


def administered_price(rng: Generator, channels: int, samples: int) -> Simulation:
    """Oil rises in five large steps, and each lowers the growth of gdp in the next two rows."""
    rises = _events(rng, samples, rng.uniform(0.25, 0.5, 5), 10) + rng.normal(0, 0.01, samples)
    growth = rng.normal(0.007, 0.007, samples) - np.convolve(rises, [0, 0.035, 0.035])[:samples]
    named = {"oil": 3 * np.exp(rises.cumsum()), "gdp": 100 * np.exp(growth.cumsum())}
    return among_bystanders(rng, channels, named, [("oil", "gdp")])
