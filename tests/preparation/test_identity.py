"""Copies and totals say what they equal, and are predicted from their parts."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import netid


@pytest.fixture(scope="module")
def frame():
    shocks = np.random.default_rng(0).normal(size=(3, 3000))
    shocks[1] -= shocks[0]  # so that the errors of a and b cancel in their sum
    a, b, c = lfilter([1], [1, -0.8], shocks)
    parts = {"a": a, "b": b, "c": c, "total": a + b, "c in F": 1.8 * c + 32, "total, out": -2 * (a + b)}
    return pd.DataFrame(parts).round(4)


@pytest.fixture(scope="module")
def network(frame):
    return netid.infer(frame)


def test_every_output_says_what_a_channel_equals(network, tmp_path):
    expected = {"total": "a + b", "c in F": "1.8 * c + 32", "total, out": "-2 * total"}
    for name in "g.graphml", "g.gexf", "r.html", "m.npz":
        netid.write(network, tmp_path / name)
    files = nx.read_graphml(tmp_path / "g.graphml"), nx.read_gexf(tmp_path / "g.gexf")
    for graph in network.graph, netid.load(tmp_path / "m.npz").graph, *files:
        assert nx.get_node_attributes(graph, "equals") == expected
        assert len(graph.edges) == len(network.edges)
    assert "total = a + b, c in F = 1.8 * c + 32" in network.summary()
    assert "It equals 1.8 * c + 32" in (tmp_path / "r.html").read_text()


def test_a_total_is_predicted_from_its_parts(network, frame, tmp_path):
    netid.write(network, tmp_path / "m.npz")
    expected = -2 * (network["a"].predict(frame, 2) + network["b"].predict(frame, 2))
    np.testing.assert_allclose(netid.load(tmp_path / "m.npz")["total, out"].predict(frame, 2), expected)


@pytest.mark.parametrize("stated", [True, False])
def test_forecasts_keep_the_identities_and_their_intervals_follow(network, frame, stated):
    if not stated:
        nodes = {
            name: replace(node, transforms=tuple(replace(each, equals=None) for each in node.transforms))
            for name, node in network.nodes.items()
        }
        network = replace(network, nodes=nodes)
    found = netid.forecast(network, frame, steps=5)
    np.testing.assert_allclose(found.mean["total"], found.mean["a"] + found.mean["b"])
    np.testing.assert_allclose(found.upper["c in F"], 1.8 * found.upper["c"] + 32)
    np.testing.assert_allclose(found.lower["total, out"], -2 * found.upper["total"], atol=1e-6)
    deviations = np.sqrt(np.cumsum(0.8 ** (2 * np.arange(5))))  # the total is an AR(1) with unit shocks
    np.testing.assert_allclose((found.upper - found.mean)["total"], 1.645 * deviations, rtol=0.1)
