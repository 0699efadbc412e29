"""Groups of channels that each read one factor."""

from dataclasses import replace

import networkx as nx
import numpy as np

from netid.simulate.linear import System
from netid.simulate.simulation import Simulation, labelled, require

_GROUPS = "abcd"


def leading_group(
    *, seed: int = 0, members: int = 8, samples: int = 1000, size: float = 0.3, noise: float = 1.5
) -> Simulation:
    """Simulate four groups of channels, a to d, of which a leads b.

    Each group has a factor with a pole of U(0, .7), and a's drives b's at a lag from 1 to 3 with ``size``.
    Channels a0, a1 and so on read their factor with a gain of U(.5, 1.5) and white ``noise``. The truth is
    the graph of the groups.

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require(members=(members, 1), samples=(samples, 2))
    rng = np.random.default_rng(seed)
    system = System(
        rng.uniform(0, 0.7, len(_GROUPS)), np.array([[0, 1]]), size * np.eye(1, 3, int(rng.integers(3)))
    )
    values = np.repeat(system.run(system.noise(rng, samples)), members, axis=1)
    values = values * rng.uniform(0.5, 1.5, values.shape[1]) + rng.normal(0, noise, values.shape)
    case, truth = labelled(values, []), nx.empty_graph(_GROUPS, nx.DiGraph)
    truth.add_edges_from([("a", "b")] if size else [])
    names = [f"{group}{member}" for group in _GROUPS for member in range(members)]
    return replace(case, frame=case.frame.set_axis(names, axis=1), truth=truth)
