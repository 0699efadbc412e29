"""Drivers that are measured twice, or not at all."""

import numpy as np
from numpy.random import Generator

from netid.simulate.linear import System, sparse_system
from netid.simulate.scenarios.signals import among_bystanders
from netid.simulate.simulation import Simulation, labelled


def twins(rng: Generator, channels: int, samples: int, noise: float) -> Simulation:
    """u0 and u1 both read the driver of y, each with its own `noise`. An edge from either is right."""
    system = System(rng.uniform([0.65, 0.75], [0.75, 0.85]), np.array([(0, 1)]), np.array([[0, 0.15]]))
    driver, y = system.run(system.noise(rng, samples) * [1, 0.3]).T
    u0, u1 = driver + rng.normal(0, noise, (2, samples))
    case = among_bystanders(rng, channels, {"u0": u0, "u1": u1, "y": y}, [("u0", "y")])
    case.truth.edges["u0", "y"]["alternatives"] = ("u1",)
    return case


def local_driver(rng: Generator, channels: int, samples: int) -> Simulation:
    """A sparse network, and an unmeasured AR(1) series that reaches c0, c1 and c2 after 1, 2 and 3 rows."""
    seen = sparse_system(rng, channels, per_channel=1.2).stabilised()
    whole = System(
        np.r_[seen.poles, 0.7],
        np.vstack([seen.pairs, [(channels, k) for k in range(3)]]),
        np.vstack([seen.filters, np.diag(rng.uniform(0.5, 0.7, 3))]),
    )
    return labelled(whole.run(whole.noise(rng, samples))[:, :channels], seen.pairs)
