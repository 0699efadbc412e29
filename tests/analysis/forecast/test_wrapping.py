import numpy as np
import pandas as pd
import pytest

import netid
from netid.analysis.forecast.wrapping import Circle


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("dated", [False, True])
def test_channels_that_wrap_stay_in_their_range(dated, raw):
    rng, rows = np.random.default_rng(0), np.arange(1030)
    frame = pd.DataFrame(
        {
            "phase": rows % 24.0,
            "shift": rows // 24 % 7.0,
            "tooth": rows * 0.0137 % 1,
            "angle": np.cumsum(rng.normal(3, 10, 1030)) % 360,
            "x": rng.normal(size=1030),
            "y": rng.normal(size=1030),
        },
        pd.date_range("2024", periods=1030, freq="h") if dated else None,
    )
    past, future = frame.iloc[:930], frame.iloc[930:]
    result, wrapping = netid.forecast(netid.infer(past, raw=raw), steps=100), frame.columns[:4]
    for band in (result.mean, result.lower, result.upper):
        assert ((past.min() <= band) & (band <= past.max()))[wrapping].all(axis=None)
    np.testing.assert_allclose(result.mean["phase"], future["phase"], atol=0.01)
    assert np.median(np.abs(result.mean["tooth"] - future["tooth"])) < 0.02


def test_the_interval_of_an_angle_covers():
    angle = np.cumsum(np.random.default_rng(0).normal(0, 25, 3000)) % 360
    circle, inside = Circle.of(angle), []
    for origin in range(1000, 2990, 5):
        _, lower, upper = circle.confine(circle.walk(angle[:origin], 4, 0.9)[0])
        inside.append((lower <= angle[origin : origin + 4]) & (angle[origin : origin + 4] <= upper))
    assert circle.period == pytest.approx(360, abs=2) and 0.87 < np.mean(inside) < 0.96


@pytest.mark.parametrize("rows", [12, 22, 40, 1000])
def test_other_channels_are_not_taken_for_circles(rows):
    rng = np.random.default_rng(rows)
    shape = (200, rows)
    kinds = [
        rng.normal(size=shape),
        rng.random(shape),
        rng.standard_t(2, shape),
        rng.normal(size=shape).cumsum(1),
    ]
    kinds += [1.0 * (rng.random(shape) < 0.3), rng.poisson(2, shape) * 1.0]
    assert sum(Circle.of(series) is not None for kind in kinds for series in kind) <= 1


def test_a_meter_with_resets_at_unlike_heights_does_not_wrap():
    assert Circle.of(np.concatenate([np.arange(300.0), np.arange(400.0), np.arange(450.0)])) is None


def test_a_gusty_wind_direction_stays_on_the_compass():
    east, north, other = np.random.default_rng(0).normal(size=(3, 800))
    frame = pd.DataFrame({"wind": np.degrees(np.arctan2(east, north + 1)) % 360, "other": other})
    result = netid.forecast(netid.infer(frame), level=0.99)
    assert result.lower["wind"].min() >= 0 and result.upper["wind"].max() <= 360
