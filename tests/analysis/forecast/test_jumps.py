from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netid

FRED = Path(__file__).parents[4] / "shared" / "files" / "fred_md.csv"


@pytest.fixture(scope="module", params=["walks", "stationary"])
def calm(request):
    shocks = np.random.default_rng(0).normal(size=(700, 5))
    frame = pd.DataFrame(shocks, columns=list("abcde"))
    frame = 500 + (frame.cumsum() if request.param == "walks" else 20 * frame.ewm(alpha=0.05).mean())
    return frame, netid.infer(frame)


def jumped(frame, names, size, rows=(-1,)):
    frame = frame.copy()
    frame.loc[frame.index[list(rows)], list(names)] += size
    return frame


def covers(result, name, *values):
    return all((result.lower[name] < value).all() and (value < result.upper[name]).all() for value in values)


@pytest.mark.parametrize("rows", [(-1,), (-2, -1)])
def test_a_crash_is_forecast_from_its_new_level(calm, rows):
    frame, network = calm
    result, old = netid.forecast(network, jumped(frame, "abc", -100, rows), 3), frame.iloc[-1]
    for name in "abc":
        assert result.mean[name].iloc[0] == pytest.approx(old[name] - 100, abs=15)
        assert covers(result, name, old[name], old[name] - 160)
    assert (result.upper - result.lower)["e"].max() < 15 and "Jumped together" in result.notes[0]


def test_a_lone_jump_is_ignored_but_covered(calm):
    frame, network = calm
    result, old = netid.forecast(network, jumped(frame, "a", 100), 3), frame["a"].iloc[-1]
    assert result.mean["a"].iloc[0] == pytest.approx(old, abs=5) and covers(result, "a", old, old + 100)
    gone = netid.forecast(network, jumped(frame, "a", 100, [-2]), 3)
    assert (gone.upper - gone.lower)["a"].max() < 15


@pytest.mark.parametrize("kind", ["zeros", "code", "restart"])
def test_an_outage_or_a_restart_is_no_crash(calm, kind):
    frame, network = calm
    spoilt = jumped(frame, "abcd", -100, (300, 500, -1) if kind == "restart" else ())
    if kind != "restart":
        spoilt.iloc[-1, :4] = 0 if kind == "zeros" else 9999
    result = netid.forecast(network, spoilt, 1)
    np.testing.assert_allclose(result.mean.iloc[0], frame.iloc[-1], atol=5)
    assert result.lower["a"].iloc[0] <= spoilt["a"].iloc[-1] <= result.upper["a"].iloc[0]


def test_a_copy_does_not_vouch_for_a_glitch(calm):
    frame = calm[0]
    network = netid.infer(frame.assign(copy=2 * frame["a"]))
    result = netid.forecast(network, jumped(frame, "a", 100).assign(copy=lambda f: 2 * f["a"]), 1)
    assert result.mean["a"].iloc[0] == pytest.approx(frame["a"].iloc[-1], abs=5)


def test_glitches_that_coincide_by_chance_are_no_crash():
    rng = np.random.default_rng(0)
    clean = pd.DataFrame(rng.normal(size=(600, 40)))
    spikes = rng.uniform(50, 100, clean.shape) * (rng.random(clean.shape) < 0.01)
    spikes[-2:], spikes[-1, :2] = 0, [60, 80]
    assert "Jumped" not in " ".join(netid.forecast(netid.infer(clean), clean + spikes, 1).notes)


@pytest.mark.skipif(not FRED.exists(), reason="needs the public data")
def test_april_2020():
    frame = netid.read(FRED).frame[["UNRATE", "INDPRO", "RETAILx", "W875RX1", "FEDFUNDS"]]
    result, may = netid.forecast(netid.infer(frame[:"2020-04"]), steps=1), frame.loc["2020-05-01"]
    assert 12 < result.mean["UNRATE"].iloc[0] < 18
    assert all(covers(result, name, value) for name, value in may.items())
