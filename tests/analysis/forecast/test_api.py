from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netid
from netid import simulate
from netid.analysis.common.dynamics import Dynamics
from netid.analysis.forecast.history import _carried_forward
from netid.preparation.transform import Baseline, Cycle, Transform


@pytest.fixture(scope="module")
def plain():
    frame = simulate.one_lag(seed=1, channels=6, samples=1400).frame
    return frame, netid.infer(frame.iloc[:800])


@pytest.fixture
def building():
    return fitted_building()


@cache
def fitted_building():
    frame = simulate.building(seed=1).frame
    return frame, netid.infer(frame.iloc[:2016])


def rms(errors):
    return float(np.sqrt(np.nanmean(np.square(errors))))


def width(result):
    return result.upper - result.lower


def test_without_errors_to_learn_from_it_is_the_textbook_forecast(plain):
    from statsmodels.tsa.vector_ar.var_model import VARProcess
    from statsmodels.tsa.vector_ar.var_model import forecast as textbook

    frame = plain[0]
    network = netid.infer(frame, raw=True, lags=5)
    nodes, centers = network.nodes.values(), np.array([t.center for t in network.transforms.values()])
    sizes = np.sqrt([node.noise_variance for node in nodes])
    peer = VARProcess(
        np.transpose([node.filters for node in nodes], (1, 0, 2)),
        np.array([[node.intercept] for node in nodes]),
        network.shock_correlation * np.outer(sizes, sizes),
    )
    mean = centers + textbook(
        frame.to_numpy()[-5:] - centers, peer.coefs, peer.coefs_exog.T, 9, np.ones((9, 1))
    )
    reach = 1.28155 * np.sqrt(peer.mse(9).diagonal(axis1=1, axis2=2))
    result = netid.forecast(network, frame.iloc[-12:], 9, level=0.8)
    np.testing.assert_allclose(result.mean, mean, atol=1e-9)
    np.testing.assert_allclose(width(result) / 2, 1.01 * reach, rtol=0.01)  # a little wider, as it was fitted
    assert "Only 12 rows" in result.notes[-1]


def test_intervals_cover(plain):
    frame, network = plain
    inside = []
    for origin in range(800, 1390, 10):
        result = netid.forecast(network, frame.iloc[:origin], 6)
        actual = frame.loc[result.mean.index]
        inside.append((result.lower <= actual) & (actual <= result.upper))
    assert 0.87 < np.mean(inside) < 0.93


def test_times_units_and_table(building):
    frame, network = building
    result = netid.forecast(network, frame.iloc[:2200], 48)
    actual = frame.iloc[2200:2248]
    assert result.mean.index.equals(actual.index) and list(result.mean) == list(frame)
    yesterday = frame.shift(96).loc[actual.index]
    assert rms((result.mean - actual) / frame.std()) < rms((yesterday - actual) / frame.std())
    assert ((result.lower <= result.mean) & (result.mean <= result.upper)).all(axis=None)
    assert result.lower["office_people"].min() >= 0
    table = result.table().set_index(["time", "channel"])
    assert table.loc[(actual.index[5], "boiler"), "upper"] == result.upper["boiler"].iloc[5]


def test_nothing_after_the_origin_is_used_and_a_saved_model_agrees(building, tmp_path):
    frame, network = building
    netid.write(network, tmp_path / "model.npz")
    loaded, early = netid.load(tmp_path / "model.npz"), frame.iloc[:1500]
    result = netid.forecast(network, early, 5)  # this network holds the later rows; the loaded one does not
    shuffled = early[early.columns[::-1]].assign(other=1.0)
    pd.testing.assert_frame_equal(netid.forecast(loaded, shuffled, 5).upper, result.upper, rtol=1e-5)
    pd.testing.assert_frame_equal(netid.forecast(network, early, 120).upper.iloc[:5], result.upper)
    assert "rows after this origin" in result.notes[0]
    with pytest.raises(netid.InputError, match="no data"):
        netid.forecast(loaded)


def test_prices_go_on_from_the_last_one():
    frame = simulate.market(samples=800).frame
    result = netid.forecast(netid.infer(frame), steps=16)
    assert (result.mean.index.day_of_week < 5).all() and (result.lower > 0).all(axis=None)
    np.testing.assert_allclose(result.mean.iloc[0], frame.iloc[-1], rtol=0.03)
    assert 3 < (width(result).iloc[15] / width(result).iloc[0]).median() < 6


def test_a_level_and_a_cycle_that_move_after_the_fit_are_followed(plain):
    rows = np.arange(1400)[:, None]
    wave = 4 * np.sin(2 * np.pi * rows / 24 + np.clip(rows - 800, 0, 100) / 60) + 6 * (rows > 850)
    frame = (plain[0] + wave).set_axis(pd.date_range("2020", periods=1400, freq="h"))
    network, origins = netid.infer(frame.iloc[:800]), range(1200, 1380, 17)
    errors = [netid.forecast(network, frame.iloc[:o], 12).mean - frame.iloc[o : o + 12] for o in origins]
    assert rms(errors) < 1.35 * rms(plain[0])


def test_a_slice_keeps_its_place_in_the_cycle():
    frame = simulate.nuisance("cycle", channels=4, samples=1100).frame
    result = netid.forecast(netid.infer(frame.iloc[:1000]), frame.iloc[1031:1061], 30)
    assert result.mean.index[0] == 1061 and rms(result.mean - frame.iloc[1061:1091]) < 1.6


