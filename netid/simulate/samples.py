"""Two sample records with named channels: a building and a market."""

import numpy as np

from netid.simulate.linear import WARM_UP, System, garch_shocks, to_prices
from netid.simulate.nuisances import stretch
from netid.simulate.simulation import Simulation, labelled, require

Link = tuple[str, str, int, float]  # source, target, lag, size

# name: (mean reading, own pole, deviation of its noise); a mean of None marks a count or a switch
_SENSORS: dict[str, tuple[float | None, float, float]] = {
    "outdoor": (6, 0.95, 0.3),
    "boiler": (52, 0.7, 0.9),
    "lobby": (18.5, 0.8, 0.08),
    "corridor": (20, 0.8, 0.05),
    "office": (21.5, 0.85, 0.06),
    "meeting_room": (21, 0.8, 0.07),
    "kitchen": (22, 0.8, 0.08),
    "server_room": (24, 0.7, 0.08),
    "office_people": (None, 0, 0),
    "meeting_people": (None, 0, 0),
    "office_co2": (580, 0.75, 7),
    "meeting_co2": (520, 0.65, 9),
    "kitchen_humidity": (44, 0.75, 0.6),
    "oven_power": (None, 0, 0),
    "server_power": (3.2, 0.8, 0.15),
}
_FLOWS: list[Link] = [
    ("outdoor", "boiler", 2, -0.45),  # weather compensation: colder air, hotter water
    ("outdoor", "lobby", 1, 0.06),
    ("boiler", "office", 3, 0.02),
    ("boiler", "meeting_room", 4, 0.02),
    ("lobby", "corridor", 2, 0.08),
    ("office", "corridor", 2, 0.08),
    ("corridor", "kitchen", 2, 0.15),
    ("oven_power", "kitchen", 1, 0.12),
    ("oven_power", "kitchen_humidity", 2, 0.7),
    ("office_people", "office", 1, 0.02),
    ("office_people", "office_co2", 1, 9),
    ("meeting_people", "meeting_room", 1, 0.05),
    ("meeting_people", "meeting_co2", 1, 28),
    ("server_power", "server_room", 1, 0.35),
]

_ASSETS = [
    *("crude_oil", "natural_gas", "copper", "gold", "bonds", "airlines"),
    *("refiners", "utilities", "miners", "banks", "builders", "retailers"),
]
_ECHOES: list[Link] = [
    ("crude_oil", "airlines", 1, -0.2),
    ("crude_oil", "refiners", 1, 0.22),
    ("crude_oil", "natural_gas", 2, 0.15),
    ("natural_gas", "utilities", 1, -0.16),
    ("copper", "miners", 1, 0.22),
    ("gold", "miners", 1, 0.15),
    ("bonds", "banks", 1, -0.18),
    ("banks", "builders", 2, 0.17),
    ("copper", "builders", 3, -0.15),
]


def building(*, seed: int = 0, samples: int = 2688) -> Simulation:
    """Fifteen sensors of a heated office building, read every 15 minutes, with four short outages.

    Rooms are first-order stores of heat, CO2 and moisture. Weather, people, an oven and servers drive
    them; the first three follow the clock. Units are degrees Celsius, people, ppm, per cent and kW.
    """
    require(samples=(samples, 100))
    rng = np.random.default_rng(seed)
    names = list(_SENSORS)
    means, poles, deviations = np.array(list(_SENSORS.values()), dtype=float).T
    system = _system(names, poles, _FLOWS)
    shocks = system.noise(rng, samples) * deviations
    day, hour = np.divmod(np.arange(-WARM_UP, samples) / 4, 24)
    working = (day % 7 < 5) & (hour >= 8) & (hour < 18)
    mealtime = working & ((abs(hour - 12) < 1.5) | (hour < 9.5))
    drives = {
        "outdoor": 0.25 * np.cos(2 * np.pi * (hour - 11) / 24),
        "office_people": _present(rng, 14, np.where(working, 0.3, 0.002), np.where(working, 0.12, 0.5)),
        "meeting_people": _present(rng, 8, np.where(working, 0.12, 0), np.where(working, 0.3, 0.7)),
        "oven_power": 1.5 * _present(rng, 3, np.where(mealtime, 0.3, 0.01), np.full(len(hour), 0.45)),
    }
    for name, drive in drives.items():
        shocks[:, names.index(name)] += drive
    values = system.run(shocks)
    values += np.nan_to_num(means - values.mean(axis=0))
    for channel in rng.choice(len(names), 4, replace=False):
        values[stretch(rng, samples, int(rng.integers(4, 40))), channel] = np.nan
    return labelled(values.round(2), system.pairs, "15min", names)


def market(*, seed: int = 0, samples: int = 2000) -> Simulation:
    """Closing prices of twelve invented indices on weekdays.

    Returns have fat tails, clustered volatility and a common factor. Nine links echo them days later.
    """
    require(samples=(samples, 1))
    rng = np.random.default_rng(seed)
    system = _system(_ASSETS, np.zeros(len(_ASSETS)), _ECHOES)
    returns = 0.0002 + 0.008 * system.run(garch_shocks(rng, WARM_UP + samples, len(_ASSETS)))
    prices = to_prices(returns) * rng.uniform(0.5, 3, len(_ASSETS))
    return labelled(prices.round(2), system.pairs, "B", _ASSETS)


def _system(names: list[str], poles: np.ndarray, links: list[Link]) -> System:
    sources, targets, lags, sizes = zip(*links, strict=True)
    filters = np.zeros((len(links), max(lags)))
    filters[np.arange(len(links)), np.array(lags) - 1] = sizes
    return System(poles, np.array([list(map(names.index, ends)) for ends in (sources, targets)]).T, filters)


def _present(rng: np.random.Generator, places: int, arrive: np.ndarray, leave: np.ndarray) -> np.ndarray:
    """How many of `places` are taken, when each fills and empties with the given chances at every step."""
    counts, count = np.empty(len(arrive)), 0
    for row in range(len(counts)):
        count += rng.binomial(places - count, arrive[row]) - rng.binomial(count, leave[row])
        counts[row] = count
    return counts
