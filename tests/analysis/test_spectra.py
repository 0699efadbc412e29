from dataclasses import replace

import numpy as np
import pandas as pd

import netid


def test_spectra_are_gewekes_measure_for_a_pair_with_feedback(as_statsmodels):
    values = np.random.default_rng(0).standard_normal((4000, 2))
    for t in range(2, len(values)):
        values[t] += [[0.7, -0.2], [0, 0.3]] @ values[t - 1] + [0, 0.5 * values[t - 2, 0]]
    network = netid.infer(pd.DataFrame(values * [1, 30], columns=["a", "b"]))
    network = replace(network, shock_correlation=np.eye(2))
    result, peer = netid.spectra(network, 4096), as_statsmodels(network)
    waves = np.exp(-2j * np.pi * np.outer(result.strength.index, np.arange(301)))
    transfer = np.einsum("fk,kij->fij", waves, peer.ma_rep(300))
    power = np.abs(transfer) ** 2 * peer.sigma_u.diagonal()
    np.testing.assert_allclose(
        result.strength["a", "b"], np.log(power[:, 1].sum(axis=1) / power[:, 1, 1]), 1e-5
    )
    link = result.gain["a", "b"] * np.exp(1j * result.phase["a", "b"])
    np.testing.assert_allclose(link, transfer[:, 1, 0] / transfer[:, 0, 0])
    assert result.bands().iloc[0]["slow"] > result.bands().iloc[0]["fast"] and len(result.table()) == 2 * 4096
