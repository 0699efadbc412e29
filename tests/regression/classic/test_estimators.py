import doctest

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

import netid
from netid.errors import ConvergenceWarning
from netid.regression.classic import estimators, scales
from netid.regression.kernels import Kernel

BOTH = pytest.mark.parametrize("kind", [netid.PARD, netid.MKL])


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    design = rng.standard_normal((200, 24))
    theta = np.concatenate([2 * 0.6 ** np.arange(8), np.zeros(8), -(0.6 ** np.arange(8))])
    return design, design @ theta + 5 + 0.3 * rng.standard_normal(200), theta


@BOTH
def test_scikit_learn_accepts_the_estimator(kind):
    assert {result["status"] for result in check_estimator(kind(), on_skip=None)} <= {"passed", "skipped"}


def test_the_docstring_example_runs():
    assert doctest.testmod(estimators) == (0, 2)


@BOTH
@pytest.mark.parametrize("kernel", [None, "diagonal", "tc", "ss2", "dc", "lag", ["tc", "diagonal"]])
def test_every_kernel_recovers_the_coefficients_and_the_noise(data, kind, kernel):
    design, y, theta = data
    fitted = kind(8, "validate", kernel=kernel).fit(design, y)
    np.testing.assert_allclose(fitted.coef_, theta, atol=0.1)
    assert (fitted.intercept_, fitted.noise_variance_) == pytest.approx((5, 0.09), rel=0.2)
    assert fitted.lambda_.shape == (3, *np.shape(fitted.rho_))


def test_rho_minimises_j(data):
    fitted = netid.PARD(8, kernel="tc").fit(*data[:2])
    for rho in (fitted.rho_ - 0.01, fitted.rho_ + 0.01):
        assert netid.PARD(8, kernel=Kernel("tc", rho)).fit(*data[:2]).objective_ > fitted.objective_


@BOTH
def test_labels_may_interleave_and_make_unequal_groups(data, kind):
    design, y, _ = data
    mixed = np.arange(24).reshape(3, 8).T.ravel()
    by_size = kind(8, 5.0, kernel="tc").fit(design, y)
    by_label = kind(["a", "b", "c"] * 8, 5.0, kernel="tc").fit(design[:, mixed], y)
    np.testing.assert_allclose(by_label.coef_, by_size.coef_[mixed], atol=1e-6)
    assert kind([0] * 8 + [1] * 14 + [2] * 2, kernel="lag").fit(design, y).score(design, y) > 0.95


@pytest.mark.parametrize("unit", [1e-8, 1e8])
def test_ard_does_not_depend_on_units(data, unit):
    design, y, _ = data
    scaled = netid.PARD(8).fit(design * unit, y / unit)
    np.testing.assert_allclose(scaled.coef_ * unit**2, netid.PARD(8).fit(design, y).coef_, atol=1e-7)


def test_all_starts_keep_the_lowest_minimum_where_they_disagree():
    spreads = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        design = rng.standard_normal((10, 24)) + rng.standard_normal((10, 1))
        y = design[:, :6].sum(axis=1)
        fitted = netid.PARD(2, noise_variance=0.01, start="all").fit(design, y)
        assert fitted.objective_ == pytest.approx(min(fitted.starts_.values()))
        assert netid.PARD(2, noise_variance=0.01).fit(design, y).objective_ == fitted.starts_["greedy"]
        spreads.append(np.ptp(list(fitted.starts_.values())))
    assert max(spreads) > 1


@BOTH
def test_degenerate_designs_are_fitted(data, kind):
    design, _, theta = data
    awkward = np.hstack([design, design[:, :8], np.zeros((200, 8))])
    exact = kind(8).fit(awkward, design @ theta)
    assert exact.score(awkward, design @ theta) > 0.9999 and exact.lambda_[-1] == 0
    assert not kind(8, kernel="tc").fit(design, np.ones(200)).coef_.any()


def test_running_out_of_sweeps_warns(data, monkeypatch):
    monkeypatch.setattr(scales, "MAX_SWEEPS", 1)
    with pytest.warns(ConvergenceWarning):
        netid.PARD(8, start="common").fit(*data[:2])


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (netid.PARD(groups=5), "groups"),
        (netid.PARD(groups=[0, 1]), "groups"),
        (netid.PARD(gamma=-1), "gamma"),
        (netid.PARD(gamma=np.nan), "gamma"),
        (netid.PARD(noise_variance=0), "noise_variance"),
        (netid.PARD(kernel="rbf"), "kernel"),
        (netid.PARD(start="warm"), "start"),
        (netid.MKL(gamma=0), "gamma"),
        (netid.MKL(solver="newton"), "solver"),
    ],
)
def test_bad_options_are_named(data, estimator, cause):
    with pytest.raises(netid.InputError, match=cause):
        estimator.fit(*data[:2])
