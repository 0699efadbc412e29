from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

import netid
from netid.analysis.common import draws
from netid.analysis.common.levels import in_levels
from netid.analysis.step_response import _first_order
from netid.simulate.scenarios.signals import first_order, staircase

VERSION_1 = Path(__file__).parents[1] / "output" / "version1.npz"


@pytest.fixture(scope="module")
def plant():
    """u drives y with gain 2, and y drives z with gain -3."""
    rng = np.random.default_rng(0)
    u = rng.choice([-1.0, 1.0], 100).repeat(10)
    y = first_order(2 * np.roll(u, 3) + rng.normal(0, 0.5, 1000), 0.8)
    z = first_order(-3 * np.roll(y, 1) + rng.normal(0, 0.5, 1000), 0.5)
    return netid.infer(pd.DataFrame({"u": u, "y": y, "z": z, "other": rng.normal(size=1000), "dead": 1.0}))


def test_the_figures_are_those_of_the_plant(plant):
    result = netid.step_response(plant, "u", "y")
    assert result.interval[0] < 2 < result.interval[1] < result.interval[0] + 0.1
    assert result.dead_time == pytest.approx(2, abs=0.2)
    assert result.time_constant == pytest.approx(-1 / np.log(0.8), rel=0.05)
    assert netid.step_response(plant, "u", "z*").gain == pytest.approx(-6, rel=0.03)
    assert "y rises by" in result.summary() and "y rises by" in result._repr_html_()
    assert netid.step_response(plant, "u", "y", steps=3).gain == result.gain


def test_the_curve_is_the_transfer_function_of_the_link(plant):
    own, link = plant["y"].coef
    expected = lfilter(np.append(0, link), np.append(1, -own), np.ones(501))
    np.testing.assert_allclose(netid.step_response(plant, "u", "y", 500).curve, expected, atol=1e-9)


def test_the_band_is_that_of_the_delta_method_on_the_joint_posterior(plant):
    node, result = plant["y"], netid.step_response(plant, "u", "y")
    sums, pull = node.spread.sum(axis=2), 1 - node.coef[0].sum()
    deviation = np.linalg.norm(sums @ [result.gain, 1]) / pull
    assert np.ptp(result.interval) == pytest.approx(2 * 1.645 * deviation, rel=0.15)
    np.testing.assert_allclose(np.linalg.norm(node.spread, axis=0), node.std)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.floats(0, 20), st.floats(5, 50), st.sampled_from([-1e-6, 3.0]))
def test_a_first_order_lag_gives_its_own_figures_back(dead_time, time_constant, gain):
    curve = gain * (1 - np.exp(-np.maximum(np.arange(500) - dead_time, 0) / time_constant))
    np.testing.assert_allclose(_first_order(curve, gain), [dead_time, time_constant], atol=0.06)


def test_a_plant_that_looks_like_a_price_is_fitted_in_levels_also_from_a_file(tmp_path):
    rng = np.random.default_rng(1)
    u = staircase(rng, 800, rng.uniform(20, 70, 9))
    y = 50 + 2 * first_order(u - u[0], 0.95, 2) + 2 * u[0] + rng.normal(0, 1, 800)
    network = netid.infer(pd.DataFrame({"u": u, "y": y}), transform={"u": "level", "y": "diff"})
    assert not in_levels(network)[1]  # the user's choice stands
    assert netid.step_response(network, "u", "y").gain in (np.inf, -np.inf, 0)
    network = replace(network, settings=replace(network.settings, transform=None))
    netid.write(network, tmp_path / "model.npz")
    fresh, loaded = (netid.step_response(n, "u", "y") for n in (network, netid.load(tmp_path / "model.npz")))
    assert fresh.gain == pytest.approx(2, rel=0.02) and "Fitted again in levels" in fresh.notes[0]
    pd.testing.assert_frame_equal(fresh.table(), loaded.table())


def test_a_logarithm_that_hardly_matters_gives_way_to_levels():
    rng = np.random.default_rng(0)
    u = staircase(rng, 600, rng.uniform(20, 70, 9))
    frame = pd.DataFrame({"u": u, "y": 1e5 + first_order(u - u[0] + rng.normal(0, 2, 600), 0.8, 2)})
    network = netid.infer(frame, transform={"u": "level", "y": "log"})
    assert in_levels(replace(network, settings=replace(network.settings, transform=None)))[1] == ["y"]


def test_a_tank_fills_without_end_and_prices_answer_in_their_own_units():
    u, noise, other = np.random.default_rng(2).normal(size=(3, 1500))
    tank = netid.step_response(
        pd.DataFrame({"u": u, "y": np.cumsum(0.5 * np.roll(u, 1) + 0.1 * noise)}), "u", "y"
    )
    assert tank.gain == np.inf and tank.rate == pytest.approx(0.5, rel=0.03)
    assert tank.curve[10] == pytest.approx(5, rel=0.03) and "without end" in tank.summary()
    logs = 0.002 * np.cumsum([u, 0.5 * np.roll(u, 1) + 0.3 * other], axis=1)
    prices = pd.DataFrame(np.exp(logs.T) * [10, 1000], columns=["a", "b"])
    result = netid.step_response(netid.infer(prices, transform={"*": "log-diff"}), "a", "b")
    assert result.gain == pytest.approx(0.5 * prices["b"].median() / prices["a"].median(), rel=0.06)


