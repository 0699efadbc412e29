"""Sample records with named channels: a building, a market and a plant."""

import networkx as nx
import numpy as np
import pandas as pd

from netid.simulate.linear import WARM_UP, System, garch_shocks, to_prices
from netid.simulate.nuisances import stretch
from netid.simulate.scenarios.signals import disturbance, first_order
from netid.simulate.simulation import START, Simulation, labelled, require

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

# name: (mean reading, own pole, deviation of its shocks)
_UNITS: dict[str, tuple[float, float, float]] = {
    "steam_valve": (50, 0, 0),
    "feed_flow": (12, 0.9, 0.15),
    "feed_temp": (25, 0.95, 0.1),
    "cooling_flow": (30, 0.9, 0.3),
    "heater_temp": (70, 0.85, 0.08),
    "reactor_temp": (85, 0.9, 0.05),
    "reactor_pressure": (4, 0.7, 0.01),
    "product_purity": (95, 0.8, 0.03),
}
_PIPES: list[Link] = [  # upstream first, and with steady gains for sizes
    ("steam_valve", "heater_temp", 3, 0.5),
    ("feed_flow", "heater_temp", 1, -1.5),
    ("feed_temp", "heater_temp", 1, 0.8),
    ("heater_temp", "reactor_temp", 2, 0.8),
    ("cooling_flow", "reactor_temp", 1, -0.6),
    ("reactor_temp", "reactor_pressure", 1, 0.1),
    ("reactor_temp", "product_purity", 5, -0.4),
]
_VALVE_STEPS = [0, 4, 0, -4, 2, -2, 5, -3, 3, -5, 1, 0]  # per cent, each held for as long
_FOULING = -2.0  # degrees that the heater loses


def building(*, seed: int = 0, samples: int = 2688) -> Simulation:
    """Simulate fifteen sensors of a heated office building, read every 15 minutes, with four short outages.

    Rooms are first-order stores of heat, CO2 and moisture. Weather, people, an oven and servers drive
    them; the first three follow the clock. Units are degrees Celsius, people, ppm, per cent and kW.

    Returns
    -------
    Simulation
        The record and its true graph.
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
    """Simulate the closing prices of twelve invented indices on weekdays.

    Returns have fat tails, clustered volatility and a common factor. Nine links echo them days later.

    Returns
    -------
    Simulation
        The record and its true graph.
    """
    require(samples=(samples, 1))
    rng = np.random.default_rng(seed)
    system = _system(_ASSETS, np.zeros(len(_ASSETS)), _ECHOES)
    returns = 0.0002 + 0.008 * system.run(garch_shocks(rng, WARM_UP + samples, len(_ASSETS)))
    prices = to_prices(returns) * rng.uniform(0.5, 3, len(_ASSETS))
    return labelled(prices.round(2), system.pairs, "B", _ASSETS)


def plant(*, seed: int = 0, samples: int = 1440, fault: bool = False) -> Simulation:
    """Simulate eight sensors of a heater and a reactor, read every minute.

    A steam valve heats the feed, which warms the reactor and so changes its pressure and its product.
    Every link is a first-order lag. Units are per cent, cubic metres an hour, degrees Celsius and bar.

    Parameters
    ----------
    seed
        The seed of the random numbers.
    samples
        The number of rows.
    fault
        If False, the record is a step test, in which the valve is moved eleven times. If True, it is the
        time after that test. The valve rests, and half way through the heater starts to lose 2 degrees.

    Returns
    -------
    Simulation
        The record, and its seven links.
    """
    require(samples=(samples, 100))
    rng, rows = np.random.default_rng([seed, fault]), np.arange(samples)
    values = {name: disturbance(rng, samples, pole, shock) for name, (_, pole, shock) in _UNITS.items()}
    if fault:
        values["heater_temp"] += first_order(_FOULING * (rows >= samples // 2), _UNITS["heater_temp"][1])
    else:
        values["steam_valve"] += np.take(_VALVE_STEPS, rows * len(_VALVE_STEPS) // samples)
    for source, target, lag, gain in _PIPES:
        values[target] += gain * first_order(values[source], _UNITS[target][1], lag)
    times = pd.date_range(START, periods=2 * samples, freq="min", name="time")[rows + fault * samples]
    frame = pd.DataFrame({name: each + _UNITS[name][0] for name, each in values.items()}, times)
    return Simulation(frame.round(3), nx.DiGraph([link[:2] for link in _PIPES]))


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
