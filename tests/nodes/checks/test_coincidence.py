import numpy as np
import pytest
from scipy.stats import poisson

from netid.nodes.checks.coincidence import coincidence, largest_event


def evidence(source, target, tied):
    """The log likelihood ratio of least squares, and what it is worth."""
    effect = np.polyfit(source, target, 1)[0] * (source - source.mean())
    errors = target - target.mean() - effect
    gaussian = 0.5 * len(target) * np.log(target.var() / errors.var())
    return gaussian, gaussian / coincidence(effect, errors, np.ones(len(target)), tied)


@pytest.mark.parametrize("size", [0.1, 0.3, 1.0])
def test_gaussian_errors_keep_their_evidence(size):
    source, errors = np.random.default_rng(0).standard_normal((2, 2000))
    gaussian, worth = evidence(source, size * source + errors, False)
    assert worth == gaussian


@pytest.mark.parametrize("hits", [3, 6, 12])
def test_rare_counts_get_half_the_poisson_deviance(hits):
    """Of 50 events, so many meet one of the target's 50, where chance gives a quarter of one."""
    source, target = np.zeros((2, 10_000))
    source[:50] = target[50 - hits : 100 - hits] = 1
    gaussian, worth = evidence(source, target, True)
    expected = poisson.logpmf(hits, hits) - poisson.logpmf(hits, 0.25)
    assert gaussian > 2 * expected
    assert worth == pytest.approx(expected / 0.9, rel=0.1)  # a bound within a tenth counts in full


def test_the_largest_event_is_a_share_of_the_fall_in_squared_error():
    rng = np.random.default_rng(0)
    effect, errors, precision = rng.standard_normal(200), rng.standard_normal(200), rng.uniform(0.5, 2, 200)
    added = effect - np.average(effect, weights=precision)
    gains = precision * ((errors + added) ** 2 - errors**2)
    expected = np.convolve(gains, np.ones(10))[:200].max() / gains.sum()
    assert largest_event(effect, errors, precision, 10) == pytest.approx(expected)
