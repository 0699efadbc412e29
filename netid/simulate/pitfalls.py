"""Small records that each hold one trap for Granger causality."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

from netid.simulate import faults
from netid.simulate.linear import WARM_UP, Range, System, garch_shocks, random_pairs, spikes, to_prices
from netid.simulate.nuisances import cycle, glitches
from netid.simulate.simulation import Simulation, labelled, require, require_kind

Fault = Callable[[Generator, np.ndarray], None]


def pitfall(kind: str, *, seed: int = 0, channels: int = 8, samples: int = 1500) -> Simulation:
    """Simulate a time-stamped record with the trap `kind`, one of `PITFALLS`.

    In most kinds c0 to c4 form a random tree of four strong links, and the rest are linked to nothing.

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require_kind(kind, PITFALLS)
    require(channels=(channels, 8), samples=(samples, 200))
    return _KINDS[kind](np.random.default_rng(seed), channels, samples)


def _tree(rng: Generator, channels: int, poles: Range = (0.3, 0.8)) -> System:
    pairs = np.array([(rng.integers(target), target) for target in range(1, 5)])
    return System(rng.uniform(*poles, channels), pairs, spikes(rng, 4, 3, (0.3, 0.45)))


def _scaled(system: System, shocks: np.ndarray) -> np.ndarray:
    values = system.run(shocks)
    return values / values.std(axis=0)


def _measured(
    rng: Generator,
    channels: int,
    samples: int,
    fault: Fault | None = None,
    shared: float = 0.0,
    poles: Range = (0.3, 0.8),
) -> Simulation:
    system = _tree(rng, channels, poles)
    values = _scaled(system, system.noise(rng, samples, shared))
    if fault:
        fault(rng, values)
    return labelled(values, system.pairs, "h")


def _few_seasons(rng: Generator, channels: int, samples: int) -> Simulation:
    system = _tree(rng, channels)
    season = 3 * np.cos(2 * np.pi * (np.arange(samples)[:, None] - rng.uniform(0, 60, channels)) / 365.25)
    return labelled(_scaled(system, system.noise(rng, samples)) + season, system.pairs, "D")


def _stock_splits(rng: Generator, channels: int, samples: int) -> Simulation:
    system = _tree(rng, channels, poles=(0, 0))
    prices = to_prices(0.01 * _scaled(system, system.noise(rng, samples, shared=1 / 3)))
    for channel in rng.choice(channels, 4, replace=False):
        prices[int(rng.uniform(0.2, 0.8) * samples) :, channel] /= rng.choice([2, 3, 4, 10])
    return labelled(prices, system.pairs, "D")


def _holidays(rng: Generator, channels: int, samples: int) -> Simulation:
    """Prices on weekdays. Each of two exchanges is closed on 4 % of them, and both on another 2 %."""
    system = _tree(rng, channels, poles=(0, 0))
    prices = to_prices(0.01 * _scaled(system, system.noise(rng, samples, shared=1 / 3)))
    closed = (rng.random((samples, 2)) < 0.04) | (rng.random((samples, 1)) < 0.02)
    prices[closed[:, np.arange(channels) % 2]] = np.nan
    return labelled(prices, system.pairs, "B")


def _cointegrated(rng: Generator, channels: int, samples: int) -> Simulation:
    """Log-prices walk at random, but each of c1 to c4 closes 5 to 15 % of its gap to its parent a day."""
    tree = _tree(rng, channels, poles=(1, 1))
    pull = rng.uniform(0.05, 0.15, 4)
    tree.poles[1:5] -= pull
    system = replace(tree, filters=pull[:, None])
    prices = rng.uniform(20, 200, channels) * np.exp(0.01 * system.run(system.noise(rng, samples)))
    return labelled(prices, system.pairs, "B")


def _slow_tanks(rng: Generator, channels: int, samples: int) -> Simulation:
    pairs = np.array([(i - 1, i) for i in range(channels) if i % 4])
    system = System(np.full(channels, 0.98), pairs, np.full((len(pairs), 1), 0.05))
    return labelled(system.run(system.noise(rng, samples)), pairs, "h")


def _small_dense(rng: Generator, channels: int, samples: int) -> Simulation:
    pairs = random_pairs(rng, channels, 0.7 * (channels - 1))
    system = System(np.full(channels, 0.2), pairs, spikes(rng, len(pairs), 1, (0.2, 0.25))).stabilised()
    return labelled(system.run(system.noise(rng, samples)), pairs, "h")


def _driven(
    rng: Generator, channels: int, samples: int, root: Callable[[Generator, int], np.ndarray]
) -> Simulation:
    """The tree, with c0 replaced by a series that is far from Gaussian."""
    system = _tree(rng, channels)
    system.poles[0] = 0
    shocks = system.noise(rng, samples)
    shocks[:, 0] = root(rng, len(shocks))
    return labelled(_scaled(system, shocks), system.pairs, "h")


def _bursts(rng: Generator, rows: int) -> np.ndarray:
    series = rng.normal(0, 0.3, rows)
    series[rng.choice(np.arange(WARM_UP, rows), 10, replace=False)] += rng.uniform(15, 25, 10)
    return series


