from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.api import VAR
from statsmodels.tsa.vector_ar.var_model import VARProcess

import netid
from netid import simulate
from netid.analysis import dynamics

DY2012 = Path(__file__).parents[3] / "shared" / "files" / "dy2012.csv"


def as_statsmodels(network):
    nodes = network.nodes.values()
    sizes, lags = np.sqrt([node.noise_variance for node in nodes]), max(node.lags for node in nodes)
    filters = [node.filters.reindex(range(1, lags + 1), fill_value=0) for node in nodes]
    return VARProcess(
        np.transpose(filters, (1, 0, 2)), None, network.shock_correlation * np.outer(sizes, sizes)
    )


def decomposition(process, horizon):
    covariance = np.asarray(process.sigma_u)
    explained = ((process.ma_rep(horizon - 1) @ covariance) ** 2).sum(axis=0) / covariance.diagonal()
    return explained.T / process.mse(horizon)[-1].diagonal()


@pytest.fixture(scope="module")
def frame():
    return simulate.nuisance("gaps", channels=6, samples=900).frame.ffill().bfill() * np.logspace(-1, 2, 6)


@pytest.fixture(scope="module")
def network(frame):
    return netid.infer(frame)


@pytest.mark.parametrize("cells", [1, 1 << 21])
def test_responses_and_decomposition_agree_with_statsmodels(network, cells, monkeypatch):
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
    np.testing.assert_allclose(netid.spillovers(network, 7).decomposition, decomposition(peer, 7))


def test_growth_is_the_spectral_radius(network):
    roots = np.abs(
        np.linalg.eigvals(
            np.vstack([np.hstack(list(coefs := as_statsmodels(network).coefs)), np.eye(6 * len(coefs))[:-6]])
        )
    )
    assert dynamics.Dynamics.of(network).growth() == pytest.approx(roots.max(), abs=0.01)


def test_least_squares_agrees_with_statsmodels(frame):
    result = netid.spillovers(frame.assign(dead=1.0), 10, var=3)
    np.testing.assert_allclose(result.decomposition, decomposition(VAR(frame).fit(3), 10))


@pytest.mark.skipif(not DY2012.exists(), reason="the paper's data is not here")
def test_the_published_total():
    assert round(netid.spillovers(DY2012, 10, var=4).total, 1) == 12.6


def test_tables_add_up_and_point_from_source_to_target():
    values = np.random.default_rng(0).standard_normal((3000, 2))
    values[2:, 1] += values[:-2, 0]
    network = netid.infer(pd.DataFrame(values, columns=["pump", "tank"]).assign(dead=0.0))
    result, responses = netid.spillovers(network), netid.responses(network, 4)
    np.testing.assert_allclose(result.shares, [[100, 50], [0, 50]], atol=3)
    np.testing.assert_allclose(result.directional["net"], [50, -50], atol=3)
    assert result.table().iloc[-1, -1] == result.total == pytest.approx(25, abs=2)
    assert result.contemporaneous == pytest.approx(netid.spillovers(network, 1).total)
    assert responses.peaks()[["source", "target", "step"]].to_numpy().tolist() == [["pump", "tank", 2]]
    table = responses.table().set_index(["source", "target", "step"])["response"]
    assert table["pump", "tank", 2] == responses["pump"].loc[2, "tank"] == pytest.approx(1, abs=0.06)


def test_spectra_are_gewekes_measure_for_a_pair_with_feedback():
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


def test_an_unstable_system_is_named(network):
    coef = network["c0"].coef.copy()
    coef[0, 0] = 2
    wild = replace(network, nodes=dict(network.nodes) | {"c0": replace(network["c0"], coef=coef)})
    for analysis in (netid.responses, netid.spillovers):
        assert "unstable" in analysis(wild).notes[0]
        with pytest.raises(netid.InputError, match="unstable"):
            analysis(wild, 2000)


def test_bad_input_is_refused_by_name(network, frame):
    for call, message in [
        (lambda: netid.responses(network, shock="big"), "shock"),
        (lambda: netid.responses(network, sources=["c9"]), "c9"),
        (lambda: netid.responses(frame), "network first"),
        (lambda: netid.spillovers(network, 0), "horizon"),
        (lambda: netid.spillovers(frame, var=400), "Too few"),
        (lambda: netid.spillovers(replace(network, record=None), var=2), "needs data"),
        (lambda: netid.spectra(network, 1), "points"),
    ]:
        with pytest.raises(netid.InputError, match=message):
            call()
