"""Prices whose turbulence passes from one to another, while their levels have no link."""

import numpy as np

from netid.errors import InputError
from netid.simulate.simulation import Simulation, labelled, require

_SHOCK, _CARRY = 0.1, 0.6  # of GARCH(1, 1)
_SPILL = (0.05, 0.2)
_MOST_PERSISTENT = 0.95  # the variances must not explode
_FACTOR_SIZE = 0.7  # the deviation of the common factor in the log variance
_WARM_UP = 200


def volatility(
    *,
    seed: int = 0,
    channels: int = 10,
    samples: int = 4000,
    links: int = 8,
    correlation: float = 0.0,
    market_memory: float = 0.995,
) -> Simulation:
    """Simulate prices with GARCH(.1, .6) returns, all scaled by one slow common factor.

    In `links` random pairs, U(.05, .2) of a squared shock is added to the other's next variance. The
    shocks of any two prices have this `correlation`, and `market_memory` is the pole of the factor.

    Returns
    -------
    Simulation
        The record and its true graph.

    References
    ----------
    Bollerslev, T. (1986). Generalized autoregressive conditional heteroskedasticity. Journal of
    Econometrics 31(3), 307-327.
    """
    require(channels=(channels, 2), samples=(samples, 1), links=(links, 0))
    if links > channels * (channels - 1) or not (0 <= correlation < 1 and 0 <= market_memory < 1):
        raise InputError("Use no more links than pairs, and a correlation and market_memory in [0, 1).")
    rng = np.random.default_rng(seed)
    pairs = rng.permutation(np.argwhere(~np.eye(channels, dtype=bool)))[:links]
    spill = np.zeros((channels, channels))
    spill[pairs[:, 0], pairs[:, 1]] = rng.uniform(*_SPILL, links)
    room = _MOST_PERSISTENT - _SHOCK - _CARRY
    spill *= room / max(np.abs(np.linalg.eigvals(spill)).max(), room)
    rows = _WARM_UP + samples
    returns = np.sqrt(1 - correlation) * rng.standard_normal((rows, channels))
    returns += np.sqrt(correlation) * rng.standard_normal((rows, 1))
    variance, factor = np.ones(channels), rng.standard_normal()
    for row in returns:
        squares = variance * row**2
        row *= np.sqrt(variance * np.exp(_FACTOR_SIZE * factor))
        variance = 1 - _SHOCK - _CARRY + _SHOCK * squares + _CARRY * variance + squares @ spill
        factor = market_memory * factor + np.sqrt(1 - market_memory**2) * rng.standard_normal()
    return labelled(100 * np.exp(0.01 * returns[_WARM_UP:].cumsum(axis=0)), pairs, "B")