def test_no_path_an_old_file_and_bad_names(plant):
    result = netid.step_response(plant, "z", "u")
    assert result.gain == 0 and "does not respond" in result.summary()
    old = netid.load(VERSION_1)
    result = netid.step_response(old, *old.edges.iloc[0][["source", "target"]])
    assert result.curve.any() and result.lower.isna().all() and "version 1" in result.notes[-1]
    assert "version 1" in netid.responses(old).notes[-1]
    for source, target, cause in [
        ("v", "y", "not a channel"),
        ("u", "u", "both"),
        ("*", "y", "one channel"),
        ("u", "dead", "no part"),
    ]:
        with pytest.raises(netid.InputError, match=cause):
            netid.step_response(plant, source, target)


def test_a_plan_moves_the_forecast_by_the_step_response(plant):
    low, high = (netid.forecast(plant, steps=30, plan={"u": value}) for value in (0, 1))
    curve = netid.step_response(plant, "u", "z", 29).curve
    np.testing.assert_allclose(high.mean["z"] - low.mean["z"], curve, atol=0.1)
    assert ", z is expected" in high.summary("z*") and "as planned" in netid.plot.forecast(high).get_title(
        "left"
    )
    assert (high.lower["u"] == 1).all() and (high.upper["u"] == 1).all()
    free, far = netid.forecast(plant, steps=30), netid.forecast(plant, steps=30, plan={"u": 100})
    widths = [(each.upper - each.lower)["z"].iloc[-1] for each in (high, free, far)]
    assert 3 * widths[0] < min(widths[1:])


def test_a_plan_from_a_file_sets_the_steps_and_bad_plans_are_refused(plant, tmp_path):
    (tmp_path / "plan.csv").write_text("u\n" + "\n".join(map(str, range(1, 31))))
    assert netid.forecast(plant, plan=tmp_path / "plan.csv").mean["u"].tolist() == list(range(1, 31))
    for plan, cause in [
        ({"y": 1}, "driven by 'u'"),
        ({"u": [1, 2]}, "2 rows, but the forecast has 3 steps"),
        ({"w": 1}, "not a channel"),
        ({"u": [1, np.nan, 1]}, "gap"),
        ({"dead": 2}, "no part"),
        ([1, 2, 3], "a column for each"),
    ]:
        with pytest.raises(netid.InputError, match=cause):
            netid.forecast(plant, steps=3, plan=plan)


def test_a_dated_plan_must_follow_the_data(plant):
    frame = plant.record.frame.set_axis(pd.date_range("2024-01-01", periods=1000, freq="min"))
    plan = pd.DataFrame({"u": 1.0}, frame.index[-5:])
    assert len(netid.forecast(plant, frame[:-5], plan=plan).mean) == 5
    with pytest.raises(netid.InputError, match="Row 1 of the plan"):
        netid.forecast(plant, frame, plan=plan)


@pytest.mark.parametrize("shock", ["unit", "own", "generalized", "orthogonal"])
def test_bands_of_impulse_responses_have_the_textbook_widths(plant, shock, monkeypatch):
    monkeypatch.setattr(draws, "_FAINT", 0.0)  # the textbook takes the filters' shapes as known
    result = netid.responses(plant, 5, "y", shock)
    lower, upper = result.band("y")
    deviation, sizes = (upper - lower) / (2 * 1.645), result.deviations / np.sqrt(1000)
    assert deviation.loc[0, "y"] == pytest.approx((shock != "unit") * sizes[1] / np.sqrt(2), rel=0.15)
    assert deviation.loc[0, "z"] == pytest.approx((shock not in ("unit", "own")) * sizes[2], rel=0.15)
    if shock == "unit":
        assert deviation.loc[1, "z"] == pytest.approx(plant["z"].std[1, 0], rel=0.15)


def test_no_dead_time_and_a_passing_effect_are_put_in_plain_words(plant):
    result = replace(netid.step_response(plant, "u", "y"), dead_time=0.0, step=pd.Timedelta("15min"))
    assert "The dead time is under 15 min;" in result.summary()
    assert "y falls by up to 2" in replace(result, gain=0.0, curve=-result.curve.round()).summary()


def test_the_sentence_of_a_plan_is_about_a_channel_that_it_drives(plant):
    result = netid.forecast(plant, steps=2, plan={"u": 1})
    result.mean["other"] += 100
    result.mean["y"], result.lower["y"], result.upper["y"] = 2.115984, 0.476946, 3.755021
    assert ", y is expected" in result.summary()
    assert result.summary().endswith("to 2.12 (90 % interval 0.48 to 3.76).")
