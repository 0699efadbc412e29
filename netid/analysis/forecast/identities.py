"""Copies and totals are forecast from the channels that they are made of."""

from collections.abc import Hashable, Mapping, Sequence
from graphlib import TopologicalSorter
from statistics import NormalDist

import numpy as np

from netid.analysis.common.dynamics import Dynamics
from netid.analysis.forecast.history import History
from netid.network.result import Network
from netid.preparation.identity import Identity
from netid.preparation.redundancy import dependent

_SETTLED = 100  # horizons; beyond them the correlation of the parts' errors is taken to stay


def keep_identities(
    network: Network, dynamics: Dynamics, history: History, bands: np.ndarray, level: float
) -> None:
    """Replace, in ``bands`` (mean, lower and upper; steps; channels), those of each copy and total."""
    places = {name: place for place, name in enumerate(network)}
    identities = _identities(network, history)
    weights: dict[Hashable, np.ndarray] = {}  # of the channels that are made of no others
    for name in TopologicalSorter({name: each.parts for name, each in identities.items()}).static_order():
        identity, own = identities.get(name), places[name]
        weights[name] = 1.0 * (np.arange(len(places)) == own)
        if identity is None or np.isnan(parts := bands[0].T[[places[part] for part in identity.parts]]).any():
            continue
        weights[name] = np.dot(identity.coefficients, [weights[part] for part in identity.parts])
        used = np.flatnonzero(weights[name])
        correlation = _error_correlation(dynamics, history, used, bands.shape[1])
        reaches = (bands[1:] - bands[0])[:, :, used] * weights[name][used]
        rounding, mean = NormalDist().inv_cdf((1 + level) / 2) * identity.error, identity(parts)
        for bound, way in (1, -1), (2, 1):
            reach = (way * reaches).max(axis=0) * np.sign(weights[name][used])
            variance = np.einsum("si,sij,sj->s", reach, correlation, reach).clip(0)
            bands[bound, :, own] = mean + way * np.sqrt(variance + rounding**2)
        bands[0, :, own] = mean


def _identities(network: Network, history: History) -> Mapping[Hashable, Identity]:
    """As the network states them. Where it gives only the reason, they are found in the recent rows."""
    transforms, names = network.transforms, network.channels
    found = {name: transform.equals for name, transform in transforms.items() if transform.equals}
    made = [(each.set_aside or "").startswith(("a copy", "an exact")) for each in transforms.values()]
    if any(made) and not found:
        usable = [
            place for place, each in enumerate(transforms.values()) if made[place] or not each.set_aside
        ]
        values = np.where(np.isfinite(history.measured), history.values, np.nan)
        for place, each in dependent(values, usable, names).items():
            found |= {names[place]: each.equals} if made[place] and each.equals else {}
    return found


def _error_correlation(
    dynamics: Dynamics, history: History, channels: Sequence[int] | np.ndarray, steps: int
) -> np.ndarray:
    """Of the errors of these channels' levels, as (steps, channels, channels)."""
    if len(channels) == 1:
        return np.ones((steps, 1, 1))
    gained = np.zeros((min(steps, _SETTLED), len(channels), len(channels)))
    for step, response in history.level_responses(dynamics, len(gained)):
        gained[step] += response[channels] @ response[channels].T
    covariances = gained.cumsum(axis=0)
    sizes = np.sqrt(np.einsum("sii->si", covariances))
    sizes[sizes == 0] = 1
    correlation = covariances / sizes[:, :, None] / sizes[:, None]
    np.einsum("sii->si", correlation)[:] = 1
    return correlation[np.minimum(np.arange(steps), len(gained) - 1)]
