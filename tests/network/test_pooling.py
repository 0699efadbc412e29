import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, softmax
from scipy.stats import false_discovery_control

from netid.network.pooling import bayes_factors, p_values, passing_among_few, pool
from netid.nodes.task import Selection


def test_pooling_maximises_the_penalised_likelihood_of_a_mixture():
    """A z-score for each of three shapes; a link shifts one of them by one of two scales."""
    rng, pairs, sizes = np.random.default_rng(0), 600, np.array([4.0, 7.0])
    scores = rng.standard_normal((pairs, 3))
    scores[np.arange(120), rng.choice(3, 120, p=[0.7, 0.2, 0.1])] += rng.choice(sizes, 120, p=[0.8, 0.2])
    ratios, start = scores[:, :, None] * sizes - sizes**2 / 2, np.full((3, 2), 1 / 6)
    selection = Selection(0, (), (), np.arange(pairs), ratios, np.zeros(pairs), np.zeros(pairs))

    def unpacked(x):
        return np.outer(softmax([0, *x[:2]]), softmax([0, x[2]])), expit(x[3])

    def cost(x):
        """The starting prior counts as ten links, and the starting share as one link in ten pairs."""
        prior, share = unpacked(x)
        fit = np.log(1 - share + share * (np.exp(ratios) * prior).sum(axis=(1, 2))).sum()
        return -(fit + 10 * np.sum(start * np.log(prior)) + np.log(share) + 9 * np.log1p(-share))

    (prior, share), expected = pool([selection], start, 0.1), unpacked(minimize(cost, np.zeros(4)).x)
    np.testing.assert_allclose(prior, expected[0], atol=1e-3)
    assert share == pytest.approx(expected[1], abs=1e-3) and share == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("rows", [80, 1000])
def test_p_values_hold_their_level_where_there_is_no_link(rows, study_of):
    chances = []
    for seed in range(4):
        study = study_of(np.random.default_rng(seed).standard_normal((rows, 12)))
        factors = [bayes_factors(each, study.hyper) for each in study.selections]
        chances.append(p_values(np.concatenate(factors), rows))
    for level in (0.01, 0.05):
        assert level / 10 < np.sum(np.concatenate(chances) <= level) / (4 * 12 * 11) < 1.5 * level


def test_among_few_pairs_the_rule_is_benjamini_and_hochbergs():
    rng = np.random.default_rng(0)
    for _ in range(50):
        odds = rng.normal(0, 1.5, (4, 4))
        np.fill_diagonal(odds, np.nan)
        judged = ~np.isnan(odds)
        expected = (false_discovery_control(p_values(odds[judged] + 1, 80)) <= 0.05) & (odds[judged] > 0)
        assert (passing_among_few(odds, -1, 80, 0.05)[judged] == expected).all()


def test_pooling_takes_screened_values_that_differ_in_their_last_digit():
    screened = np.float32([0, -3, np.nextafter(np.float32(-3), np.float32(0))])
    selection = Selection(0, (), (), np.arange(1), np.zeros((1, 3, 2)), np.zeros(1), screened)
    prior, share = pool([selection], np.full((3, 2), 1 / 6), 0.25)
    assert prior.sum() == pytest.approx(1) and 0 < share < 0.25
