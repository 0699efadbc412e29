import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netid.simulate.linear import MAX_RADIUS, System, garch_shocks, random_pairs

quick = settings(derandomize=True, deadline=None, max_examples=25)


def random_system(seed, channels, lags):
    rng = np.random.default_rng(seed)
    pairs = random_pairs(rng, channels, 2)
    return System(rng.uniform(0, 0.8, channels), pairs, rng.normal(0, 0.3, (len(pairs), lags)))


def companion(system):
    channels, lags = len(system.poles), system.filters.shape[1]
    top = np.zeros((channels, lags, channels))
    top[:, 0] = np.diag(system.poles)
    top[system.pairs[:, 1], :, system.pairs[:, 0]] = system.filters
    matrix = np.eye(channels * lags, k=-channels)
    matrix[:channels] = top.reshape(channels, -1)
    return matrix


systems = st.builds(random_system, st.integers(0, 999), st.integers(2, 8), st.integers(1, 25))


@quick
@given(systems)
def test_response_follows_the_companion_matrix(system):
    channels, matrix = len(system.poles), companion(system)
    shocks = np.random.default_rng(0).standard_normal((40, channels))
    state = np.zeros(len(matrix))
    for shock, row in zip(shocks, system.respond(shocks.copy()), strict=True):
        state = matrix @ state
        state[:channels] += shock
        np.testing.assert_allclose(row, state[:channels], rtol=1e-8, atol=1e-10)


@quick
@given(systems)
def test_radius_is_that_of_the_companion_matrix_and_gets_stabilised(system):
    def exact(each):
        return np.abs(np.linalg.eigvals(companion(each))).max()

    assert system.radius() == pytest.approx(exact(system), abs=2e-3)
    assert exact(system.stabilised()) <= MAX_RADIUS


@quick
@given(st.integers(2, 30))
def test_pairs_are_distinct_and_never_loops(channels):
    pairs = {tuple(pair) for pair in random_pairs(np.random.default_rng(channels), channels, 2)}
    assert len(pairs) == min(2 * channels, channels * (channels - 1))
    assert all(a != b and max(a, b) < channels for a, b in pairs)


def test_garch_shocks_are_white_but_cluster_and_share_a_factor():
    first, second = garch_shocks(np.random.default_rng(0), 20_000, 2).T
    assert abs(np.corrcoef(first[1:], first[:-1])[0, 1]) < 0.05
    assert np.corrcoef(abs(first[1:]), abs(first[:-1]))[0, 1] > 0.1
    assert np.corrcoef(first, second)[0, 1] > 0.15
