"""Only what was not measured is masked."""

import numpy as np
import pytest
from scipy.signal import lfilter

from netid.preparation.mask import mask_unmeasured
from netid.preparation.redundancy import unusable

ROWS = np.arange(4000)


def wander(rng, pole=0.995, rows=ROWS.size):
    return lfilter([1], [1, -pole], rng.normal(size=rows))


def masked(series):
    series = np.array(series, float)
    mask_unmeasured(series)
    return np.isnan(series)


def steps(rng, count, levels):
    return levels[np.searchsorted(np.sort(rng.choice(ROWS, count - 1, replace=False)), ROWS)]


def averaged(rng):
    readings = (20 + 0.01 * wander(rng, 0.999, 4 * len(ROWS))).round(1)
    return readings.reshape(-1, 4).mean(axis=1)


ROUNDED = {
    "coarse": lambda rng: (20 + 0.03 * wander(rng)).round(1),
    "converted": lambda rng: (((70 + 0.3 * wander(rng)).round() - 32) / 1.8).round(2),
    "averaged": averaged,
    "derived": lambda rng: averaged(rng) * np.exp(averaged(rng) / 17),
}
MEASURED = ROUNDED | {
    "smooth": lambda rng: (20 + 5 * np.sin(ROWS / rng.uniform(100, 300))).round(1),
    "set point": lambda rng: steps(rng, 30, rng.normal(size=30)),
    "set point, at times off": lambda rng: steps(rng, 15, rng.uniform(50, 55, 15) * (np.arange(15) % 7 != 3)),
    "ramped set point": lambda rng: np.convolve(steps(rng, 12, rng.normal(size=12)), np.ones(8), "valid"),
    "step test": lambda rng: rng.normal(size=25).repeat(160),
    "switch": lambda rng: steps(rng, 9, np.array([50, 0, 55, 50, 55, 0, 50, 55, 50])),
    "standby pump": lambda rng: np.isin(ROWS // 40, [20, 70]) * rng.normal(50, 1, len(ROWS)),
    "cycling pump": lambda rng: (rng.random(len(ROWS)) > 0.15) * rng.normal(50, 1, len(ROWS)),
    "rare counts": lambda rng: rng.poisson(0.02, len(ROWS)) + 7 * np.isin(ROWS, [50, 900, 3000]),
}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", MEASURED)
def test_a_measured_channel_is_not_masked(kind, seed):
    assert not masked(MEASURED[kind](np.random.default_rng(seed))).any()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ROUNDED)
def test_a_rounded_channel_can_still_be_stuck(kind, seed):
    series = ROUNDED[kind](np.random.default_rng(seed))
    series[1000:1600] = series[1000]
    found = masked(series)
    assert found[1001:1600].all()
    assert found.sum() < 700


@pytest.mark.parametrize("decimals", [1, 6])
@pytest.mark.parametrize("interval", [2, 2.5, 6, 30.4])
def test_the_repeats_of_a_polled_channel_are_masked(interval, decimals):
    polls = (ROWS // interval).astype(int)
    found = masked(wander(np.random.default_rng(0)).round(decimals)[polls])
    repeats = np.diff(polls, prepend=-1) == 0
    assert found[repeats].all()
    assert found[~repeats].mean() < 0.1


def test_gaps_that_were_filled_with_the_last_value_are_masked():
    rng = np.random.default_rng(0)
    lost = (rng.random(len(ROWS)) < 0.04) & (ROWS > 0)
    series = wander(rng).round(2)[np.maximum.accumulate(np.where(lost, 0, ROWS))]
    assert masked(series)[lost].all()


@pytest.mark.parametrize("kind", ["switch", "standby pump", "rare counts", "coarse"])
def test_an_outage_code_is_masked_in_any_kind_of_channel(kind):
    series = MEASURED[kind](np.random.default_rng(0)).astype(float)
    series[100:120] = -999
    np.testing.assert_array_equal(masked(series), series == -999)


def test_a_channel_that_skips_rows_is_a_counter_only_if_it_counts():
    measured = (ROWS % 6 == 0) | (ROWS == 7)
    assert unusable(np.where(measured, wander(np.random.default_rng(0)), np.nan), raw=False) is None
    assert unusable(np.where(measured, 3.0 * ROWS, np.nan), raw=False) == "a counter"
