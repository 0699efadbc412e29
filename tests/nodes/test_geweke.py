"""The Kalman filter of one source, against a long autoregression of the other channels' exact covariances."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from netid.nodes.geweke import HiddenSource

POINTS, ORDER = 4096, 60


def reduced_model(taps, covariance, count):
    """For a VAR (lags, target, source) without its first channels: the measure and spectrum for the next."""
    waves = np.exp(-1j * np.pi * np.outer((np.arange(POINTS) + 0.5) / POINTS, np.arange(ORDER + 1)))
    transfer = np.linalg.inv(np.eye(count + 2) - np.einsum("fk,kij->fij", waves[:, 1 : len(taps) + 1], taps))[
        :, count:
    ]
    power = transfer @ covariance @ transfer.conj().transpose(0, 2, 1)
    lagged = np.einsum("fk,fij->kij", waves.conj(), power).real / POINTS
    whole = np.block(
        [[lagged[b - a] if b >= a else lagged[a - b].T for b in range(ORDER + 1)] for a in range(ORDER + 1)]
    )
    error = np.append([1, 0], -np.linalg.solve(whole[2:, 2:], whole[2:, 0]))
    measure = np.log(error @ whole @ error / covariance[count, count])
    from_shock = np.einsum(
        "fi,fi->f", waves @ error.reshape(-1, 2), transfer @ covariance[count] / covariance[count, count]
    )
    return measure, measure - 2 * np.log(np.abs(from_shock))


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 4), st.integers(1, 3))
def test_measure_and_spectrum_follow_their_definitions(seed, lags, count):
    rng = np.random.default_rng(seed)
    taps = rng.uniform(-0.3, 0.3, (lags, count + 2, count + 2)) / (lags * np.sqrt(count))
    covariance = np.corrcoef(rng.normal(size=(count + 2, 12 * count)))
    filters = taps[:, :, :count].swapaxes(0, 1).reshape(count + 2, -1)
    hidden = HiddenSource.of(filters, np.linalg.inv(covariance), 1000, count)
    measure, spectrum = reduced_model(taps, covariance, count)
    np.testing.assert_allclose(hidden.measures(filters[[count]]), measure, atol=1e-8)
    np.testing.assert_allclose(hidden.spectrum(filters[count], POINTS), spectrum, atol=1e-7)


def test_a_source_that_nothing_observes_may_wander_or_explode():
    for pole in (1.0, 1.05):
        own = np.array([[pole, 0.0]])
        assert 5 < HiddenSource.of(own, np.eye(1), 5000).measures(own)[0] < np.inf
