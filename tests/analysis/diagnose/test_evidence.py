"""The window statistics against their definitions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from netid.analysis.diagnose.evidence import WINDOWS, change_point, dispersions, window_ratios
from netid.analysis.diagnose.oscillation import find_oscillation


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(3, 6))
def test_ratios_are_likelihood_ratios_of_the_last_rows(seed, place):
    rng = np.random.default_rng(seed)
    series, regressor = rng.normal(1, 2, (2, 100))
    series[-3] = np.nan
    spread, mean, slope = window_ratios(series, np.inf, regressor[None])[:, place, -1]
    known = np.isfinite(series) & (np.arange(100) >= 100 - WINDOWS[place])
    y, x = series[known], regressor[known]
    assert mean == pytest.approx((norm.logpdf(y - y.mean()) - norm.logpdf(y)).sum())
    assert slope == pytest.approx((norm.logpdf(y - x * (x @ y) / (x @ x)) - norm.logpdf(y)).sum())
    contrasts = np.linalg.svd(np.ones((1, len(y))))[2][1:] @ y
    assert spread == pytest.approx((norm.logpdf(contrasts, 0, y.std(ddof=1)) - norm.logpdf(contrasts)).sum())


def test_dispersion_shows_errors_that_last_and_heavy_tails():
    rng = np.random.default_rng(0)
    white, heavy = rng.standard_normal(5000), rng.standard_t(3, 5000) / np.sqrt(3)
    slow = np.convolve(white, np.ones(9) / 3, "same")
    white, heavy, slow = (
        dispersions(window_ratios(x, 5000, np.zeros((0, 5000))))[1] for x in (white, heavy, slow)
    )
    assert white.max() < 1.6 and heavy[0] > 5 and slow[6] > 6


def test_change_point():
    series = np.random.default_rng(0).standard_normal(200) + 4 * (np.arange(200) >= 150)
    assert change_point(series) == 150


def test_an_oscillation_must_last_and_show_in_the_values():
    noise, wave = (
        np.random.default_rng(0).standard_normal((1, 300)),
        2 * np.sin(np.arange(300) * 2 * np.pi / 11),
    )
    assert find_oscillation(noise + wave, noise + wave) == (0, pytest.approx(11, rel=0.01))
    assert find_oscillation(noise + wave, noise) is None
    burst = noise + 2 * wave * (np.arange(300) < 150)
    assert find_oscillation(burst, burst) is None
