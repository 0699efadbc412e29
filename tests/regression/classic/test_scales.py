"""The Gram-based solver against dense formulas, and against cvxpy."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.linalg import block_diag

import netid
from netid.regression.classic import plain
from netid.regression.classic.gram import Gram
from netid.regression.classic.scales import Objective, _best_ratio, _Descent
from netid.regression.classic.shapes import Basis
from netid.regression.kernels import Kernel

KERNELS = st.sampled_from(
    [None, Kernel("diagonal", 0.6), Kernel("tc", 0.7), Kernel("ss2", 0.9), Kernel("dc", 0.8)]
)
SEEDS, ROWS = st.integers(0, 10_000), st.sampled_from([12, 60])
quick = settings(derandomize=True, deadline=None, max_examples=25)


def problem(seed, rows):
    """Five correlated groups of four, of which two matter."""
    rng = np.random.default_rng(seed)
    design = rng.standard_normal((rows, 20)) + 0.7 * rng.standard_normal((rows, 1))
    return design, design @ (rng.standard_normal(20) * np.repeat([1, 0, 0.3, 0, 0], 4)) + rng.standard_normal(
        rows
    )


class Dense:
    def __init__(self, design, y, lambdas, noise, kernel=None):
        factor = kernel.factor(4) if kernel else np.eye(4)
        prior = block_diag(*[scale * factor @ factor.T for scale in lambdas])
        inverse = np.linalg.inv(noise * np.eye(len(y)) + design @ prior @ design.T)
        groups = [block @ factor for block in np.hsplit(design, len(lambdas))]
        self.quadratic, self.logdet = y @ inverse @ y, -np.linalg.slogdet(inverse)[1]
        gain = prior @ design.T @ inverse
        left = np.eye(len(prior)) - gain @ design
        self.mean, self.variance = gain @ y, np.diag(left @ prior @ left.T + noise * gain @ gain.T)
        self.t = np.array([np.trace(x.T @ inverse @ x) for x in groups])
        self.q = np.array([np.sum((x.T @ inverse @ y) ** 2) for x in groups])
        self.noise_slope = noise * (np.trace(inverse) - np.sum((inverse @ y) ** 2))


@quick
@given(SEEDS, ROWS, KERNELS, st.sampled_from([0.0, 0.5, 20.0]))
def test_pard_has_the_dense_objective_and_posterior_and_meets_kkt(seed, rows, kernel, gamma):
    design, y = problem(seed, rows)
    fitted = netid.PARD(4, gamma, 0.8, kernel=kernel, fit_intercept=False).fit(design, y)
    dense, kept = Dense(design, y, fitted.lambda_, 0.8, kernel), fitted.lambda_ > 0

    assert fitted.objective_ == pytest.approx(
        (dense.logdet + dense.quadratic) / 2 + gamma * fitted.lambda_.sum()
    )
    np.testing.assert_allclose(fitted.coef_, dense.mean, atol=1e-9)
    np.testing.assert_allclose(fitted.coef_std_**2, dense.variance, atol=1e-9)
    assert not fitted.coef_[~kept.repeat(4)].any()
    np.testing.assert_allclose(dense.q[kept], dense.t[kept] + 2 * gamma, rtol=1e-4)
    assert np.all(dense.q[~kept] <= dense.t[~kept] + 2 * gamma)


@quick
@given(SEEDS, st.sampled_from([0.0, 5.0]))
def test_a_free_noise_variance_is_a_stationary_point_of_j(seed, gamma):
    design, y = problem(seed, 60)
    fitted = netid.PARD(4, gamma, fit_intercept=False).fit(design, y)
    dense, kept = Dense(design, y, fitted.lambda_, fitted.noise_variance_), fitted.lambda_ > 0
    assert dense.noise_slope == pytest.approx(0, abs=1e-4)
    np.testing.assert_allclose(dense.q[kept], dense.t[kept] + 2 * gamma, rtol=1e-4)


@quick
@given(SEEDS, ROWS, st.booleans())
def test_a_sweep_reports_the_true_fall_of_the_objective(seed, rows, logdet):
    design, y = problem(seed, rows)
    gram, objective, before = (
        Gram.of(design, y, [4] * 5),
        Objective(0.3, 0.8, logdet),
        np.array([0, 1, 2, 0, 0.1]),
    )
    state = _Descent(gram, objective, before)
    gain = state.sweep(0, 5, gram.matrix, gram.cross, gram.energy)

    def value(ratios):
        dense = Dense(design, y, 0.8 * ratios, 0.8)
        return (logdet * dense.logdet + dense.quadratic) / 2 + 0.3 * 0.8 * ratios.sum()

    assert objective.at(gram, before) == pytest.approx(value(before))
    assert gain == pytest.approx(value(before) - value(state.ratios))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(SEEDS, st.sampled_from([0.0, 1e-3]))
def test_one_step_finds_the_lowest_of_several_minima(seed, gamma):
    rng = np.random.default_rng(seed)
    d = 10 ** rng.uniform(-4, 4, 3)
    z = np.sqrt(d) * rng.normal(0, 3, 3)
    best = _best_ratio(d, z, 1e-12, 1.0, gamma, 1.0, 0.0)[0]
    x = np.append(best, np.geomspace(1e-7, 1e8, 3000))[:, None]
    values = np.sum(np.log1p(x * d) - x * z**2 / (1 + x * d), axis=1) / 2 + gamma * x[:, 0]
    assert values[0] <= min(values.min(), 0) + 1e-9


@quick
@given(SEEDS, ROWS, KERNELS, st.floats(0.5, 300))
def test_mkl_meets_kkt_and_agrees_with_cvxpy(seed, rows, kernel, gamma):
    design, y = problem(seed, rows)
    fitted = netid.MKL(4, gamma, 0.8, kernel=kernel, fit_intercept=False).fit(design, y)
    dense, kept = Dense(design, y, fitted.lambda_, 0.8, kernel), fitted.lambda_ > 0
    np.testing.assert_allclose(dense.q[kept], 2 * gamma, rtol=1e-4)
    assert np.all(dense.q[~kept] <= 2 * gamma)

    reference = netid.MKL(4, gamma, 0.8, kernel=kernel, fit_intercept=False, solver="cvxpy").fit(design, y)
    assert fitted.objective_ == pytest.approx(reference.objective_, rel=1e-7)
    np.testing.assert_allclose(fitted.coef_, reference.coef_, atol=1e-3)
    np.testing.assert_array_equal(kept, reference.lambda_ > 0)


def test_mkl_solves_the_program_stated_in_lambda():
    design, y = problem(0, 12)
    scales = cp.Variable(5, nonneg=True)
    covariance = 0.8 * np.eye(12) + sum(scales[i] * (x @ x.T) for i, x in enumerate(np.hsplit(design, 5)))
    value = cp.Problem(cp.Minimize(cp.matrix_frac(y, covariance) / 2 + 3 * cp.sum(scales))).solve(cp.CLARABEL)
    fitted = netid.MKL(4, 3.0, 0.8, fit_intercept=False).fit(design, y)
    assert fitted.objective_ == pytest.approx(value, rel=1e-6)
    np.testing.assert_allclose(fitted.lambda_, scales.value, atol=1e-3)


def test_mkl_is_empty_exactly_from_the_critical_gamma():
    design, y = problem(1, 60)
    critical = np.sum((design.T @ y).reshape(5, 4) ** 2, axis=1).max() / (2 * 0.8**2)
    fits = [
        netid.MKL(4, critical * factor, 0.8, fit_intercept=False).fit(design, y) for factor in (0.999, 1.001)
    ]
    assert [np.count_nonzero(fit.lambda_) for fit in fits] == [1, 0]


@quick
@given(SEEDS, st.sampled_from([0.02, 0.8]), st.sampled_from([None, 0.8]))
@example(1, 0.02, 0.8)  # so steep a kernel needs a scale far above the power of the signal
def test_the_common_scale_is_the_best_of_a_fine_grid(seed, rho, noise):
    raw = Gram.of(*problem(seed, 60), [4] * 5)
    gram = Basis(raw.sizes, [Kernel("diagonal", rho)]).apply(raw)
    found, value, _ = plain._common_scale(gram, noise)
    values = [Objective(0.0, noise).at(gram, found.ratios * factor) for factor in np.geomspace(0.1, 10, 41)]
    assert value == pytest.approx(values[20], abs=0.1) and values[20] < min(values) + 0.1


@pytest.mark.parametrize("method", [netid.MKL, netid.PARD])
def test_validation_that_ends_early_finds_the_gamma_of_the_whole_grid(monkeypatch, method):
    def gammas():
        return [method(4, "validate").fit(*problem(seed, 60)).gamma_ for seed in range(5)]

    early = gammas()
    monkeypatch.setattr(plain, "_LOST", 1e3)
    assert early == gammas()
