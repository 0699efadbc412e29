import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from netid.analysis.common.addition import Addition, Prior


def regression(seed, rows, added, size, others=3):
    """Correlated columns, and a response to the others and to the first added one."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, others + added)) + 0.7 * rng.standard_normal((rows, 1))
    return np.column_stack([x, x[:, :others].sum(axis=1) + size * x[:, others] + rng.standard_normal(rows)])


def addition(table, priors, others=3):
    return Addition.of(table.T @ table, others, len(table), [Prior(*each) for each in priors])


def squares(table, columns):
    return np.linalg.lstsq(table[:, :columns], table[:, -1])[1][0]


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 1000), st.integers(15, 200), st.floats(0, 0.6))
def test_one_column_gives_the_p_value_of_the_f_test(seed, rows, size):
    table = regression(seed, rows, 1, size)
    statistic = (squares(table, 3) / squares(table, 4) - 1) * (rows - 4)
    exact, found = stats.f.sf(statistic, 1, rows - 4), addition(table, [(1.0, np.ones((1, 1)))]).p_value
    assert found == pytest.approx(exact, rel=0.2, abs=1e-12)


def test_the_interval_covers_the_weight_of_a_strong_link_and_chance_fits_add_nothing():
    priors, truth = [(1.0, np.eye(8))], np.log(2)
    found = []
    for seed in range(300):
        x = np.random.default_rng(seed).standard_normal((150, 12))
        x[:, -1] += x[:, 3]
        found.append([addition(x, priors).weight(quantile) for quantile in (0.025, 0.5, 0.975)])
    lower, middle, upper = np.transpose(found)
    assert 0.92 <= np.mean((lower <= truth) & (truth <= upper)) <= 0.98
    assert np.median(middle) == pytest.approx(truth, abs=0.025)


def test_the_detectable_weight_of_one_column_is_the_textbook_one():
    found = addition(regression(0, 2000, 1, 0), [(1.0, np.ones((1, 1)))]).detectable
    assert found == pytest.approx((1.96 + 0.84) ** 2 / 2000, rel=0.1)


def test_a_strong_link_gets_its_least_squares_coefficients():
    table = regression(0, 500, 2, 3.0)
    found = addition(table, [(0.5, np.eye(2, 1)), (0.5, np.eye(2))])
    assert found.coef == pytest.approx([*np.linalg.lstsq(table[:, :4], table[:, -1])[0], 0], abs=0.02)
    assert found.reduced == pytest.approx([*np.linalg.lstsq(table[:, :3], table[:, -1])[0], 0, 0])


def test_a_column_that_the_others_hold_adds_nothing():
    table = regression(0, 100, 1, 1.0)
    table[:, 3] = table[:, 0] - table[:, 1]
    found = addition(table, [(1.0, np.ones((1, 1)))])
    assert (found.p_value, found.weight(), found.detectable) == (1, 0, np.inf)


def test_more_columns_than_rows_keep_what_the_prior_favours():
    priors = [(1.0, np.diag(0.7 ** np.arange(60)))]
    assert addition(regression(0, 40, 60, 2.0), priors).p_value < 0.001
    assert addition(regression(0, 40, 60, 0.0), priors).p_value > 0.05
