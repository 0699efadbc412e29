"""Weights against Geweke's definition: two long least-squares fits."""

import numpy as np
import pandas as pd
import pytest

import netid
from netid.network.weights import measures

# (source, target, lag): coefficient; and the correlation of the shocks of pairs
SYSTEMS = {
    "resonant source": ({(0, 0, 1): 1.6, (0, 0, 2): -0.9, (1, 1, 1): 0.5, (0, 1, 1): 0.6}, {}),
    "source with a parent": ({(2, 2, 1): 0.9, (2, 0, 1): 1.0, (0, 0, 1): 0.6, (0, 1, 2): 0.7}, {}),
    "another child tells first": ({(0, 0, 1): 0.8, (0, 2, 1): 1.5, (0, 1, 3): 1.0, (1, 1, 1): 0.3}, {}),
    "shock shared with a bystander": ({(0, 0, 1): 0.7, (0, 1, 1): 1.0}, {(0, 2): 0.8}),
    "feedback and shared shocks": ({(0, 0, 1): 0.7, (0, 1, 1): 1.0, (1, 0, 1): -0.3}, {(0, 1): 0.6}),
    "nearly a unit root": ({(0, 0, 1): 0.995, (0, 1, 1): 0.5, (1, 1, 1): 0.6}, {}),
}


def record(name, rows=8000):
    (links, pairs), correlation = SYSTEMS[name], np.eye(3)
    for (a, b), value in pairs.items():
        correlation[a, b] = correlation[b, a] = value
    values = np.random.default_rng(1).multivariate_normal(np.zeros(3), correlation, rows)
    for t in range(3, rows):
        for (source, target, lag), value in links.items():
            values[t, target] += value * values[t - lag, source]
    return pd.DataFrame(values * [1, 50, 0.01], columns=list("abc"))


def refit(frame, source="a", target="b", lags=30):
    def variance(names):
        past = np.hstack([frame[names].shift(lag)[lags:] for lag in range(1, lags + 1)])
        return np.linalg.lstsq(past, frame[target][lags:])[1][0] / (len(past) - past.shape[1])

    return np.log(variance(frame.columns.drop(source)) / variance(frame.columns))


def weight(node):
    return node.weights[node.sources.index("a")]


@pytest.mark.parametrize("name", SYSTEMS)
def test_weight_is_that_of_a_long_refit_and_the_mean_of_the_spectrum(name):
    frame = record(name)
    network, expected = netid.infer(frame), pytest.approx(refit(frame), rel=0.1)
    assert weight(network["b"]) == expected
    assert weight(netid.identify(frame, "b")) == expected
    assert weight(netid.infer(frame, method="glar")["b"]) == expected
    assert weight(netid.OnlineNetwork(1).update(frame).network["b"]) == expected
    assert weight(netid.joint(frame, lags=5).nodes["b"]) == expected
    strength = netid.spectra(network, 16).strength
    np.testing.assert_allclose(strength.mean(), network.edges["weight"], rtol=1e-3)
    assert (strength >= 0).all(axis=None)


def test_a_stepwise_input_weighs_what_a_refit_says():
    rng = np.random.default_rng(0)
    valve, level = np.cumsum(rng.normal(size=6000) * (rng.random(6000) < 0.03)), rng.normal(0, 0.1, 6000)
    for t in range(2, 6000):
        level[t] += 0.9 * level[t - 1] + 0.4 * valve[t - 2]
    frame = pd.DataFrame({"a": valve, "b": level})
    assert weight(netid.infer(frame, raw=True)["b"]) == pytest.approx(refit(frame), rel=0.1)


def test_chance_correlations_in_a_wide_record_do_not_shrink_a_weight():
    correlation = np.corrcoef(np.random.default_rng(0).normal(size=(300, 200)))
    links = [{0: np.zeros(1), 1: np.ones(1)}]
    assert measures(links, correlation, 200)[0, 1] == pytest.approx(np.log(2), rel=0.1)


@pytest.mark.parametrize("seed", [0, 1])
def test_twins_weigh_what_the_whole_set_does(seed):
    frame = netid.simulate.scenario("twin_sensors", seed=seed).frame
    network, expected = netid.infer(frame), pytest.approx(refit(frame, ["u0", "u1"], "y", 10), rel=0.15)
    for node in (network["y"], netid.identify(frame, "y")):
        (link,) = node.links()
        assert {link["source"], *link["alternatives"]} == {"u0", "u1"} and link["weight"] == expected
    np.testing.assert_allclose(netid.spectra(network, 16).strength.mean(), network.edges["weight"], rtol=1e-3)
