import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netid
from netid import theory


@pytest.mark.parametrize(
    ("s", "method", "gamma", "expected"),
    [
        (0.005, "pard", 0, (0.6827, 0.001666, 0.005076)),
        (0.005, "pard", 20, (0.7267, 0.001100, 0.006200)),
        (0.005, "pard", 100, (0.8427, 0.000401, 0.01039)),
        (0.005, "mkl", 5, (0.1769, 0.003451, 0.005250)),
        (0.005, "mkl", 20, (0.3453, 0.002314, 0.006000)),
        (0.005, "mkl", 100, (0.6827, 0.000753, 0.01000)),
        (0.1, "pard", 0, (0.6827, 0.03333, 0.1383)),
        (0.1, "pard", 5, (0.8427, 0.008019, 0.2454)),
        (0.1, "mkl", 5, (0.6827, 0.01507, 0.1962)),
    ],
)
def test_two_scalar_groups_give_the_reference_values(s, method, gamma, expected):
    risks = [theory.orthogonal_risk(theta, s, gamma, method) for theta in (0, 1)]
    assert [theory.zero_probability(0, s, gamma, method), *risks] == pytest.approx(expected, rel=1e-3)


def test_two_groups_of_ten_give_the_reference_values():
    for method, gamma, risk in (("pard", 0, 0.385), ("mkl", 10, 0.456)):
        assert theory.zero_probability(np.zeros(10), 0.5, gamma, method) == pytest.approx(0.5595, abs=1e-4)
        assert theory.orthogonal_risk(np.ones(10), 0.5, gamma, method) / 10 == pytest.approx(risk, abs=2e-3)


@pytest.mark.parametrize(("s", "gamma"), [(0.005, 0), (0.005, 100), (0.1, 0), (0.1, 5)])
def test_at_equal_sparsity_pard_shrinks_the_true_group_less(s, gamma):
    matched = theory.matching_gamma(gamma, 1, s)
    assert theory.zero_probability(0, s, matched, "mkl") == pytest.approx(
        theory.zero_probability(0, s, gamma)
    )
    assert theory.orthogonal_risk(1, s, gamma) < theory.orthogonal_risk(1, s, matched, "mkl")
    assert theory.orthogonal_risk(0, s, gamma) > theory.orthogonal_risk(0, s, matched, "mkl")


@pytest.mark.parametrize("method", ["pard", "mkl"])
def test_quadrature_agrees_with_simulation(method):
    theta, s, gamma = np.array([0.5, -0.3, 0.1]), 0.1, 4.0
    ls = theta + np.sqrt(s) * np.random.default_rng(0).standard_normal((200_000, 3))
    scale = theory.orthogonal_lambda(np.sum(ls**2, axis=1), 3, s, gamma, method)[:, None]
    errors = np.sum((ls * scale / (scale + s) - theta) ** 2, axis=1)
    assert theory.orthogonal_risk(theta, s, gamma, method) == pytest.approx(errors.mean(), rel=0.01)
    assert theory.zero_probability(theta, s, gamma, method) == pytest.approx(np.mean(scale == 0), abs=0.005)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 999), st.integers(1, 5), st.floats(0.01, 50), st.sampled_from(["ard", "pard", "mkl"]))
def test_estimators_meet_the_closed_forms(seed, size, gamma, kind):
    rng, rows, noise = np.random.default_rng(seed), 30, 2.0
    design = np.linalg.qr(rng.standard_normal((rows, 3 * size)))[0] * np.sqrt(rows)
    y = design @ (rng.standard_normal(3 * size) * np.repeat([0, 0.3, 2], size)) + rng.normal(
        0, noise**0.5, rows
    )
    gamma, method = (0.0, "pard") if kind == "ard" else (gamma, kind)
    fitted = getattr(netid, method.upper())(size, gamma, noise, fit_intercept=False).fit(design, y)

    ls, s = (design.T @ y / rows).reshape(3, size), noise / rows
    scale = theory.orthogonal_lambda(np.sum(ls**2, axis=1), size, s, gamma, method)
    np.testing.assert_allclose(fitted.lambda_, scale, rtol=1e-8)
    np.testing.assert_allclose(fitted.coef_, (ls.T * scale / (scale + s)).T.ravel(), rtol=1e-8)


@pytest.mark.parametrize(
    "arguments", [(0, 0.1, 0, "mkl"), (0, 0.1, -1, "pard"), (0, 0, 1, "pard"), (0, 0.1, 1, "lasso")]
)
def test_meaningless_arguments_are_refused(arguments):
    with pytest.raises(netid.InputError):
        theory.zero_probability(*arguments)
