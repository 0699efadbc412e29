"""Each rival on the arrays of one node."""

import json

import numpy as np
import pytest
from scipy.signal import lfilter

import netid
from netid.nodes import rivals
from netid.regression.classic import pem

LAGS = 6
CHOICES = [
    ("pard", {"gamma": 0.0}),
    ("pard", {"gamma": "validate", "start": "all", "kernel": ("tc", "lag")}),
    ("mkl", {}),
    ("glar", {}),
    ("ss-glar", {}),
    ("pem", {}),
]
EACH = pytest.mark.parametrize(("method", "options"), CHOICES)
A, B, C = [1, -0.9, 0.3], [0, 1.0, 0.5], [1, 0.6, 0.2]


def record(rows, seed=0):
    """Source 1 is the target, 2 drives it, and 0 and 3 do not."""
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((rows + LAGS, 4))
    values[:, 1] = lfilter(B, A, values[:, 2]) + lfilter(C, A, 0.5 * values[:, 1])
    past = np.stack([values[LAGS - lag : -lag] for lag in range(1, LAGS + 1)], axis=2)
    return past, values[LAGS:, 1]


def fit(method, past, y, weights=None, own=1, **options):
    weights = np.ones(len(y)) if weights is None else weights
    return rivals.fit(method, past.reshape(len(y), -1), y, weights, lags=past.shape[2], own=own, **options)


def true_filters(lags):
    impulse, filters = np.eye(lags + 1)[0], np.zeros((4, lags))
    filters[1], filters[2] = -lfilter(A, C, impulse)[1:], lfilter(B, C, impulse)[1:]
    return filters


@EACH
def test_the_predictor_is_recovered(method, options):
    found = fit(method, *record(3000), **options)
    np.testing.assert_allclose(found.coef, true_filters(found.coef.shape[1]), atol=0.08)
    assert (found.std is not None) == (method == "pard")
    assert json.loads(json.dumps(found.details)) == found.details


@EACH
def test_column_order_and_unusable_rows_change_nothing(method, options):
    past, y = record(200)
    weights = np.random.default_rng(1).uniform(0.5, 2, 200)
    weights[60:70] = 0
    first = fit(method, past, y, weights, **options)
    past[60:70], y[60:70], order = np.nan, np.nan, [3, 2, 0, 1]
    second = fit(method, past[:, order], y, 4 * weights, own=3, **options)
    np.testing.assert_allclose(second.coef, first.coef[order], atol=1e-9)


@EACH
def test_rows_of_low_precision_count_little(method, options):
    past, y = record(600)
    y[::50] += 100
    found = fit(
        method, past, y, np.where(np.arange(600) % 50, 1.0, 0.0) + 1e-12 * (method != "pem"), **options
    )
    assert found.coef[2, 0] == pytest.approx(1, abs=0.1)


@EACH
@pytest.mark.filterwarnings("error")
def test_short_copied_and_empty_sources_are_fitted(method, options):
    past, y = record(15)
    past[:, 0], past[:, 3] = past[:, 2], 0
    found = fit(method, past, y, **options)
    assert np.isfinite(found.coef).all() and not found.coef[3].any()


@pytest.mark.parametrize("method", ["pard", "mkl"])
def test_a_large_gamma_gives_exact_zeros(method):
    assert fit(method, *record(500), gamma=3000.0).coef.any(axis=1).tolist() == [False, True, True, False]


def test_several_starts_report_their_disagreement():
    details = fit("pard", *record(300), gamma=0.0, start="all").details
    assert details["start_spread"] < 0.01 and details["disputed_sources"] == 0


@pytest.mark.parametrize("order", [2, "aic", "bic", "fpe", "validate"])
def test_pem_finds_the_armax_model(order):
    found = fit("pem", *record(4000), order=order)
    assert found.details["order"] == 2 or order in ("aic", "fpe", "validate")
    np.testing.assert_allclose(found.coef, true_filters(found.coef.shape[1]), atol=0.06)
    assert np.abs(true_filters(200)[:, found.coef.shape[1] :]).max() < 2e-3


def test_the_scan_of_orders_goes_on_to_a_late_link():
    past = np.lib.stride_tricks.sliding_window_view(
        np.random.default_rng(0).normal(size=(1012, 2)), 12, axis=0
    )
    past = past[:, :, ::-1]
    found = fit("pem", past[:-1], past[:-1, 0, 9] + past[1:, 1, 0], own=1)
    assert found.details["order"] >= 10 and found.coef[0, 9] == pytest.approx(1, abs=0.15)


def test_pem_reaches_a_minimum_of_errors_that_restart_in_each_run():
    past, y = record(400)
    weights = np.where(np.arange(400) == 150, 0.0, 1.0)
    model = pem.select(pem.Rows.of(past.reshape(400, -1), y, weights, LAGS), 2)

    def loss(b, c):
        equation = y - np.tensordot(past[:, :, :2], b)
        return np.mean(
            np.concatenate([lfilter([1], [1, *c], run) for run in (equation[:150], equation[151:])]) ** 2
        )

    assert model.loss == pytest.approx(loss(model.b, model.c))
    for nudge in np.random.default_rng(0).normal(0, 0.01, (50, 5, 2)):
        assert loss(model.b + nudge[:4], model.c + nudge[4]) > model.loss


def test_the_stability_check_agrees_with_the_roots():
    for c in np.random.default_rng(0).normal(0, 0.4, (200, 5)):
        assert pem._stable(c) == (np.abs(np.roots([1, *c])).max() < pem._RADIUS)


@pytest.mark.parametrize(
    ("method", "options", "cause"),
    [
        ("lasso", {}, "method must"),
        ("glar", {"gamma": 1.0}, "has no gamma"),
        ("pem", {"kernel": ("tc",)}, "has no kernel"),
        ("mkl", {"start": "all"}, "has no start"),
        ("mkl", {"order": 2}, "has no order"),
        ("mkl", {"gamma": 0}, "positive gamma"),
        ("pard", {"gamma": 0, "start": "warm"}, "start must"),
        ("ss-glar", {"kernel": ("tc", "dc")}, "one kernel"),
        ("glar", {"order": "bic"}, "order must"),
        ("glar", {"order": 7}, "raise lags"),
        ("pem", {"order": 0}, "order must"),
        ("pem", {"order": 7}, "raise lags"),
    ],
)
def test_options_that_make_no_sense_are_refused(method, options, cause):
    with pytest.raises(netid.InputError, match=cause):
        fit(method, *record(100), **options)


@pytest.mark.parametrize("method", rivals.METHODS)
def test_jobs_too_large_are_refused(method):
    with pytest.raises(netid.InputError, match="default method"):
        fit(method, np.ones((30, 1100, 4)), np.ones(30))
