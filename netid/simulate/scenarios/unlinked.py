"""Records with no link, whose channels look related all the same."""

import numpy as np
from numpy.random import Generator

from netid.simulate.scenarios.signals import among_bystanders, autoregressions, disturbance, staircase
from netid.simulate.simulation import Simulation, labelled


def standby_pump(rng: Generator, channels: int, samples: int) -> Simulation:
    """A pump runs twice, for two rows. Its status and its flow move in the same row."""
    status = np.zeros(samples)
    starts = 20 * rng.choice(np.arange(1, samples // 20), 2, replace=False)
    status[starts] = status[starts + 1] = 1
    named = {"status": status, "flow": status * rng.normal(30, 1, samples)}
    return among_bystanders(rng, channels, named, poles=(0, 0))


def operating_modes(rng: Generator, channels: int, samples: int) -> Simulation:
    """Every channel is proportional to a load that takes 30 levels, and has a small AR(1) noise."""
    load = staircase(rng, samples, rng.uniform(2, 8, 30))
    noise = 0.3 * autoregressions(rng, samples, channels, (0.45, 0.55))
    return labelled(np.outer(load, rng.uniform(0.8, 1.6, channels)) + noise, [])


def one_slow_factor(rng: Generator, channels: int, samples: int) -> Simulation:
    """Noisy readings of one factor, which has a slow part and a white one."""
    factor = disturbance(rng, samples, 0.99, 0.2) + rng.normal(0, 0.5, samples)
    return labelled(factor[:, None] + rng.normal(0, 0.7, (samples, channels)), [])


def held_analysers(rng: Generator, channels: int, samples: int) -> Simulation:
    """All channels but two are read every second row, at the same moments, and hold their value between."""
    readings = autoregressions(rng, samples, channels - 2, (0.45, 0.55))[np.arange(samples) // 2]
    return among_bystanders(rng, channels, {f"gc{k}": held for k, held in enumerate(readings.T)})


def short_runs_own_levels(rng: Generator, channels: int, samples: int) -> Simulation:
    """Runs of 12 rows. Each run has a level of deviation 5 that all channels share, and 1 more for each."""
    run = np.arange(samples) // 12
    levels = rng.normal(0, 5, (run[-1] + 1, 1)) + rng.standard_normal((run[-1] + 1, channels))
    case = labelled((levels[run] + autoregressions(rng, samples, channels, (0.45, 0.55))).round(2), [])
    case.frame.insert(0, "run", run)
    return case


def short_rounded_wide(rng: Generator, channels: int, samples: int) -> Simulation:
    """Monthly random walks with steps of 0.2, rounded to whole numbers."""
    return labelled((10.5 + rng.normal(0, 0.2, (samples, channels)).cumsum(axis=0)).round(), [], "MS")
