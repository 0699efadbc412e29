import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netid import simulate
from netid.analysis.placebo.planting import lagged_response, link_strength, plant, trend_and_harmonics


def unrelated(seed, samples=1000):
    return simulate.nuisance("cycle", linked=False, seed=seed, channels=2, samples=samples).frame.to_numpy().T


def test_strength_is_the_likelihood_ratio_of_two_regressions():
    api = pytest.importorskip("statsmodels.api")
    source, target = unrelated(0).copy()
    source[100:120] = target[500] = np.nan
    baseline = trend_and_harmonics(len(target), [48])
    own, other = (np.column_stack([pd.Series(x).shift(k) for k in range(1, 7)]) for x in (target, source))
    rows = np.isfinite(np.column_stack([own, other, source, target])).all(axis=1)
    reduced, full = (
        api.OLS(target[rows], np.hstack(x)[rows]).fit() for x in ([baseline, own], [baseline, own, other])
    )
    assert link_strength(source, target, baseline) == pytest.approx(full.compare_lr_test(reduced)[0])


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.integers(0, 1000), st.sampled_from([50, 100, 300]), st.sampled_from([1e-6, 1, 1e6]))
def test_a_planted_link_has_the_strength_asked_for_in_any_units(seed, strength, unit):
    source, target = unrelated(seed) * [[unit], [1]]
    source[:5] = source[300:310] = target[600:620] = np.nan
    planted = plant(np.random.default_rng(seed), source, target, [48], strength)
    baseline = trend_and_harmonics(len(target), [48])
    assert link_strength(source, planted, baseline) == pytest.approx(strength, rel=0.01)
    assert np.array_equal(np.isnan(planted), np.isnan(target))


def test_the_response_starts_after_the_delay_and_decays_by_the_pole():
    response = lagged_response(np.eye(12)[4], delay=3, pole=0.5)
    np.testing.assert_allclose(response - response[0], np.r_[np.zeros(7), 0.5 ** np.arange(1, 6)], atol=1e-12)


def test_a_gap_in_the_source_lets_no_later_value_through():
    response = lagged_response(np.array([0, 0, np.nan, np.nan, 9, 9]), delay=1, pole=0.5)
    assert np.ptp(response[:5]) == 0 and response[5] > response[4]


def test_nothing_is_planted_where_no_scale_gives_the_strength():
    rng = np.random.default_rng(0)
    source, target = rng.standard_normal((2, 500))
    assert plant(rng, source, target) is not None
    assert plant(rng, np.ones(500), target) is None
    assert plant(rng, np.full(500, np.nan), target) is None
    assert plant(rng, source[:15], target[:15]) is None
    assert plant(rng, source, target + np.roll(source, 1)) is None
