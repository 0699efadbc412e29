import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.optimize import minimize_scalar

import netid
from netid import theory
from netid.regression.kernels import Kernel

KERNELS = [None, Kernel("diagonal", 0.6), Kernel("tc", 0.7), Kernel("ss2", 0.9), Kernel("dc", 0.8)]


def dense_error(design, theta, prior, noise):
    gain = prior @ design.T @ np.linalg.inv(noise * np.eye(len(design)) + design @ prior @ design.T)
    bias = gain @ design @ theta - theta
    return np.outer(bias, bias) + noise * gain @ gain.T


def best_scale(score):
    return np.exp(minimize_scalar(lambda x: score(np.exp(x)), bounds=(-4, 4), options={"xatol": 1e-4}).x)


@pytest.mark.parametrize("kernel", KERNELS)
def test_mse_and_weighted_mse_equal_the_dense_formulas(kernel):
    rng, lambdas, noise = np.random.default_rng(0), np.array([2.0, 0.0, 0.5]), 0.3
    design, w = rng.standard_normal((25, 12)).cumsum(axis=0) / 3, rng.standard_normal(12)
    factor = block_diag(*[kernel.factor(4) if kernel else np.eye(4)] * 3)
    theta, prior, columns = factor @ w, np.diag(lambdas.repeat(4)), design @ factor

    expected = dense_error(design, theta, factor @ prior @ factor.T, noise)
    np.testing.assert_allclose(
        theory.error_matrix(design, theta, lambdas, noise, kernel), expected, atol=1e-10
    )
    assert theory.mse(design, theta, lambdas, noise, kernel) == pytest.approx(np.trace(expected))

    without = noise * np.eye(25) + lambdas[0] * columns[:, :4] @ columns[:, :4].T
    _, d, vt = np.linalg.svd(np.linalg.solve(np.linalg.cholesky(without), columns[:, 8:]) / 5)
    weighted = d**4 @ np.diag(vt @ dense_error(columns, w, prior, noise)[8:, 8:] @ vt.T)
    assert theory.weighted_mse(design, theta, lambdas, noise, kernel, group=2) == pytest.approx(weighted)


def test_orthogonal_mse_is_least_at_the_mean_square():
    theta, design = np.array([1.0, -2.0, 0.5]), 2 * np.eye(4, 3)
    assert theory.mse(design, theta, [0.7], 2.0) == pytest.approx(theory.orthogonal_mse(theta, 0.7, 0.5))
    best = best_scale(lambda x: theory.orthogonal_mse(theta, x, 0.5))
    assert best == pytest.approx(np.mean(theta**2), rel=1e-3)


@pytest.mark.parametrize("kernel", KERNELS[:3])
def test_lambda_and_the_wmse_optimum_share_their_limit(kernel):
    rng, theta = np.random.default_rng(1), np.array([1.0, 0.7, -0.4, 0.2])
    design = rng.standard_normal((50_000, 4)) @ (np.eye(4) + 0.4)
    y = design @ theta + 0.5 * rng.standard_normal(len(design))
    limit = theory.lambda_limit(theta, kernel)

    assert limit == pytest.approx(
        theta @ np.linalg.solve(kernel.matrix(4) if kernel else np.eye(4), theta) / 4
    )
    assert netid.PARD(4, kernel=kernel).fit(design, y).lambda_[0] == pytest.approx(limit, rel=0.02)
    best = best_scale(lambda x: theory.weighted_mse(design, theta, [x], 0.25, kernel))
    assert best == pytest.approx(limit, rel=0.02)
    penalised = netid.PARD(4, 3.0, kernel=kernel).fit(design, y).lambda_[0]
    assert penalised == pytest.approx(theory.lambda_limit(theta, kernel, gamma=3.0), rel=0.02)


def test_correlated_groups_keep_the_pard_limit_but_move_the_wmse_optimum():
    design, theta = 100 * np.linalg.cholesky([[1, 0.5], [0.5, 1]]).T, np.ones(2)
    fitted = netid.PARD(1, 0.0, 1.0, fit_intercept=False).fit(design, design @ theta)
    np.testing.assert_allclose(fitted.lambda_, 1, rtol=1e-3)
    assert best_scale(lambda x: theory.weighted_mse(design, theta, [x, 1], 1.0)) == pytest.approx(
        2 / 3, rel=0.01
    )


@pytest.mark.parametrize(
    "change",
    [{"theta": [1.0]}, {"lambdas": [1, 1, 1]}, {"lambdas": [-1]}, {"noise_variance": 0}, {"group": 1}],
)
def test_mismatched_arguments_are_refused(change):
    arguments = {"design": np.eye(4), "theta": np.ones(4), "lambdas": [1.0], "noise_variance": 1.0}
    with pytest.raises(netid.InputError):
        theory.weighted_mse(**arguments | change)
