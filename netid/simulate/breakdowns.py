"""A sparse network, recorded once while all is well and once with a fault in one channel."""

from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import pandas as pd

from netid.simulate.linear import WARM_UP, sparse_system
from netid.simulate.simulation import labelled, require, require_kind

BREAKDOWNS = ("step", "drift", "noise", "oscillation", "dynamics", "link", "bias", "stuck", "none")

_SIZE = (1.5, 3.0)  # of a fault, in deviations of the channel's shocks
_POLES = (0.3, 0.9)
_PERIODS = (5.0, 40.0)
_RAMP = 100  # rows in which a drift reaches its size


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Two records of one network, and where and when the second went wrong."""

    normal: pd.DataFrame
    """The earlier record, without a fault."""
    frame: pd.DataFrame
    """The later record."""
    truth: nx.DiGraph
    """The true graph."""
    root: str | None
    """The channel that went wrong."""
    onset: int
    """The first faulty row of ``frame``, counted from 0."""
    period: float
    """Of an oscillation, in rows; NaN for the other kinds."""


def breakdown(
    kind: str = "step", *, seed: int = 0, channels: int = 20, samples: int = 1500, shared: float = 0.0
) -> Breakdown:
    """Simulate ``samples`` normal rows and then 500 more, in which one of the linked channels goes wrong.

    A "step", a "drift", more "noise" or an "oscillation" enters its equation; with "dynamics" its own pole
    changes sign, and with "link" its strongest parent no longer acts. With "bias" and "stuck" only its
    sensor is at fault. Shocks correlate by `shared`.

    Returns
    -------
    Breakdown
        Both records, and where and when the fault began.
    """
    require_kind(kind, BREAKDOWNS)
    require(channels=(channels, 3), samples=(samples, 1))
    rng, later = np.random.default_rng(seed), 500
    system = sparse_system(rng, channels)
    system = replace(system, poles=rng.uniform(*_POLES, channels), filters=2 * system.filters).stabilised()
    root, onset = (
        int(rng.choice(system.pairs)[int(kind == "link")]),
        int(rng.integers(later // 5, 3 * later // 5)),
    )
    size, period = rng.uniform(*_SIZE), rng.uniform(*_PERIODS)
    shocks, start = system.noise(rng, samples + later, shared), WARM_UP + samples + onset
    age = np.arange(later - onset)
    added = {
        "step": size,
        "drift": size * age / _RAMP,
        "noise": size * rng.standard_normal(len(age)),
        "oscillation": size * np.sin(2 * np.pi * age / period),
    }
    shocks[start:, root] += rng.choice([-1, 1]) * added.get(kind, 0.0)
    faulty = system
    if kind == "dynamics":
        faulty = replace(system, poles=np.where(np.arange(channels) == root, -system.poles, system.poles))
    elif kind == "link":
        cut = (np.abs(system.filters).sum(axis=1) * (system.pairs[:, 1] == root)).argmax()
        faulty = replace(
            system, pairs=np.delete(system.pairs, cut, 0), filters=np.delete(system.filters, cut, 0)
        )
    system.respond(shocks[:start])
    values = faulty.respond(shocks, start)
    if kind == "bias":
        values[start:, root] += size * values[:start, root].std()
    elif kind == "stuck":
        values[start:, root] = values[start - 1, root]
    whole = labelled(values[WARM_UP:] * rng.uniform(0.5, 2, channels), system.pairs, "min")
    name = None if kind == "none" else f"c{root}"
    normal, frame = whole.frame.iloc[:samples], whole.frame.iloc[samples:]
    return Breakdown(normal, frame, whole.truth, name, onset, period if kind == "oscillation" else np.nan)
