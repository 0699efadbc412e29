"""Networks with links that are faster than a sample."""

import networkx as nx
import numpy as np

from netid.simulate.linear import MAX_RADIUS, WARM_UP, System, random_pairs, signed, spikes
from netid.simulate.simulation import Simulation, labelled, require, require_kind

_INSTANT_SHARE = 0.35


def within_sample(
    *, seed: int = 0, channels: int = 15, samples: int = 1000, noise: str = "gaussian"
) -> Simulation:
    """Simulate a network in which some links act within one sample.

    Of 1.5 links a channel, with size U(.15, .5), 35 % are at lag 0 and acyclic, and the rest at lag 1 to 3.
    Own poles are U(.3, .9), and the noise, "gaussian" or "laplace", has scales U(.5, 2). Each edge of the
    truth has its ``lag``.

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require(channels=(channels, 2), samples=(samples, 1))
    require_kind(noise, ("gaussian", "laplace"))
    rng = np.random.default_rng(seed)
    pairs, rank = random_pairs(rng, channels, 1.5), rng.permutation(channels)
    forward = np.flatnonzero(rank[pairs[:, 0]] < rank[pairs[:, 1]])
    instant = np.isin(np.arange(len(pairs)), forward[: round(_INSTANT_SHARE * len(pairs))])
    lags = np.where(instant, 0, rng.integers(1, 4, len(pairs)))
    links, poles = np.zeros((4, channels, channels)), rng.uniform(0.3, 0.9, channels)
    links[lags, pairs[:, 0], pairs[:, 1]] = signed(rng, (0.15, 0.5), len(pairs))
    while (solved := _solved(poles, links))[0].radius() > MAX_RADIUS - 0.001:
        links *= 0.95
    system, spread = solved
    size = (WARM_UP + samples, channels)
    shocks = rng.standard_normal(size) if noise == "gaussian" else rng.laplace(0, np.sqrt(0.5), size)
    case = labelled(system.run(shocks * rng.uniform(0.5, 2, channels) @ spread), pairs)
    names = case.frame.columns
    by_edge = {(names[a], names[b]): int(lag) for (a, b), lag in zip(pairs, lags, strict=True)}
    nx.set_edge_attributes(case.truth, by_edge, "lag")
    return case


def _solved(poles: np.ndarray, links: np.ndarray) -> tuple[System, np.ndarray]:
    """The delayed system that equals ``links`` [lag, source, target], and how its shocks spread."""
    spread = np.linalg.inv(np.eye(len(poles)) - links[0])
    delayed = links[1:].copy()
    delayed[0] += np.diag(poles)
    filters = (delayed @ spread).transpose(1, 2, 0)
    reached = filters.any(axis=2)
    return System(np.zeros(len(poles)), np.argwhere(reached), filters[reached]), spread


def subsampled(*, seed: int = 0, channels: int = 10, samples: int = 1500, every: int = 3) -> Simulation:
    """Simulate every third sample of a network with 1.5 links a channel, at lag 1 with size U(.15, .35).

    Own poles are U(.5, .9). The truth has the links of the system, not those that skipped samples add.

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require(every=(every, 1))
    blocks, pairs = _blocks(seed, channels, samples, every)
    return labelled(blocks[:, -1], pairs)


def averaged(*, seed: int = 0, channels: int = 10, samples: int = 1500, over: int = 4) -> Simulation:
    """Simulate a logger that keeps the mean of every ``over`` samples of the network of ``subsampled``.

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require(over=(over, 1))
    blocks, pairs = _blocks(seed, channels, samples, over)
    return labelled(blocks.mean(axis=1), pairs)


def _blocks(seed: int, channels: int, samples: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The system's own samples as [row, sample within it, channel], and its links."""
    require(channels=(channels, 2), samples=(samples, 1))
    rng = np.random.default_rng(seed)
    pairs = random_pairs(rng, channels, 1.5)
    system = System(rng.uniform(0.5, 0.9, channels), pairs, spikes(rng, len(pairs), 1, (0.15, 0.35)))
    values = system.stabilised().run(system.noise(rng, samples * size))
    return values.reshape(samples, size, channels), pairs
