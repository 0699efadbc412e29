import numpy as np
import pytest

import netid
from netid.analysis.common import dynamics


@pytest.mark.parametrize("cells", [1, 1 << 21])
def test_responses_agree_with_statsmodels(network, cells, monkeypatch, as_statsmodels):
    monkeypatch.setattr(dynamics, "_BATCH_CELLS", cells)
    peer = as_statsmodels(network)
    moving, sizes = peer.ma_rep(25), np.sqrt(peer.sigma_u.diagonal())
    expected = {
        "unit": moving,
        "own": moving * sizes,
        "generalized": moving @ peer.sigma_u / sizes,
        "orthogonal": peer.orth_ma_rep(25),
    }
    for shock, values in expected.items():
        np.testing.assert_allclose(
            netid.responses(network, 25, shock=shock).values, values.swapaxes(1, 2), atol=1e-6
        )
    summed = netid.responses(network, 25, "c2", "unit", cumulative=True)
    np.testing.assert_allclose(summed["c2"], moving[:, :, 2].cumsum(axis=0), atol=1e-9)


def test_a_band_allows_for_a_tap_too_faint_to_be_found():
    values = np.random.default_rng(0).standard_normal((1000, 2))
    values[3:, 1] += 0.8 * values[:-3, 0]
    network = netid.infer(values)
    lower, upper = netid.responses(network, 3, shock="unit").band(0)
    assert network[1].std[1, 0] == 0 and 0.05 < upper[1][1] - lower[1][1] < 0.1


def test_notes_name_the_channels_that_are_not_in_their_own_units():
    prices = np.exp(0.01 * np.random.default_rng(0).standard_normal((300, 2)).cumsum(axis=0))
    network = netid.infer(prices, transform={"*": "log-diff"})
    logs, changes = netid.responses(network).notes
    assert "logarithm" in logs and "change" in changes
    assert netid.responses(network, cumulative=True).notes == (logs,)