def test_harmonics_that_noise_explains_are_not_carried_on():
    angles = 2 * np.pi * np.arange(100) / 100
    cycle = Cycle(100.0, "", np.zeros(1), (3 * np.sin(angles) + 0.05 * np.cos(7 * angles))[None])
    transform = Transform(baselines=(Baseline(0, np.zeros(1), np.zeros(1), 0.0, (cycle,)),))
    for rows, kept in ((1000, 0), (10**7, 0.05)):
        profile = _carried_forward(transform, rows).baseline(np.arange(100))
        np.testing.assert_allclose(profile, 3 * np.sin(angles) + kept * np.cos(7 * angles), atol=0.005)


def test_unmeasured_drivers_are_put_to_use():
    frame = simulate.hidden_drivers(samples=1300).frame
    network, origins = netid.infer(frame.iloc[:1200]), range(1200, 1300, 10)
    errors = [netid.forecast(network, frame.iloc[:o], 1).mean.iloc[0] - frame.iloc[o] for o in origins]
    alone = [node.residuals(frame).iloc[origins] for node in network.nodes.values()]
    assert rms(errors) < 0.97 * rms(alone)


@pytest.mark.parametrize("back", [1, 2, 3])
def test_a_glitch_near_the_origin_is_ignored(plain, back):
    frame, network = plain
    spoilt = frame.copy()
    spoilt.iloc[-back, 2] = 9999
    result = netid.forecast(network, spoilt)
    assert (result.mean - netid.forecast(network, frame).mean).abs().max(axis=None) < 2
    assert any("glitch" in note and "c2" in note for note in result.notes) == (back < 3)


def test_a_jump_of_a_channel_that_often_jumps_is_believed():
    rng = np.random.default_rng(0)
    steps = rng.standard_normal((900, 2))
    steps[49::50, 0] += 40 * rng.choice([-1, 1], 18)
    frame = pd.DataFrame(steps.cumsum(axis=0), columns=["a", "b"])
    assert abs(netid.forecast(netid.infer(frame), steps=1).mean["a"].iloc[0] - frame["a"].iloc[-1]) < 8


def test_a_switch_to_a_familiar_value_is_believed(plain):
    rain = 0.02 * plain[0]["c0"] + np.isin(np.arange(1400), [*range(300, 500), 1399])
    frame = plain[0].assign(c0=rain)
    result = netid.forecast(netid.infer(frame.iloc[:-1]), frame, 1)
    assert not result.notes


def test_a_ragged_end_is_a_longer_forecast():
    frame = simulate.nuisance("walks", False, channels=3, samples=600).frame
    network, ragged = netid.infer(frame), frame.copy()
    ragged.iloc[-20:, 0] = np.nan
    result, longer = netid.forecast(network, ragged, 2), netid.forecast(network, frame.iloc[:-20], 22)
    assert width(result)["c0"].iloc[0] == pytest.approx(width(longer)["c0"].iloc[20], rel=0.3)
    assert abs(result.mean["c0"].iloc[0] - longer.mean["c0"].iloc[20]) < 0.2 * width(result)["c0"].iloc[0]
    assert "'c0'" in result.notes[0]


def test_channels_set_aside(plain):
    frame = plain[0].assign(fixed=7.0, row=np.arange(1400.0), empty=np.nan, total=lambda f: f.c0 + f.c1)
    result = netid.forecast(netid.infer(frame.assign(twice=2 * frame.c3 + 1)), steps=3)
    mean = result.mean
    assert (result.lower["fixed"] == 7).all() and list(mean["row"]) == [1400, 1401, 1402]
    assert mean["empty"].isna().all() and mean.drop(columns="empty").notna().all(axis=None)
    np.testing.assert_allclose(mean[["total", "twice"]].T, [mean.c0 + mean.c1, 2 * mean.c3 + 1], atol=1e-8)


def test_only_the_last_run_counts(plain):
    frame, network = plain
    runs = [100 * frame.iloc[:300], frame.iloc[300:600].reset_index(drop=True)]
    np.testing.assert_allclose(netid.forecast(network, runs).mean, netid.forecast(network, runs[1]).mean)


def test_an_unstable_network_does_not_explode(plain):
    frame, network = plain
    coef = network["c0"].coef.copy()
    coef[0, 0] = 1.5
    wild = replace(network, nodes=dict(network.nodes) | {"c0": replace(network["c0"], coef=coef)})
    result = netid.forecast(wild, frame, 3000)
    assert Dynamics.of(wild).growth() > 1.3 and "grow" in result.notes[0]
    assert result.mean.abs().max(axis=None) < 100 and result.upper.max(axis=None) < 1000


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(2, 300), st.sampled_from([0, 0.1, 0.5]), st.integers(1, 130))
def test_any_length_and_gaps_give_ordered_finite_bands(rows, gaps, steps):
    frame, network = fitted_building()
    part = frame.iloc[2100 : 2100 + rows]
    part = part.mask(np.random.default_rng(rows).random(part.shape) < gaps * (np.arange(rows) > 1)[:, None])
    result = netid.forecast(network, part, steps)
    assert ((result.lower <= result.mean) & (result.mean <= result.upper)).all(axis=None)
    assert ((result.mean - frame.mean()).abs() < 10 * frame.std()).all(axis=None)


def test_bad_input_is_refused_by_name(building):
    frame, network = building
    for arguments, message in [
        ((network, frame, 0), "steps"),
        ((network, frame, 10**9), "steps"),
        ((network, frame, 3, 90), "level"),
        ((network, frame.drop(columns="lobby")), "lobby"),
        ((network, frame.iloc[::4]), "step of 1 h"),
        ((frame, network), "Pass a path"),
    ]:
        with pytest.raises(netid.InputError, match=message):
            netid.forecast(*arguments)
