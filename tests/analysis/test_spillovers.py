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
    np.testing.assert_allclose(netid.spillovers(network, 7).decomposition, expected)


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
