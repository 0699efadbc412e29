"""Twins, unmeasured drivers and possible links in files and figures."""

import networkx as nx
import pandas as pd
import pytest

import netid

DRIVER = "driver 1 (unmeasured)*"


@pytest.mark.parametrize("places", [None, pd.DataFrame({"name": ["a", "y"], "x": [0, 1], "y": [0, 2]})])
@pytest.mark.parametrize(("suffix", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_only_a_driver_that_leads_is_a_node_and_it_is_marked(hedged, tmp_path, suffix, read, places):
    netid.write(hedged, tmp_path / f"graph.{suffix}", nodes=places)
    graph = read(tmp_path / f"graph.{suffix}")
    assert dict(graph.nodes(data="unmeasured")) == dict.fromkeys(hedged, False) | {DRIVER: True}
    links = {
        target: (data["lag"], data["weight"], data["unmeasured"]) for target, data in graph[DRIVER].items()
    }
    assert links == {"a": (0, 0.5, True), "<b>twin</b>": (0, 0.4, True), "late": (2, 0.2, True)}
    assert graph["a"]["y"]["alternatives"] == "<b>twin</b>" and not graph["a"]["y"]["unmeasured"]
    assert list(hedged.graph) == hedged.channels and list(hedged.graph.edges) == [("a", "y")]


def test_the_figure_draws_the_driver_and_explains_it(hedged):
    ax = netid.plot.network(hedged)
    lines, _, nodes = ax.collections
    assert len(lines.get_segments()) == 4 and len(nodes.get_paths()) == 6
    assert DRIVER in [text.get_text() for text in ax.texts]
    assert "shows an unmeasured driver first" in [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_model_file_keeps_them(hedged, tmp_path):
    netid.write(hedged, tmp_path / "model.npz")
    loaded = netid.load(tmp_path / "model.npz")
    for table in ("edges", "drivers", "possible"):
        pd.testing.assert_frame_equal(getattr(loaded, table), getattr(hedged, table))
    assert loaded.summary() == hedged.summary()


def test_the_summary_says_them(hedged):
    lines = hedged.summary().splitlines()
    assert lines[-6].startswith("  one of a, <b>twin</b> drives y: after a rises, y rises")
    assert lines[-4].startswith("  driver 1: a, <b>twin</b> show it first; late follows after 2 samples")
    assert lines[-3] == "  driver 2: y, a show it within one sample"
    assert lines[-1] == "  <b>twin</b> may drive late, but it rests on one event"
