"""Sparse linear networks: drawing their links, keeping them stable and running them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from netid.compiled import compiled

WARM_UP = 500  # rows that are simulated and dropped, so that a record does not remember its start
MAX_RADIUS = 0.97
Range = tuple[float, float]


@dataclass(frozen=True, eq=False)
class System:
    """z_i(t) = poles[i] z_i(t-1) + sum over links k into i of (filters[k] * z_source)(t) + shock_i(t)."""

    poles: np.ndarray  # [channel]
    pairs: np.ndarray  # [link, (source, target)]
    filters: np.ndarray  # [link, lag - 1]

    def respond(self, shocks: np.ndarray, start: int = 1) -> np.ndarray:
        """Overwrite `shocks` [time, channel] with the response to them. Rows before `start` are the past."""
        link, lag = np.nonzero(self.filters)
        sources, targets = self.pairs[link, 0], self.pairs[link, 1]
        _recur(shocks, start, self.poles, sources, targets, lag + 1, self.filters[link, lag])
        return shocks

    def noise(self, rng: Generator, samples: int, shared: float = 0.0) -> np.ndarray:
        """Standard normal shocks, warm-up included, of which any two channels' correlate by `shared`."""
        shocks = rng.standard_normal((WARM_UP + samples, len(self.poles)))
        if shared:
            shocks = np.sqrt(1 - shared) * shocks + np.sqrt(shared) * rng.standard_normal((len(shocks), 1))
        return shocks

    def run(self, shocks: np.ndarray) -> np.ndarray:
        """The response to `shocks`, which are overwritten, without its warm-up."""
        return self.respond(shocks)[WARM_UP:]

    def radius(self) -> float:
        """The spectral radius to about 0.001, as the growth rate of a free response.

        This is power iteration on the companion matrix, which is never formed.
        """
        order, block = self.filters.shape[1], 100
        state = np.random.default_rng(0).standard_normal((order, len(self.poles)))
        growth = []
        for _ in range(40):
            path = self.respond(np.vstack([state, np.zeros((block, len(self.poles)))]), start=order)
            size = np.abs(path[-order:]).max()
            if size == 0:
                return 0.0
            state = path[-order:] / size
            growth.append(np.log(size))
        return float(np.exp(np.mean(growth[10:]) / block))

    def stabilised(self) -> Self:
        """Shrink the cross filters together until the spectral radius is at most `MAX_RADIUS`."""
        system = self
        while system.radius() > MAX_RADIUS - 0.001:
            system = replace(system, filters=0.95 * system.filters)
        return system


@compiled
def _recur(
    z: np.ndarray,
    start: int,
    poles: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    lags: np.ndarray,
    sizes: np.ndarray,
) -> None:
    for t in range(start, len(z)):
        for i in range(len(poles)):
            z[t, i] += poles[i] * z[t - 1, i]
        for k in range(len(sizes)):
            if lags[k] <= t:
                z[t, targets[k]] += sizes[k] * z[t - lags[k], sources[k]]


def random_pairs(rng: Generator, channels: int, per_channel: float) -> np.ndarray:
    """Distinct ordered pairs of different channels, `per_channel` times as many as channels if they fit."""
    possible = channels * (channels - 1)
    picks = rng.choice(possible, min(round(per_channel * channels), possible), replace=False)
    sources, others = np.divmod(picks, channels - 1)
    return np.column_stack([sources, others + (others >= sources)])


def signed(rng: Generator, size: Range, count: int) -> np.ndarray:
    """Uniform magnitudes with random signs."""
    return rng.uniform(*size, count) * rng.choice([-1, 1], count)


def spikes(rng: Generator, count: int, max_lag: int, size: Range) -> np.ndarray:
    """Filters that each act at one lag from 1 to `max_lag`."""
    filters = np.zeros((count, max_lag))
    filters[np.arange(count), rng.integers(max_lag, size=count)] = signed(rng, size, count)
    return filters


def sparse_system(rng: Generator, channels: int, per_channel: float = 1.5, max_lag: int = 3) -> System:
    """Own poles U(0, .8) and one-lag links of size U(.1, .35) between random pairs, not yet stabilised."""
    pairs = random_pairs(rng, channels, per_channel)
    return System(rng.uniform(0, 0.8, channels), pairs, spikes(rng, len(pairs), max_lag, (0.1, 0.35)))


def garch_shocks(rng: Generator, rows: int, channels: int) -> np.ndarray:
    """t(5) GARCH(.10, .88) shocks; each channel also loads U(.5, 1) on one common factor of that kind."""
    shocks = rng.standard_t(5, (rows, channels + 1)) * np.sqrt(3 / 5)
    variance = np.ones(channels + 1)
    for row in shocks:
        row *= np.sqrt(variance)
        variance = 0.02 + 0.10 * row**2 + 0.88 * variance
    return shocks[:, 1:] + shocks[:, :1] * rng.uniform(0.5, 1, channels)


def to_prices(returns: np.ndarray) -> np.ndarray:
    """Prices that start near 100, from log-returns."""
    return 100 * np.exp(returns.cumsum(axis=0))
