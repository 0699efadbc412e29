"""For each mechanism of the default method, a small record that is judged wrongly without it."""

import runpy
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter

import netid
from netid import simulate
from netid.simulate.simulation import labelled

off = runpy.run_path(str(Path(__file__).parents[2] / "examples/benchmarks/mechanisms.py"))["off"]


def noise(seed, rows, channels):
    return np.random.default_rng(seed).standard_normal((channels, rows))


def filtered(series, *poles):
    return lfilter([1], np.poly(poles), series)


def delayed(series, lag=1):
    return np.append(np.zeros(lag), series[:-lag])


def case(series, *pairs, step=None):
    return labelled(np.transpose(series).astype(float), pairs, step)


def weak_links_of_one_shape(seed):
    """Thirty links at lag 4, each too weak by itself."""
    x = noise(seed, 400, 20)
    pairs = [(source % 10, 10 + target) for target in range(10) for source in range(target, target + 3)]
    for source, target in pairs:
        x[target] += 0.21 * delayed(x[source], 4)
    return case(x, *pairs)


def short_pair(seed):
    """The noise is made orthogonal to the source, so that the link has the same t-value at every seed."""
    x, y = noise(seed, 80, 2)
    past = np.column_stack([np.ones(80), *(delayed(x, lag) for lag in range(1, 5))])
    y -= past @ np.linalg.lstsq(past, y)[0]
    return case([x, y / y.std() + 0.37 * delayed(x) / x.std()], (0, 1))


def loud_stretches(seed):
    x = noise(seed, 1500, 3)
    x[1] = x[1] * np.where(np.arange(1500) % 300 < 60, 12, 1) + 0.25 * delayed(x[0])
    return case(x, (0, 1))


def two_readings(seed):
    x = noise(seed, 1500, 4)
    return case([filtered(x[0], 0.9) + x[1], filtered(x[0], 0.9) + x[2], x[3]])


def one_hidden_driver(seed):
    driver, *x = noise(seed, 1500, 9)
    return case(np.array(x) + delayed(filtered(driver, 0.8)))


def long_delay(seed):
    x = noise(seed, 1500, 3)
    x[1] += 0.5 * delayed(x[0], 70)
    return case(x, (0, 1))


def changing_sign(seed):
    """The effect goes one way in seven stretches, and the other way in five."""
    x = noise(seed, 4800, 2)
    x[1] += 0.7 * np.repeat([1, -1, 1, -1, 1, 1, -1, 1, -1, 1, -1, 1], 400) * delayed(x[0])
    return case(x)


def slow_response(seed):
    """A delayed follower could stand in for the tail of the response."""
    x = noise(seed, 1000, 3)
    x[1] += np.convolve(x[0], np.append(0, np.full(18, 0.2)))[:1000]
    x[2] = 0.5 * x[2] + delayed(x[0], 8)
    return case(x, (0, 1), (0, 2))


def cointegrated(seed):
    x = noise(seed, 4000, 2)
    walk = np.cumsum(x[0])
    return case([walk, filtered(0.006 * delayed(walk) + x[1], 0.98)], (0, 1))


def weak_links_under_a_common_shock(seed):
    shock, *x = noise(seed, 1000, 21)
    x = np.array(x)
    x[4:] += 2.5 * shock
    for source in range(4):
        x[4 + source] += 0.26 * delayed(x[source])
    return case(x, *((source, 4 + source) for source in range(4)))


def two_hidden_drivers(seed):
    """Each reaches every channel at a lag of its own; four links are real."""
    x, rng = noise(seed, 1000, 16), np.random.default_rng(seed + 99)
    for driver in filtered(rng.standard_normal((2, 1000)), 0.7):
        x += [rng.uniform(0.3, 0.7) * delayed(driver, rng.integers(1, 4)) for _ in x]
    x[4:8] += [0.5 * delayed(source, 2) for source in x[:4]]
    return case(x, *((source, 4 + source) for source in range(4)))


CASES = {  # the record, and the wrong pairs that are allowed with the mechanism
    "pooling": (weak_links_of_one_shape, 12),
    "few pairs": (short_pair, 0),
    "proposals": (partial(simulate.scenario, "step_test"), 0),
    "row precision": (loud_stretches, 0),
    "consistency": (changing_sign, 0),
    "coincidence": (partial(simulate.scenario, "short_rounded_wide", channels=40), 0),
    "twin readings": (two_readings, 0),
    "background": (one_hidden_driver, 1),
    "shared shocks": (weak_links_under_a_common_shock, 1),
    "diffuse background": (two_hidden_drivers, 4),
    "longer horizon": (slow_response, 0),
    "Level term": (cointegrated, 0),
    "Delayed term": (long_delay, 0),
    "Factor term": (partial(simulate.scenario, "operating_modes", samples=1500), 2),
}


def wrong(record):
    return simulate.score(netid.infer(record.frame, jobs=1).graph, record.truth).wrong


@pytest.mark.parametrize("mechanism", CASES)
def test_a_mechanism_is_needed(mechanism):
    make, allowed = CASES[mechanism]
    record = make(seed=0)
    assert wrong(record) <= allowed
    with off(mechanism):
        assert wrong(record) > allowed


def test_credible_sets_name_the_twin():
    frame = simulate.scenario("twin_sensors").frame
    assert any(netid.infer(frame).edges["alternatives"])
    with off("credible sets"):
        assert not any(netid.infer(frame).edges["alternatives"])
