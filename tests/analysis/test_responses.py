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
