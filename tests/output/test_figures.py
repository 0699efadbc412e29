import xml.etree.ElementTree as ET

import pytest

import netid
from netid.output.figures import write_node
from netid.plot.canvas import literal


def texts(path):
    return ["".join(text.itertext()) for text in ET.parse(path).iterfind(".//{*}text")]


@pytest.mark.parametrize("figure", ["network", "matrix"])
def test_names_stay_text_in_svg(tmp_path, awkward, figure):
    netid.write(awkward, tmp_path / "graph.svg", figure=figure)
    assert {*awkward.channels, "set aside"} <= set(texts(tmp_path / "graph.svg"))


@pytest.mark.parametrize("pooled", [True, False])
def test_a_node_sheet_has_each_filter(tmp_path, make, pooled):
    network = make(["$a_b$", "_x", r"$\broken{$"], {(0, 1): 0.3, (2, 1): -0.1}, pooled=pooled)
    write_node(network["_x"], network.record, tmp_path / "node.svg")
    found = texts(tmp_path / "node.svg")
    assert {"$a_b$ → _x", r"$\broken{$ → _x", "its own past → _x", "delay (min)"} <= set(found)
    assert ("filter, 95 % band" in found) == pooled


def test_no_edges_is_said(tmp_path, make):
    for figure in ("network", "matrix"):
        netid.write(make([0, 1], {}), tmp_path / "graph.svg", figure=figure)
        assert any(text.startswith("No edge") for text in texts(tmp_path / "graph.svg"))


@pytest.mark.filterwarnings("error")
def test_an_installed_font_draws_other_scripts(tmp_path, awkward):
    if len(literal("温度")["fontfamily"]) == 1:
        pytest.skip("no Chinese font is installed")
    netid.write(awkward, tmp_path / "graph.png")
    assert (tmp_path / "graph.png").read_bytes().startswith(b"\x89PNG")


def test_a_missing_font_gets_one_warning(tmp_path, awkward, monkeypatch):
    monkeypatch.setattr("netid.plot.canvas._installed", list)
    with pytest.warns(UserWarning, match="No installed font has 度 温") as caught:
        netid.write(awkward, tmp_path / "graph.png")
    assert len(caught) == 1
