"""Networks whose links are curves or products."""

from collections.abc import Callable

import numpy as np

from netid.simulate.linear import WARM_UP, random_pairs
from netid.simulate.simulation import Simulation, labelled, require

_CURVES: tuple[Callable[[float], float], ...] = (  # each has about unit variance for a standard normal input
    lambda x: x,
    lambda x: 1.66 * (abs(x) - 0.8),
    lambda x: 1.2 * np.tanh(2 * x),
    lambda x: 0.75 * (min(x * x, 9.0) - 1),
    lambda x: 2.2 * ((x > 0.5) - 0.3),
    lambda x: 1.45 * np.cos(2 * x),
)


def curves(seed: int = 0, channels: int = 15, samples: int = 1000) -> Simulation:
    """Simulate 1.5 links a channel: lines, absolute values, saturations, squares, thresholds and cosines.

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require(channels=(channels, 3), samples=(samples, 1))
    rng = np.random.default_rng(seed)
    pairs, poles = random_pairs(rng, channels, 1.5), rng.uniform(0, 0.6, channels)
    sizes = rng.uniform(0.25, 0.5, len(pairs)) * rng.choice([-1, 1], len(pairs))
    links = list(
        zip(*pairs.T, rng.integers(1, 4, len(pairs)), sizes, rng.integers(6, size=len(pairs)), strict=True)
    )
    z = rng.standard_normal((WARM_UP + samples, channels))
    for t in range(3, len(z)):
        z[t] += poles * z[t - 1]
        for source, target, lag, size, curve in links:
            z[t, target] += size * _CURVES[curve](np.clip(z[t - lag, source] / 1.3, -4, 4))
    return labelled(z[WARM_UP:], pairs)


def products(seed: int = 0, channels: int = 15, samples: int = 1000) -> Simulation:
    """Simulate channels of which two thirds follow the product of two others, and neither of those alone.

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require(channels=(channels, 3), samples=(samples, 1))
    rng = np.random.default_rng(seed)
    targets, poles = rng.permutation(channels)[: 2 * channels // 3], rng.uniform(0, 0.6, channels)
    a, b = np.array(
        [rng.choice(np.delete(np.arange(channels), each), 2, replace=False) for each in targets]
    ).T
    sizes = rng.uniform(1.2, 2.4, len(targets)) * rng.choice([-1, 1], len(targets))
    lags, z = rng.integers(1, 3, len(targets)), rng.standard_normal((WARM_UP + samples, channels))
    for t in range(2, len(z)):
        z[t] += poles * z[t - 1]
        z[t, targets] += sizes * np.tanh(z[t - lags, a] / 1.5) * np.tanh(z[t - lags, b] / 1.5)
    return labelled(z[WARM_UP:], [*zip(a, targets, strict=True), *zip(b, targets, strict=True)])


def henon(seed: int = 0, channels: int = 10, samples: int = 1000) -> Simulation:
    """Simulate a chain of chaotic Henon maps with noisy sensors.

    Each inner map is coupled by 0.2 to both its neighbours.

    Returns
    -------
    Simulation
        The record and its true graph.

    References
    ----------
    Henon, M. (1976). A two-dimensional mapping with a strange attractor. Communications in Mathematical
    Physics 50(1), 69-77.
    """
    require(channels=(channels, 3), samples=(samples, 1))
    rng = np.random.default_rng(seed)
    z = rng.uniform(0, 0.2, (WARM_UP + samples, channels))
    for t in range(2, len(z)):
        mixed = z[t - 1].copy()
        mixed[1:-1] = 0.8 * mixed[1:-1] + 0.1 * (mixed[:-2] + mixed[2:])
        z[t] = 1.4 - mixed**2 + 0.3 * z[t - 2]
    pairs = [(target + side, target) for target in range(1, channels - 1) for side in (-1, 1)]
    return labelled(z[WARM_UP:] + rng.normal(0, 0.05, (samples, channels)), pairs)
