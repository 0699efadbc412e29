"""Preparation removes nuisances, and leaves alone what is real."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

import netid
from netid import simulate
from netid.preparation.fill import fill
from netid.preparation.persistence import autoregression
from netid.preparation.prepare import prepare
from netid.records import as_record

TIME = np.arange(2000)


def noise(seed=0, pole=0.5):
    return lfilter([1], [1, -pole], np.random.default_rng(seed).normal(size=len(TIME)))


def prepared(series, index=None):
    result = prepare(as_record(pd.DataFrame({"x": series, "other": noise(99)}, index)))
    return result.transforms[0], result.values[0]


def test_the_autoregression_equals_least_squares():
    series = noise() + 40
    x = np.column_stack([series[3 - lag : -lag] for lag in (1, 2, 3)] + [np.ones(len(series) - 3)])
    coef, (squares,), *_ = np.linalg.lstsq(x, series[3:])
    fit = autoregression(series, 3)
    np.testing.assert_allclose(fit.coef, coef[:3], atol=1e-9)
    assert fit.variance == pytest.approx(squares / len(x))
    assert fit.pull_error == pytest.approx(np.sqrt(fit.variance * np.linalg.inv(x.T @ x)[:3, :3].sum()))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    st.lists(st.floats(-5, 5) | st.just(np.nan), min_size=2, max_size=30), st.floats(0, 1), st.integers(1, 29)
)
def test_no_filled_value_depends_on_later_ones(values, memory, cut):
    series = np.array(values)
    filled, doubt = fill(series, memory)
    np.testing.assert_array_equal(filled[:cut], fill(series[:cut], memory)[0])
    np.testing.assert_array_equal(doubt > 0, np.isnan(series))
    assert np.isfinite(filled).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_clean_channel_is_taken_as_it_is(seed):
    assert prepared(noise(seed))[0].actions == ()
    assert prepared(noise(seed).round(1) + 20)[0].actions == ()


@pytest.mark.parametrize(
    ("nuisance", "action"),
    [
        (5 * np.sin(2 * np.pi * TIME / 48), "48-sample cycle removed"),
        (
            5 * np.sin(2 * np.pi * TIME / 37.3) + 2 * np.sin(4 * np.pi * TIME / 37.3),
            "37.3-sample cycle removed",
        ),
        (0.01 * TIME, "trend removed"),
        (8 * np.tanh((TIME - 900) / 300), "trend removed"),
        (6.0 * (TIME > 700) - 9.0 * (TIME > 1500), "level shifts removed"),
        (40.0 * np.isin(TIME, [100, 700, 1500]), "glitches masked"),
    ],
)
def test_a_nuisance_is_named_and_removed(nuisance, action):
    transform, values = prepared(noise() + nuisance)
    assert transform.actions == (action,)
    assert np.corrcoef(values, noise())[0, 1] > 0.98


def test_the_calendar_names_its_cycles_and_they_go_on_after_the_record():
    schedule = 4.0 * ((TIME % 24 >= 8) & (TIME % 24 < 18) & (TIME // 24 % 7 < 5))
    transform, _ = prepared(noise() + schedule, pd.date_range("2024-01-01", periods=len(TIME), freq="h"))
    assert transform.removed == ("daily cycle", "weekly cycle")
    assert np.corrcoef(transform.baseline(TIME + 20 * 168), schedule)[0, 1] > 0.97


def test_prices_become_log_returns_without_their_split():
    returns = 0.002 + 0.02 * noise(pole=0)
    transform, values = prepared(100 * np.exp(returns.cumsum()) / np.where(TIME < 1200, 1, 3))
    assert transform.actions == ("jumps masked", "logarithm taken", "differenced")
    assert np.corrcoef(values, returns)[0, 1] > 0.99


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (np.zeros(30), "outage values"),
        (np.full(30, 20.5), "stuck"),
        (np.linspace(19, 21, 30), "interpolated"),
    ],
)
def test_what_is_no_measurement_is_masked(values, reason):
    series = noise() + 20
    series[500:530] = values
    ((found, count),) = prepared(series)[0].masked.items()
    assert found.startswith(reason)
    assert 28 <= count <= 30


@pytest.mark.parametrize("kind", ["rare_bursts", "rain", "on_off"])
def test_real_events_are_kept(kind):
    assert not netid.infer(simulate.pitfall(kind).frame).transforms["c0"].masked


def test_columns_without_information_of_their_own_are_set_aside_in_any_order():
    a, b = noise(1), noise(2)
    frame = pd.DataFrame(
        {
            "a": a,
            "b": b,
            "total": a + b,
            "a in F": 1.8 * a + 32,
            "none": np.nan,
            "fixed": 0.1,
            "row": 60.0 * TIME,
        },
        pd.date_range("2024-01-01", periods=len(TIME), freq="h"),
    ).assign(hour=TIME % 24.0)
    for columns in frame.columns, frame.columns[::-1]:
        result = prepare(as_record(frame[columns]))
        assert {name: t.set_aside for name, t in zip(result.names, result.transforms, strict=True)} == {
            "a": None,
            "b": None,
            "total": "an exact combination of a, b",
            "a in F": "a copy of a",
            "none": "empty",
            "fixed": "constant",
            "row": "a counter",
            "hour": "a counter",
        }


def test_raw_only_centres_and_scales():
    series = noise() + 0.01 * TIME
    result = prepare(as_record(np.column_stack([series, series])), raw=True)
    np.testing.assert_allclose(result.values, [(series - series.mean()) / series.std()] * 2)


def test_a_channel_that_skips_rows_and_wanders_is_not_called_empty():
    reason = prepared(np.where(TIME % 6, np.nan, noise(pole=1)))[0].set_aside
    assert reason is None or "two rows running" in reason


@pytest.mark.parametrize("seed", [307, 315])
def test_turbulence_does_not_pass_for_a_pull_toward_a_price(seed):
    prices = simulate.nuisance("prices", seed=seed, channels=8, samples=6500).frame[:1500]
    assert all(each.differenced for each in prepare(as_record(prices)).transforms)
