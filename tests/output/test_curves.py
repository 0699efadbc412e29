"""Nonlinear edges in figures and files: their curves, and colours that claim no false sign."""

import xml.etree.ElementTree as ET

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import netid
from netid.output.figures import write_node
from netid.plot import colors

SHADES = {
    "level": colors.POSITIVE,
    "size": colors.EITHER,
    "$$a^$$": colors.EITHER,
    "_<img src=x>": colors.EITHER,
    "line": colors.POSITIVE,
}


def lines(node, source, **options):
    return [line.get_data() for line in netid.plot.curve(node, source, Figure().gca(), **options).lines[1:]]


def test_a_fitted_curve_is_the_true_one_in_the_channels_units():
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 1500))
    y = np.roll(a**2 + a, 1) + np.roll(b * c + 0.5 * b, 2) + 0.3 * noise
    node = netid.infer(pd.DataFrame({"a": 5 * a + 7, "b": 0.1 * b, "c": 30 * c, "y": 100 * y}))["y"]
    ((x, drawn),) = lines(node, "a")
    usual = np.abs(x) < 10
    np.testing.assert_allclose(drawn[usual], 100 * ((x / 5) ** 2 + x / 5)[usual], atol=25)
    for (x, drawn), level in zip(lines(node, "b"), (-1, 0, 1), strict=True):
        np.testing.assert_allclose(drawn, 100 * (level + 0.5) * x / 0.1, atol=25)


def test_each_curve_has_the_filter_of_its_own_lag(bent):
    node = bent["y"]
    for which, lag, bend in ((0, 2, np.square), (1, 1, lambda x: 0.1 * np.abs(x))):
        ((x, drawn),) = lines(node, "size", which=which)
        np.testing.assert_allclose(drawn, bend(x / 0.07) + node.filters["size"][lag] * x, atol=0.003)


@pytest.mark.parametrize(
    ("source", "which", "message"),
    [("line", 0, "linearly"), ("absent", 0, "does not drive"), ("size", 2, "has 2 curves")],
)
def test_a_curve_that_is_not_there_is_refused(bent, source, which, message):
    with pytest.raises(netid.InputError, match=message):
        netid.plot.curve(bent["y"], source, which=which)


def test_the_node_sheet_has_the_curves_and_says_what_a_filter_lacks(bent, tmp_path):
    write_node(bent["y"], bent.record, tmp_path / "y.svg")
    found = {"".join(text.itertext()) for text in ET.parse(tmp_path / "y.svg").iterfind(".//{*}text")}
    assert found >= {
        "line → y",
        "size → y (linear part only)",
        "size → y, 2 samples, 30 min later (curve 1 of 2)",
        "the change in log size, from its usual value",
        "$$a^$$, from its usual value",
        "$$a^$$ low",
        "_<img src=x> high",
    }


def test_gephi_colours_an_edge_by_its_sign_only_if_its_curve_keeps_to_it(bent, tmp_path):
    netid.write(bent, tmp_path / "graph.graphml")
    edges = {source: data for source, _, data in nx.read_graphml(tmp_path / "graph.graphml").edges(data=True)}
    assert {name: "#{r:02x}{g:02x}{b:02x}".format(**data) for name, data in edges.items()} == SHADES
    assert edges["size"]["form"] == "rises with the size of the change in size"


def test_the_graph_and_the_matrix_give_such_edges_no_sign(bent):
    ax = netid.plot.network(bent, ax=Figure().gca())
    assert sorted(map(to_hex, ax.collections[0].get_colors())) == sorted(SHADES.values())
    assert "nonlinear" in ax.get_legend().get_texts()[2].get_text()
    ax = netid.plot.matrix(bent, Figure().gca())
    labels = [label.get_text() for label in ax.get_yticklabels()]
    red, green, blue, _ = ax.collections[0].get_array()[:, labels.index("y")].T
    purple = {label for label, shown in zip(labels, (red > green) & (blue > green), strict=True) if shown}
    assert purple == {name for name, shade in SHADES.items() if shade == colors.EITHER}


def test_the_summary_says_when_a_curve_is_of_a_change(bent):
    summary = bent.summary()
    assert "y rises with the size of the change in size (" in summary
    assert "y rises with level, and levels off (" in summary
