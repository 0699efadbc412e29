import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netid.regression.classic.subsets import SEARCH_RIDGE, SPLITS, SubsetSearch, penalty, regressors


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(0, 3), st.lists(st.integers(0, 3), unique=True, max_size=3))
def test_the_search_agrees_with_direct_cross_validation(lags, chosen):
    series = np.random.default_rng(lags).standard_normal((5, 120)).cumsum(axis=1) / 5
    folds = np.array_split(np.arange(lags, 120), 5)
    lagged = [np.roll(series[channel], lag) for channel in [*chosen, 4] for lag in range(lags + 1)]
    design, missed, energy = np.column_stack([np.ones(120), *lagged]), 0, 0
    np.testing.assert_array_equal(regressors(series[[*chosen, 4]], lags).T[lags:], design[lags:])
    for fitted, fold in SPLITS:
        rows, held = np.concatenate([folds[other] for other in fitted]), folds[fold]
        ridge = SEARCH_RIDGE * len(rows) * np.diag(penalty(len(chosen) + 1, lags))
        coef = np.linalg.solve(design[rows].T @ design[rows] + ridge, design[rows].T @ series.T[rows])
        missed += np.sum((series.T[held] - design[held] @ coef) ** 2)
        energy += np.sum(series.T[held] ** 2)
    assert SubsetSearch(series, series, folds, lags).errors(chosen)[4] == pytest.approx(
        missed / energy, rel=1e-5
    )
