from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import netid
from netid.analysis.common.dynamics import Dynamics


@pytest.fixture(scope="module")
def network():
    u, noise = np.random.default_rng(0).normal(size=(2, 1500))
    return netid.infer(pd.DataFrame({"u": u, "y": 2 * np.abs(np.roll(u, 2)) + 0.3 * noise}))


def test_the_recursion_is_the_nodes_own_predictor(network):
    frame, dynamics = network.record.frame, Dynamics.of(network)
    centers = np.array([transform.center for transform in network.transforms.values()])
    series = (frame.to_numpy() - centers)[:, :, None]
    rows = zip(range(100, 140), dynamics.run(series[100 - dynamics.lags : 100].copy()), strict=False)
    found = []
    for time, row in rows:
        found.append(row[1, 0] + centers[1])
        row[:] = series[time]
    np.testing.assert_allclose(found, network["y"].predict(frame)[100:140])


def test_a_plan_goes_through_the_curve(network):
    result = netid.forecast(network, plan={"u": [-2, 0, 2, 0, 0]})
    np.testing.assert_allclose(result.mean["y"][2:], [4, 0, 4], atol=0.5)


def test_a_chaotic_system_is_forecast_better_and_stays_finite():
    frame = netid.simulate.henon(channels=4, samples=700).frame
    whole = netid.infer(frame[:600])
    linear = netid.infer(frame[:600], linear=True)
    errors = [
        netid.backtest(frame, each, steps=2, origins=12).errors["netid"].mean() for each in (whole, linear)
    ]
    assert errors[0] < 0.7 * errors[1]
    assert (netid.forecast(whole, steps=300).mean.abs() < 10 * frame.std().max()).all(axis=None)


def test_linear_analyses_say_that_they_are(network):
    results = netid.responses(network), netid.spectra(network), netid.spillovers(network)
    for result in (*results, netid.step_response(network, "u", "y")):
        assert any("linearised" in note and "'y'" in note for note in result.notes)
    straight = {name: replace(node, curves=()) for name, node in network.nodes.items()}
    assert not netid.responses(replace(network, nodes=straight)).notes
