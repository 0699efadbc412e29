from types import SimpleNamespace

import numpy as np

from netid.network.unmeasured.shocks import common_shocks


def shocks_of(residuals):
    used = np.ones(residuals.shape[1], bool)
    return common_shocks([SimpleNamespace(residuals=each, innovations=None, used=used) for each in residuals])


def test_a_shared_shock_is_the_regression_on_the_other_residuals():
    rng = np.random.default_rng(0)
    residuals = rng.standard_normal((30, 5000)) + np.outer(
        rng.uniform(0.7, 1.2, 30), rng.standard_normal(5000)
    )
    residuals *= rng.uniform(0.1, 10, (30, 1))
    precision = np.linalg.inv(np.cov(residuals))
    expected = residuals - precision @ residuals / precision.diagonal()[:, None]
    assert (np.std(shocks_of(residuals) - expected, axis=1) < 0.15 * expected.std(axis=1)).all()


def test_independent_residuals_share_nothing():
    assert shocks_of(np.random.default_rng(0).standard_normal((10, 2000))) == [None] * 10
