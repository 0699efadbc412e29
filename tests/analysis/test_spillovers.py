from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.api import VAR

import netid
from netid.analysis.common import dynamics

DY2012 = Path(__file__).parents[3] / "shared" / "files" / "dy2012.csv"


def decomposition(process, horizon):
    covariance = np.asarray(process.sigma_u)
    explained = ((process.ma_rep(horizon - 1) @ covariance) ** 2).sum(axis=0) / covariance.diagonal()
    return explained.T / process.mse(horizon)[-1].diagonal()


@pytest.mark.parametrize("cells", [1, 1 << 21])
def test_the_decomposition_agrees_with_statsmodels(network, cells, monkeypatch, as_statsmodels):
    monkeypatch.setattr(dynamics, "_BATCH_CELLS", cells)
    expected = decomposition(as_statsmodels(network), 7)
    np.testing.assert_allclose(netid.spillovers(replace(network, record=None), 7).decomposition, expected)


def test_least_squares_agrees_with_statsmodels(frame):
    result = netid.spillovers(frame.assign(dead=1.0), 10, var=3)
    np.testing.assert_allclose(result.decomposition, decomposition(VAR(frame).fit(3), 10))


@pytest.mark.skipif(not DY2012.exists(), reason="the paper's data is not here")
def test_the_published_total():
    assert round(netid.spillovers(DY2012, 10, var=4).total, 1) == 12.6
    assert netid.spillovers(DY2012).total == pytest.approx(netid.spillovers(DY2012, var=10).total, abs=1)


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


def test_bad_input_is_refused_by_name(network, frame):
    for call, message in [
        (lambda: netid.responses(network, shock="big"), "shock"),
        (lambda: netid.responses(network, sources=["c9"]), "c9"),
        (lambda: netid.spectra(frame), "network first"),
        (lambda: netid.spillovers(network, 0), "horizon"),
        (lambda: netid.spillovers(frame, var=400), "Too few"),
        (lambda: netid.spillovers(replace(network, record=None), var=2), "needs data"),
        (lambda: netid.spectra(network, 1), "points"),
    ]:
        with pytest.raises(netid.InputError, match=message):
            call()


def test_the_cholesky_form_agrees_with_statsmodels(frame):
    result = netid.spillovers(frame, 6, var=2, shock="orthogonal")
    np.testing.assert_allclose(result.decomposition.T, VAR(frame).fit(2).fevd(6).decomp[:, -1], atol=1e-7)
    assert result.contemporaneous == pytest.approx(netid.spillovers(frame, 1, 2, "orthogonal").total)


def test_weak_links_count_also_in_a_saved_model_and_chance_does_not(tmp_path):
    shocks, *others = np.random.default_rng(0).standard_normal((3, 1000, 8))
    alone = [netid.spillovers(each) for each in (shocks, *others)]
    assert np.mean([each.total - each.contemporaneous for each in alone]) < 0.3
    signs = np.random.default_rng(1).choice([-0.05, 0.05], (8, 8)) * (1 - np.eye(8))
    network = netid.infer(pd.DataFrame(shocks + np.roll(shocks, 1, axis=0) @ signs) * np.logspace(-3, 4, 8))
    whole, edges_only = netid.spillovers(network), netid.spillovers(replace(network, record=None))
    assert edges_only.total + 0.7 < whole.total < whole.contemporaneous + 100 * 7 * 0.05**2 + 1
    assert "count as 0" in edges_only.notes[-1] and not whole.notes
    netid.write(network, tmp_path / "model.npz")
    pd.testing.assert_frame_equal(netid.spillovers(netid.load(tmp_path / "model.npz")).shares, whole.shares)