def _spells(rng: Generator, rows: int, off: float, on: float) -> np.ndarray:
    """0 and 1 by turns, in spells whose mean lengths are `off` and `on`."""
    states = np.arange(rows) % 2
    return np.repeat(states, rng.geometric(np.where(states, 1 / on, 1 / off)))[:rows]


def _rain(rng: Generator, rows: int) -> np.ndarray:
    return _spells(rng, rows, off=30, on=3) * rng.gamma(0.8, 4, rows)


def _switch(rng: Generator, rows: int) -> np.ndarray:
    return 3.0 * _spells(rng, rows, off=25, on=15)


def _fat_tails(rng: Generator, channels: int, samples: int) -> Simulation:
    system = _tree(rng, channels)
    return labelled(system.run(rng.standard_t(2.5, (WARM_UP + samples, channels))), system.pairs, "h")


def _clustered_volatility(rng: Generator, channels: int, samples: int) -> Simulation:
    """Returns whose volatility, besides each one's own, rises and falls for all channels together."""
    system, rows = _tree(rng, channels, poles=(0, 0)), WARM_UP + samples
    mood = np.convolve(rng.normal(0, 0.15, rows), 0.98 ** np.arange(300))[:rows, None]
    return labelled(0.01 * system.run(np.exp(mood) * garch_shocks(rng, rows, channels)), system.pairs, "B")


def _with_columns(
    rng: Generator, channels: int, samples: int, extra: Callable[[pd.DataFrame], list]
) -> Simulation:
    clean = _measured(rng, channels, samples)
    for number, column in enumerate(extra(clean.frame), start=channels):
        clean.frame[f"c{number}"] = column
        clean.truth.add_node(f"c{number}")
    return clean


def _bookkeeping(frame: pd.DataFrame) -> list:
    return [1_700_000_000 + 60.0 * np.arange(len(frame)), 0.1, 0.0]


def _redundant(frame: pd.DataFrame) -> list:
    """An empty column, a copy, a change of units and a total, all of channels that have no link."""
    return [np.nan, frame["c5"], 1.8 * frame["c6"] + 32, frame["c5"] + frame["c6"] + frame["c7"]]


def _several_runs(rng: Generator, channels: int, samples: int) -> Simulation:
    """Five runs, each with levels of its own, a daily cycle, glitches and 2 % of its cells missing."""
    system, length = _tree(rng, channels), samples // 5
    values = np.vstack([system.run(system.noise(rng, length)) for _ in range(5)])
    values += glitches(rng, values) + np.tile(cycle(rng, (length, channels), 24), (5, 1))
    values += np.repeat(rng.normal(0, 5, (5, channels)), length, axis=0)
    values[rng.random(values.shape) < 0.02] = np.nan
    joined = labelled(values, system.pairs, "h")
    joined.frame.index = joined.frame.index[np.tile(np.arange(length), 5)]
    joined.frame.insert(0, "run", np.repeat(np.arange(1, 6), length))
    return joined


_KINDS: dict[str, Callable[[Generator, int, int], Simulation]] = {
    "recalibration": partial(_measured, fault=faults.recalibration),
    "stock_splits": _stock_splits,
    "logger_restart": partial(_measured, fault=faults.logger_restart),
    "sentinel_outages": partial(_measured, fault=faults.sentinel_outages),
    "office_hours": partial(_measured, fault=faults.office_hours),
    "few_seasons": _few_seasons,
    "interpolated_channel": partial(
        _measured, fault=faults.interpolated_channel, shared=0.5, poles=(0.6, 0.9)
    ),
    "rare_bursts": partial(_driven, root=_bursts),
    "slow_tanks": _slow_tanks,
    "small_dense": _small_dense,
    "bookkeeping_columns": partial(_with_columns, extra=_bookkeeping),
    "redundant_columns": partial(_with_columns, extra=_redundant),
    "cointegrated": _cointegrated,
    "nonlinear_trends": partial(_measured, fault=faults.nonlinear_trends),
    "several_cycles": partial(_measured, fault=faults.several_cycles),
    "zero_at_night": partial(_measured, fault=faults.zero_at_night),
    "clustered_volatility": _clustered_volatility,
    "fat_tails": _fat_tails,
    "shared_shocks": partial(_measured, shared=0.7),
    "staggered_glitches": partial(_measured, fault=faults.staggered_glitches),
    "staggered_shifts": partial(_measured, fault=faults.staggered_shifts),
    "counter_resets": partial(_measured, fault=faults.counter_resets),
    "zero_outages": partial(_measured, fault=faults.zero_outages),
    "rain": partial(_driven, root=_rain),
    "on_off": partial(_driven, root=_switch),
    "many_missing": partial(_measured, fault=faults.many_missing, shared=0.3),
    "long_outages": partial(_measured, fault=faults.long_outages, shared=0.3),
    "late_starts": partial(_measured, fault=faults.late_starts, shared=0.3),
    "holidays": _holidays,
    "stuck": partial(_measured, fault=faults.stuck, shared=0.3),
    "held": partial(_measured, fault=faults.held, shared=0.5, poles=(0.6, 0.9)),
    "several_runs": _several_runs,
}
PITFALLS = tuple(_KINDS)
