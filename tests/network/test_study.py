import numpy as np
import pytest
from scipy.special import logsumexp

from netid.regression.greedy.dictionary import scales
from netid.terms.lags import Lags

ROWS, LAGS = 300, 4


def dense_evidence(study, rows):
    """The log Bayes factor of 0 -> 1 from the rows' covariance matrix, with the noise integrated out.

    The own past has a fixed, broad prior here; the study fits it, which moves the result a little.
    """
    values, times = study.task.prepared.values, np.arange(LAGS, ROWS)
    times = times[np.isin(times, np.arange(ROWS)[rows])]
    source, own = (np.array([series[times - lag] for lag in range(1, LAGS + 1)]).T for series in values)
    source, own, target = (each - each.mean(axis=0) for each in (source, own, values[1, times]))
    freedom, base = len(times) - 1, np.eye(len(times)) + own * 0.25 * 0.5 ** np.arange(LAGS) @ own.T

    def log_likelihood(covariance):
        misfit = target @ np.linalg.solve(covariance, target)
        return -0.5 * (np.linalg.slogdet(covariance)[1] + freedom * np.log(misfit))

    columns = [source @ shape.factor for shape in Lags.shapes(study.horizon)]
    table = [[log_likelihood(base + size * each @ each.T) for size in scales(freedom)] for each in columns]
    return logsumexp(table, b=study.hyper.prior) - log_likelihood(base)


@pytest.mark.parametrize(
    ("rows", "linked"), [(slice(0, 150), False), (slice(150, 300), True), (slice(100, 260), True)]
)
def test_evidence_in_a_range_of_rows_is_the_dense_bayes_factor(study_of, rows, linked):
    values = np.random.default_rng(0).standard_normal((ROWS, 2))
    values[150:, 1] += 0.7 * values[148:-2, 0]
    study = study_of(values)
    found = study.evidence(0, 1, rows)
    assert (found > 0) == linked and found == pytest.approx(dense_evidence(study, rows), abs=0.15, rel=0.01)
