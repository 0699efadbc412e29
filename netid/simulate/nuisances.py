"""A sparse network, or channels with no link at all, under the nuisances of ordinary records."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from netid.simulate.linear import WARM_UP, garch_shocks, sparse_system, to_prices
from netid.simulate.simulation import Simulation, labelled, require, require_kind

NUISANCES = ("clean", "returns", "prices", "walks", "cycle", "glitches", "gaps")


def nuisance(
    kind: str, linked: bool = True, *, seed: int = 0, channels: int = 20, samples: int = 1500
) -> Simulation:
    """Simulate a sparse network whose record has one common nuisance, such as a cycle or glitches.

    Parameters
    ----------
    kind
        One of these, which ``NUISANCES`` lists.

        - "clean": own poles U(0, .8) and standard normal noise.
        - "returns": no own pole, links halved, and t(5) GARCH shocks with a common factor.
        - "prices": the exponentiated sums of those returns.
        - "walks": sums of the clean channels, with a small drift.
        - "cycle": a period of 48 with a second harmonic, amplitude U(2, 6), and linear trends.
        - "glitches": 0.3 % of the cells are off by 25 deviations.
        - "gaps": a common shock; 3 % of the cells are missing, and 60 rows on a third of the channels.
    linked
        Whether there are links: 1.5 a channel, each at one lag from 1 to 3 with size U(.1, .35).

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require_kind(kind, NUISANCES)
    require(channels=(channels, 2), samples=(samples, 100))
    rng = np.random.default_rng(seed)
    system = sparse_system(rng, channels, per_channel=1.5 * linked)
    if kind in ("returns", "prices"):
        system = replace(system, poles=np.zeros(channels), filters=system.filters / 2).stabilised()
        returns = 0.01 * system.run(garch_shocks(rng, WARM_UP + samples, channels))
        return labelled(to_prices(returns) if kind == "prices" else returns, system.pairs)

    values = system.stabilised().run(system.noise(rng, samples, shared=0.3 * (kind == "gaps")))
    if kind == "walks":
        values = (values + rng.normal(0, 0.05, channels)).cumsum(axis=0)
    elif kind == "cycle":
        values += cycle(rng, values.shape, 48) + np.outer(
            np.linspace(0, 1, samples), rng.normal(0, 3, channels)
        )
    elif kind == "glitches":
        values += glitches(rng, values)
    elif kind == "gaps":
        values[rng.random(values.shape) < 0.03] = np.nan
        for channel in rng.choice(channels, round(channels / 3), replace=False):
            values[stretch(rng, samples, 60), channel] = np.nan
    return labelled(values, system.pairs)


def cycle(rng: Generator, shape: tuple[int, ...], period: float) -> np.ndarray:
    """A wave and its second harmonic, of amplitude U(2, 6), with phases up to 0.3 of a period apart."""
    angle = 2 * np.pi * (np.arange(shape[0])[:, None] / period + rng.uniform(0, 0.3, shape[1]))
    return rng.uniform(2, 6, shape[1]) * (np.sin(angle) + 0.4 * np.sin(2 * angle + 1))


def glitches(rng: Generator, values: np.ndarray) -> np.ndarray:
    """Errors of 25 deviations, either way, in 0.3 % of the cells."""
    return 25 * values.std(axis=0) * rng.choice([-1, 0, 1], values.shape, p=[0.0015, 0.997, 0.0015])


def stretch(rng: Generator, samples: int, length: int) -> slice:
    """`length` consecutive rows, anywhere in the record."""
    start = int(rng.integers(samples - length))
    return slice(start, start + length)
