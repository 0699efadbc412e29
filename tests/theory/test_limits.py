import numpy as np
import pytest

import netid
from netid import theory
from netid.regression.kernels import Kernel

LIMITS = {
    "sum": {20: (0.464779, 2.178991), 50: (0.484479, 1.485845), 200: (0.489566, 1.127250)},
    "difference": {20: (0.512250, 0.535577), 50: (0.493159, 0.803698), 200: (0.490186, 0.950509)},
    "oscillation": {20: (0.49, 0.475), 50: (0.49, 0.49), 200: (0.49, 0.4975)},
}


@pytest.mark.parametrize("name", theory.EXAMPLES)
def test_shape_limits_are_the_reference_values(name):
    for size, expected in LIMITS[name].items():
        assert theory.shape_limit(theory.example_response(name, size)) == pytest.approx(expected, abs=1e-6)
    rho, scale = theory.shape_limit(theory.example_response(name, 1500))
    assert rho == pytest.approx(0.7**2, abs=1e-4)
    assert scale == pytest.approx(0.5 if name == "oscillation" else 1, rel=0.02)


@pytest.mark.parametrize("name", theory.EXAMPLES)
@pytest.mark.parametrize(("s", "known"), [(1e-10, True), (1e-14, True), (1e-12, False)])
def test_pard_reaches_the_limits(name, s, known):
    rng, rows = np.random.default_rng(0), 200
    design = np.linalg.qr(rng.standard_normal((rows, 20)))[0] * np.sqrt(rows)
    y = design @ theory.example_response(name, 20) + rng.normal(0, np.sqrt(s * rows), rows)
    noise = s * rows if known else None
    fitted = netid.PARD(20, noise_variance=noise, kernel="diagonal", fit_intercept=False).fit(design, y)
    assert (fitted.rho_, *fitted.lambda_) == pytest.approx(LIMITS[name][20], rel=1e3 * np.sqrt(s))


@pytest.mark.parametrize("name", theory.EXAMPLES)
def test_the_wmse_optimum_has_the_same_limits(name):
    found = theory.wmse_shape(theory.example_response(name, 20), 1e-10, weight=LIMITS[name][20][0])
    assert found == pytest.approx(LIMITS[name][20], rel=2e-4)


def test_diagonal_wmse_weights_the_error_matrix_and_is_least_at_wmse_shape():
    theta, s = theory.example_response("sum", 8), 1e-2
    errors = np.diag(theory.error_matrix(np.eye(8), theta, [2.0], s, Kernel("diagonal", 0.4)))
    assert theory.diagonal_wmse(theta, 0.4, 2.0, s, 0.6) == pytest.approx(0.6 ** np.arange(1, 9) @ errors)

    best = np.array(theory.wmse_shape(theta, s, 0.6))
    nearby = best * np.random.default_rng(0).lognormal(0, 0.2, (100, 2))
    assert min(theory.diagonal_wmse(theta, *p, s, 0.6) for p in nearby) > theory.diagonal_wmse(
        theta, *best, s, 0.6
    )


def test_a_response_that_ends_early_has_no_limit():
    with pytest.raises(netid.InputError, match="both halves"):
        theory.shape_limit([1, 0.5, 0, 0, 0, 0])
