"""No analysis takes what is unknown for known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import netid
from netid.nodes.model import Diagnostics


@pytest.fixture(scope="module")
def noise():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(900, 5)), columns=list("abcde"))


def test_channels_without_a_model(noise):
    network = netid.infer(noise)
    lacking = {name: replace(network[name], diagnostics=Diagnostics()) for name in "de"}
    correlation = network.shock_correlation.copy()
    correlation[3, 4] = correlation[4, 3] = 1  # as an old model file may hold
    network = replace(network, nodes={**network.nodes, **lacking}, shock_correlation=correlation)
    spillovers, responses = netid.spillovers(network), netid.responses(network, shock="generalized")
    assert spillovers.total < 2 and list(spillovers.shares) == list("abc")
    assert responses["d"]["e"].isna().all() and responses["a"]["b"].notna().all()
    assert not responses.peaks()["target"].isin(["d", "e"]).any()
    for result in (spillovers, responses, netid.spectra(network), netid.forecast(network)):
        assert "unknown: 'd', 'e'" in " ".join(result.notes)


def test_channels_that_are_seldom_measured_share_no_shock(noise):
    frame = noise.copy()
    frame.loc[frame.index % 3 > 0, ["c", "d", "e"]] = np.nan
    network = netid.infer(frame)
    assert np.abs(network.shock_correlation - np.eye(5)).max() < 0.2 and netid.spillovers(network).total < 3
    result = netid.forecast(network, steps=3)
    assert (result.upper - result.lower).min(axis=None) > 2


def test_a_pair_that_never_overlaps(noise):
    frame = noise.copy()
    frame.loc[:460, "d"] = frame.loc[440:, "e"] = np.nan
    network = netid.infer(frame)
    spillovers, responses = netid.spillovers(network), netid.responses(network)
    assert np.isnan(spillovers.shares.loc["d", "e"]) and spillovers.total < 3
    assert spillovers.directional.notna().all(axis=None) and "Unknown" in spillovers.notes[0]
    assert responses["d"]["e"].isna().all() and (responses["a"]["b"] == 0).all()
    assert "?" in [text.get_text() for text in netid.plot.spillovers(spillovers).texts]
    assert netid.plot.responses(responses, source="d").lines
