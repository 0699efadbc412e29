import numpy as np
import pandas as pd
import pytest

from netid.nodes.precision import precisions
from netid.preparation.prepare import prepare
from netid.records import as_record

ROWS = 4800


def of(errors, cap=np.inf, dated=False):
    frame = pd.DataFrame(errors, pd.date_range("2024", periods=ROWS, freq="h") if dated else None)
    return precisions(prepare(as_record(frame), raw=True), 0, errors, np.ones(ROWS, bool), cap)


@pytest.fixture
def shocks():
    return np.random.default_rng(0).standard_normal(ROWS)


def test_a_constant_variance_weighs_rows_alike(shocks):
    np.testing.assert_allclose(of(shocks), 1)


def test_an_outlier_counts_as_the_cap(shocks):
    shocks[100] = 30
    precision = of(shocks, cap=9.0)
    assert precision[100] * 30**2 == pytest.approx(9, rel=0.05) and precision.mean() == pytest.approx(1)


def test_garch_errors_get_the_inverse_of_their_conditional_variance(shocks):
    variance = np.ones(ROWS)
    for t in range(1, ROWS):
        variance[t] = 0.03 + (0.13 * shocks[t - 1] ** 2 + 0.84) * variance[t - 1]
    ratios = of(shocks * np.sqrt(variance)) * variance
    assert np.std(np.log(ratios)) < 0.15 * np.std(np.log(variance))


def test_a_daily_variance_is_weighed_by_the_hour(shocks):
    variance = np.where(np.arange(24) % 8 < 2, 4.0, 1.0)
    by_hour = of(shocks * np.sqrt(np.resize(variance, ROWS)), dated=True).reshape(-1, 24).mean(axis=0)
    np.testing.assert_allclose(by_hour, 1 / variance / np.mean(1 / variance), rtol=0.3)
