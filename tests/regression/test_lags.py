"""Lagged regressors against dense ones."""

import numpy as np

from netid.regression import lags
from netid.regression.lags import Design


def lagged(series, delays):
    return np.column_stack([np.concatenate([np.zeros(k), series[: len(series) - k]]) for k in delays])


def test_the_gram_matrix_in_stretches_equals_the_dense_one(monkeypatch):
    monkeypatch.setattr(lags, "_CELLS", 1)
    rng = np.random.default_rng(0)
    a, b, c, y, extra = rng.normal(size=(5, 2500))
    precision = rng.random(2500) * (rng.random(2500) > 0.2)
    delays = (range(1, 4), range(1), range(1100, 1102))
    design = Design([a, b, c], delays)
    x = np.hstack([lagged(series, each) for series, each in zip([a, b, c], delays, strict=True)])
    dense = np.column_stack([x, y, extra])
    dense -= precision @ dense / precision.sum()
    expected = dense.T * precision @ dense + lags.NUGGET * precision.sum() * np.eye(dense.shape[1])
    np.testing.assert_allclose(design.gram(y, precision, extra[None]), expected, atol=1e-9)
    coef = rng.normal(size=(1, 6))
    np.testing.assert_allclose(design.outputs(coef)[0], x @ coef[0])
    np.testing.assert_array_equal(design.matrix().T, x)


def test_a_number_stands_for_the_first_lags_of_every_series():
    series = np.random.default_rng(0).normal(size=(2, 20))
    expected = np.hstack([lagged(each, [1, 2, 3]) for each in series])
    np.testing.assert_array_equal(Design(list(series), 3).matrix().T, expected)


def test_a_large_gram_matrix_is_rounded_only_where_the_resolution_allows():
    rng = np.random.default_rng(0)
    series = rng.standard_normal((12, 3000))
    series[1] = series[0]
    design, precision = Design(list(series[:-1]), 10), rng.uniform(0.5, 1.5, 3000)
    exact, fine, coarse = (design.gram(series[-1], precision, None, each) for each in (0, 1e-6, 0.1))
    np.testing.assert_array_equal(fine, exact)
    assert 0 < np.abs(coarse - exact).max() < 2e-6 * 3000
    assert np.linalg.eigvalsh(coarse).min() > 0
