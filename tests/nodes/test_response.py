"""Sign, lag and delay describe the response, not the filter."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import netid
from netid.nodes.response import through, timing

SHARED = Path(__file__).parents[3] / "shared"


def test_the_response_is_the_link_through_the_own_dynamics():
    own, link = np.array([1.5, -0.7]), np.array([0.0, 0.3, -0.1])
    np.testing.assert_allclose(through(own, link, 50), lfilter(link, [1, *-own], np.eye(50)[0]))


@pytest.mark.parametrize(
    ("own", "link", "expected"),
    [
        ([1.8, -0.81], [0, 0.4, -0.5, 0.3], (1, 11, 2)),  # the largest tap is negative
        ([0.5], [0.001, 0.002, -1, 0], (-1, 3, 3)),  # taps within the band are no onset
        ([1.0], [0, 1, 1, 0, 0], (1, 3, 2)),  # a plateau
        ([1.01], [1, 0, 0], (1, 3, 1)),  # no peak
        ([-50.0], [1], (1, 1, 1)),  # overflow
    ],
)
def test_timing(own, link, expected):
    assert timing(np.array(own), np.array(link, float), np.full(len(link), 0.01), 0.0) == expected


@pytest.mark.parametrize("method", ["pard", "glar"])
def test_a_slow_plant_is_told_by_its_response(method):
    rng = np.random.default_rng(0)
    heater = rng.normal(size=3000)
    heat = lfilter([0, 0, 0.8, -1.0, 0.6], [1, -1.5, 0.56], heater) + lfilter(
        [0.3], [1, -1.5, 0.56], rng.normal(size=3000)
    )
    network = netid.infer(pd.DataFrame({"heater": heater, "heat": heat}), method=method, raw=True)
    edge = network.graph.edges["heater", "heat"]
    assert (edge["sign"], edge["delay"]) == (1, 2)
    assert "after heater rises, heat rises" in network.summary()


def test_a_sentence_says_when_it_is_about_a_change():
    flow, noise = np.random.default_rng(0).normal(size=(2, 1500))
    network = netid.infer(pd.DataFrame({"flow": flow, "stock": np.cumsum(np.roll(flow, 2) + noise)}))
    assert "after flow rises, the change in stock rises (2 samples later;" in network.summary()


@pytest.mark.skipif(not SHARED.exists(), reason="needs the public data")
@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize(
    ("case", "pair", "expected"),
    [
        ("gas_furnace", ("gas", "co2"), {"sign": -1, "delay": 3}),
        ("sales_indicator", ("lead", "sales"), {"sign": 1, "delay": 3}),
        ("heater_steps", ("heater1", "temperature1"), {"sign": 1}),
    ],
)
def test_known_plants(case, pair, expected, raw):
    edge = netid.infer(SHARED / "benchmarks/known" / case / "data.csv", raw=raw).graph.edges[pair]
    assert {name: edge[name] for name in expected} == expected
