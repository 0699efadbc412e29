"""Clean networks: sparse linear ones, ones with a hub or unmeasured drivers, and Lorenz-96."""

import numpy as np

from netid.simulate.linear import System, random_pairs, signed, sparse_system, spikes
from netid.simulate.simulation import Simulation, labelled, require


def one_lag(*, seed: int = 0, channels: int = 20, samples: int = 500) -> Simulation:
    """Simulate two links a channel, each at one lag from 1 to 5 with size U(.1, .35); own poles U(0, .8).

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require(channels=(channels, 2), samples=(samples, 1))
    rng = np.random.default_rng(seed)
    return _observe(rng, sparse_system(rng, channels, per_channel=2, max_lag=5), samples)


def smooth(*, seed: int = 0, channels: int = 20, samples: int = 500) -> Simulation:
    """Simulate 1.5 links a channel, each a delayed first- or second-order response; own poles U(0, .6).

    A response has radius U(.6, .88), angle U(0, 1), a delay of 0 to 3, 25 lags and norm U(.2, .4).

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require(channels=(channels, 2), samples=(samples, 1))
    rng = np.random.default_rng(seed)
    pairs = random_pairs(rng, channels, 1.5)
    shape = (len(pairs), 1)
    age = np.arange(25) - rng.integers(4, size=shape)
    swing = np.where(rng.random(shape) < 0.5, 1, np.sin((age + 1) * rng.uniform(0, 1, shape)))
    filters = (age >= 0) * rng.uniform(0.6, 0.88, shape) ** age * swing
    filters *= (signed(rng, (0.2, 0.4), len(pairs)) / np.linalg.norm(filters, axis=1))[:, None]
    return _observe(rng, System(rng.uniform(0, 0.6, channels), pairs, filters), samples)


def delayed(*, seed: int = 0, channels: int = 8, samples: int = 3000, lag: int = 60) -> Simulation:
    """Simulate one long delay: c0 drives c1 after ``lag`` samples, with size 0.4.

    Among c1 and the rest are links at lags 1 to 3.

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require(channels=(channels, 3), samples=(samples, 1), lag=(lag, 1))
    rng = np.random.default_rng(seed)
    rest = sparse_system(rng, channels - 1, per_channel=1).stabilised()
    filters = np.pad(rest.filters, ((1, 0), (0, max(lag - 3, 0))))
    filters[0, lag - 1] = 0.4
    system = System(np.r_[rng.uniform(0, 0.8), rest.poles], np.vstack([[0, 1], rest.pairs + 1]), filters)
    return labelled(system.run(system.noise(rng, samples)), system.pairs)


def hidden_drivers(*, seed: int = 0, channels: int = 25, samples: int = 1500, drivers: int = 2) -> Simulation:
    """Simulate a sparse network in which unmeasured AR(1) series, with pole 0.7, also drive every channel.

    Each driver reaches each channel at a lag from 1 to 3, with size U(.2, .7) and a random sign.

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require(channels=(channels, 2), samples=(samples, 1), drivers=(drivers, 1))
    rng = np.random.default_rng(seed)
    seen = sparse_system(rng, channels).stabilised()
    reach = np.array([(channels + driver, i) for driver in range(drivers) for i in range(channels)])
    whole = System(
        np.r_[seen.poles, np.full(drivers, 0.7)],
        np.vstack([seen.pairs, reach]),
        np.vstack([seen.filters, spikes(rng, len(reach), 3, (0.2, 0.7))]),
    )
    return labelled(whole.run(whole.noise(rng, samples))[:, :channels], seen.pairs)


def hub(*, seed: int = 0, channels: int = 25, samples: int = 1500) -> Simulation:
    """Simulate a sparse network in which c0 also drives three fifths of the channels, with size U(.2, .4).

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require(channels=(channels, 2), samples=(samples, 1))
    rng = np.random.default_rng(seed)
    base = sparse_system(rng, channels)
    kept = base.pairs[:, 0] != 0
    driven = rng.choice(np.arange(1, channels), round(0.6 * channels), replace=False)
    pairs = np.vstack([base.pairs[kept], np.column_stack([0 * driven, driven])])
    filters = np.vstack([base.filters[kept], spikes(rng, len(driven), 3, (0.2, 0.4))])
    return _observe(rng, System(base.poles, pairs, filters), samples)


def lorenz96(*, seed: int = 0, channels: int = 20, samples: int = 500, forcing: float = 10.0) -> Simulation:
    """Simulate the chaotic ring dx_i/dt = (x_(i+1) - x_(i-2)) x_(i-1) - x_i + forcing (Lorenz, 1996).

    It is sampled every 0.1 time units, with measurement noise of deviation 0.1.

    Returns
    -------
    Simulation
        The record and its true graph.

    References
    ----------
    Lorenz, E. N. (1996). Predictability: a problem partly solved. Proceedings of the Seminar on
    Predictability, volume 1. ECMWF.
    """
    require(channels=(channels, 4), samples=(samples, 1))
    rng = np.random.default_rng(seed)
    neighbours = [(np.arange(channels) + offset) % channels for offset in (1, -1, -2)]
    ahead, behind, two_behind = neighbours

    def slope(x: np.ndarray) -> np.ndarray:
        return (x[ahead] - x[two_behind]) * x[behind] - x + forcing

    dt, warm_up = 0.01, 100
    x = forcing + rng.standard_normal(channels)
    values = np.empty((warm_up + samples, channels))
    for row in values:
        for _ in range(10):  # classical Runge-Kutta steps
            k1 = slope(x)
            k2 = slope(x + dt / 2 * k1)
            k3 = slope(x + dt / 2 * k2)
            x = x + dt / 6 * (k1 + 2 * k2 + 2 * k3 + slope(x + dt * k3))
        row[:] = x + 0.1 * rng.standard_normal(channels)
    return labelled(values[warm_up:], [(int(j), i) for sources in neighbours for i, j in enumerate(sources)])


def _observe(rng: np.random.Generator, system: System, samples: int) -> Simulation:
    return labelled(system.stabilised().run(system.noise(rng, samples)), system.pairs)
