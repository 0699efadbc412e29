"""Curves and products: what is found, how it is said, and that the model carries it."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netid
from netid import simulate
from netid.network.decision.hubs import with_hubs

off = runpy.run_path(str(Path(__file__).parents[2] / "examples/benchmarks/mechanisms.py"))["off"]
X, W, NOISE = np.random.default_rng(0).standard_normal((3, 2000))


def pair(effect):
    """The effect comes two rows late, and each channel has units of its own."""
    return pd.DataFrame({"x": 50 + 3 * X, "w": W / 100, "y": 7 * (np.roll(effect, 2) + NOISE)})


@pytest.mark.parametrize(
    ("effect", "form"),
    [
        (X**2, "rises with the size of x"),
        (-np.abs(X), "falls with the size of x"),
        (2 * np.tanh(3 * X), "rises with x, and levels off"),
        (2 * np.maximum(X, 0), "rises with x when that is high"),
        (np.cos(2 * X), "rises when x is near its usual value"),
        (-X * W, "falls with x when w is high"),
    ],
)
def test_a_link_is_found_named_weighed_and_predicted(effect, form):
    frame = pair(effect)
    network = netid.infer(frame)
    edge = network.edges.set_index("source").loc["x"]
    assert (edge["kind"], edge["form"], edge["lag"]) == ("nonlinear", form, 2)
    assert f"y {form}" in network.summary()
    assert edge["weight"] == pytest.approx(np.log(1 + effect.var()), rel=0.15)
    assert np.nanstd(network["y"].residuals(frame)) == pytest.approx(7, rel=0.04)


def test_linear_leaves_them_out():
    assert netid.infer(pair(X * W), linear=True).edges.empty


def test_a_variance_that_changes_is_no_curve():
    frame = pd.DataFrame({"x": X, "y": NOISE * np.roll(0.2 + X**2, 1)})
    assert netid.infer(frame).edges.empty


def test_a_linear_record_gets_no_curve():
    network = netid.infer(simulate.one_lag(channels=10).frame)
    assert set(network.edges["kind"]) == {"linear"}


def test_an_own_curve_is_iterated_and_stored(tmp_path):
    frame = simulate.henon(channels=4).frame
    network = netid.infer(frame)
    netid.write(network, tmp_path / "model.npz")
    node = netid.load(tmp_path / "model.npz")["c0"]
    assert node.cod(frame) > 0.95 and node.curves
    iterated = frame.iloc[:501].copy()
    iterated.loc[499, "c0"] = node.predict(iterated)[499]
    assert network["c0"].predict(frame, 2)[500] == pytest.approx(node.predict(iterated)[500])


@pytest.mark.parametrize(
    ("mechanism", "make"),
    [
        ("curves and products", simulate.products),
        ("curves and products", simulate.curves),
        ("noisy sensors", lambda seed: simulate.scenario("noisy_chain", seed=seed)),
        ("shortcuts", simulate.subsampled),
    ],
)
def test_a_mechanism_halves_the_wrong_pairs(mechanism, make):
    def wrong():
        cases = [make(seed=seed) for seed in range(5)]
        return sum(simulate.score(netid.infer(case.frame).graph, case.truth).wrong for case in cases)

    with off(mechanism):
        without = wrong()
    assert wrong() < without / 2


def test_a_hub_raises_the_odds_of_its_other_pairs():
    odds = np.full((40, 40), -6.0)
    odds[0, 1:20] = 10
    np.fill_diagonal(odds, np.nan)
    shifted = with_hubs(odds, -4.0)
    assert shifted[0, 30] > -4 and shifted[1, 30] < -6
    alike = np.where(np.roll(np.eye(40), 1, axis=1), 10, np.minimum(odds, -6))
    np.testing.assert_array_equal(with_hubs(alike, -4.0), alike)


def test_a_curve_of_a_change_survives_when_its_source_also_acts_through_its_level(tmp_path):
    rng = np.random.default_rng(0)
    steps = rng.normal(size=2000)
    walk = (steps + 0.02).cumsum()
    size = np.abs(np.roll(steps, 1)) + 0.5 * rng.normal(size=2000)
    frame = pd.DataFrame(
        {"walk": walk, "size": size, "level": 0.3 * np.roll(walk, 1) + rng.normal(size=2000)}
    )
    netid.write(netid.infer(frame, jobs=1), tmp_path / "model.npz")
    network = netid.load(tmp_path / "model.npz")
    edge = network.edges.set_index(["source", "target"]).loc["walk", "size"]
    assert not network["size"].differenced
    assert edge.form == "rises with the size of the change in walk"
    assert edge.weight > 0.7
    assert network["size"].cod(frame) > 0.55
    row = int(np.abs(steps[1000:]).argmax()) + 1000
    ahead = netid.forecast(network, frame[: row + 1], steps=1).mean["size"].iloc[0]
    assert ahead > 2
