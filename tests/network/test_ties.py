"""Which pairs are tied within a sample, and when a tie has a direction."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netid
from netid import simulate
from netid.network.ties.candidates import partial_correlation
from netid.network.ties.equations import unexplained
from netid.network.ties.noise import departures
from netid.regression.stepwise import stepwise


def chain(noise):
    """White channels, each of which drives the next at once."""
    for later in range(1, len(noise)):
        noise[later] += 0.7 * noise[later - 1]
    return pd.DataFrame(noise.T, columns=list("cadbe"[: len(noise)]))


def directed(network):
    return {(tie.source, tie.target) for tie in network.ties.itertuples() if tie.directed}


def test_a_white_gaussian_chain_shows_no_direction():
    network = netid.infer(chain(np.random.default_rng(0).standard_normal((5, 1500))))
    assert len(network.ties) == 4 and not directed(network)


def test_noise_that_is_not_gaussian_shows_it():
    network = netid.infer(chain(np.random.default_rng(0).laplace(size=(4, 1500))))
    assert directed(network) >= {("c", "a"), ("a", "d"), ("d", "b")}


def test_two_causes_of_one_effect_are_not_tied():
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((1500, 8)), columns=list("abcdefgh"))
    network = netid.infer(frame.assign(c=frame["a"] + frame["b"] + frame["c"]))
    assert len(network.ties) == 2 and directed(network) == {("a", "c"), ("b", "c")}


def test_shared_turbulence_is_no_tie():
    rng = np.random.default_rng(0)
    sizes = np.exp(np.repeat(rng.standard_normal(30), 50))
    values = rng.standard_normal((1500, 12)) * sizes[:, None]
    assert np.count_nonzero(np.abs(np.triu(np.corrcoef(values.T), 1)) > 3.3 / np.sqrt(1500)) >= 4  # p < 0.001
    assert len(netid.infer(values).ties) <= 1


def test_gaps_give_no_direction():
    frame = chain(np.random.default_rng(0).standard_normal((2, 3000)))
    frame.iloc[500:1700, 0] = np.nan
    assert netid.infer(frame).ties["directed"].tolist() == [False]


def test_the_order_and_units_of_columns_do_not_matter():
    case = simulate.within_sample(seed=1, channels=8)
    network = netid.infer(case.frame, instant=True)
    other = netid.infer(case.frame.iloc[:, ::-1] * 10.0 ** np.arange(8))
    pd.testing.assert_frame_equal(network.ties, other.ties, rtol=1e-2)
    assert len(directed(network)) > 1
    assert simulate.score(network.graph, case.truth).wrong <= 1


def test_a_record_of_every_third_sample_gets_directions():
    case = simulate.subsampled()
    assert len(directed(netid.infer(case.frame, linear=True)) & case.truth.edges) >= 10


def test_partial_correlation_is_that_of_what_the_others_leave():
    series = np.random.default_rng(0).standard_normal((4, 4)) @ np.random.default_rng(1).standard_normal(
        (4, 99)
    )
    first, second = (unexplained(series[[2, 3, each]]) for each in (0, 1))
    expected = first @ second / np.linalg.norm(first) / np.linalg.norm(second)
    assert partial_correlation(series @ series.T, 0)[0, 1] == pytest.approx(expected, abs=1e-5)


def test_negentropy_is_near_that_of_known_laws():
    def negentropy(noise):
        return np.sum(departures(noise) ** 2) / 2

    rng = np.random.default_rng(0)
    assert negentropy(rng.standard_normal(50_000)) < 2e-4
    assert negentropy(rng.laplace(size=50_000)) == pytest.approx(0.5 * np.log(np.pi / np.e), abs=0.025)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_stepwise_scores_as_least_squares_does_and_no_step_improves_it(seed):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((60, 6)) + rng.standard_normal((60, 1))
    y, groups = x @ rng.choice([0, 0.6], 6) + rng.standard_normal(60), np.array([0, 0, 1, 1, 2, 3])

    def score(chosen):
        left = y - x[:, chosen] @ np.linalg.lstsq(x[:, chosen], y)[0]
        return -30 * np.log(left @ left / (y @ y)) - 2 * chosen.sum() - 1.5 * len(set(groups[chosen]) - {0})

    both = np.column_stack([x, y])
    found, chosen = stepwise(
        both.T @ both, 60.0, np.full(6, 2.0), groups, 1.5, np.ones(6, bool), rng.random(6) < 0.5
    )
    assert found == pytest.approx(score(chosen), abs=1e-6)
    assert all(score(chosen ^ step) < found + 1e-5 for step in np.eye(6, dtype=bool))
