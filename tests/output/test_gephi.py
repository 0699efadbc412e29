"""The files against Gephi's import rules, and GraphML against igraph's reader."""

import subprocess
import sys
import xml.etree.ElementTree as ET

import igraph
import numpy as np
import pandas as pd
import pytest

import netid

DRAWING = {"x", "y", "size", "label", "weight", "r", "g", "b"}
SPECIAL = DRAWING | {
    "z",
    "xpos",
    "ypos",
    "zpos",
    "nodelabel",
    "edgelabel",
    "edge weight",
    "color",
    "id",
    "timeset",
}
PARSERS = {"double": float, "long": int, "string": str, "boolean": lambda text: text.lower() == "true"}


def read_graphml(root):
    keys = {key.get("id"): key for key in root.iterfind("{*}key")}
    assert len({name.lower() for name in keys}) == len(root.findall("{*}key"))
    assert all(key.get("for") in ("node", "edge") for key in keys.values())
    assert len({(key.get("for"), key.get("attr.name").lower()) for key in keys.values()}) == len(keys)
    assert root.find("{*}graph").get("edgedefault") == "directed"

    def cells(item):
        found = ((keys[data.get("key")], data.text or "") for data in item)
        return item.attrib | {
            key.get("attr.name"): PARSERS[key.get("attr.type")](text) for key, text in found
        }

    return [[cells(item) for item in root.iterfind(f".//{{*}}{kind}")] for kind in ("node", "edge")]


def read_gexf(root):
    columns = {column.get("id"): column for column in root.iterfind(".//{*}attribute")}
    assert not {column.get("title").lower() for column in columns.values()} & SPECIAL
    assert root.find("{*}graph").get("defaultedgetype") == "directed"

    def cells(item):
        found = ((columns[value.get("for")], value.get("value")) for value in item.iterfind(".//{*}attvalue"))
        row = item.attrib | {column.get("title"): PARSERS[column.get("type")](text) for column, text in found}
        row |= {part: int(item.find("{*}color").get(part)) for part in "rgb"}
        if "weight" in row:
            return row | {"weight": float(row["weight"])}
        row |= {axis: float(item.find("{*}position").get(axis)) for axis in "xyz"}
        return row | {"size": float(item.find("{*}size").get("value"))}

    return [[cells(item) for item in root.iterfind(f".//{{*}}{kind}")] for kind in ("node", "edge")]


@pytest.fixture(params=[(".graphml", read_graphml), (".gexf", read_gexf)], ids=["graphml", "gexf"])
def export(request, tmp_path):
    """Write a network, check the rules, and return its nodes and edges."""
    suffix, reader = request.param

    def run(network, **options):
        path = tmp_path / f"graph{suffix}"
        netid.write(network, path, **options)
        assert b"utf-8" in path.read_bytes().splitlines()[0].lower()
        nodes, edges = reader(ET.parse(path).getroot())
        ids = [node["id"] for node in nodes]
        assert len(set(ids)) == len(network)
        assert all(name and name == name.strip() and "\n" not in name for name in ids)
        assert len({(edge["source"], edge["target"]) for edge in edges}) == len(network.edges)
        assert all(0 < np.float32(edge["weight"]) < np.inf for edge in edges)
        assert len({(node["x"], node["y"]) for node in nodes}) == len(nodes)
        assert all(node["size"] > 0 for node in nodes)
        assert max(abs(node[axis]) for node in nodes for axis in "xy") > 50
        for row in nodes + edges:
            assert all(np.isfinite(cell) for cell in row.values() if isinstance(cell, float))
            assert all(type(row[part]) is int and 0 <= row[part] <= 255 for part in "rgb")
        assert [node["label"] for node in nodes] == [str(name) for name in network.channels]
        return nodes, edges

    return run


def test_statistics_are_columns(export, awkward):
    nodes, edges = export(awkward)
    found = {(edge["source"], edge["target"]): edge for edge in edges}
    for row in awkward.edges.drop(columns=["alternatives", "form"]).to_dict("records"):
        assert row.items() <= found[row["source"], row["target"]].items()
    for node in nodes[:-1]:
        assert node["strength_out"] == pytest.approx(awkward.graph.out_degree(node["id"], "weight"))
        assert node["strength_in"] == pytest.approx(awkward.graph.in_degree(node["id"], "weight"))
        assert node["predictability"] == awkward[node["id"]].diagnostics.explained
        assert node["community"] > 0
    assert max(nodes, key=lambda node: node["size"]) == max(nodes, key=lambda node: node["strength_out"])
    assert [node["id"] for node in nodes if node["unknown_drivers"]] == ["INFLOW"]
    assert nodes[-1]["set_aside"] == "constant"
    assert "predictability" not in nodes[-1]


def test_igraph_reads_graphml(tmp_path, awkward):
    netid.write(awkward, tmp_path / "graph.graphml")
    graph = igraph.Graph.Read_GraphML(str(tmp_path / "graph.graphml"))
    assert graph.is_directed()
    assert graph.vs["label"] == awkward.channels
    read = {(edge.source_vertex["label"], edge.target_vertex["label"], edge["weight"]) for edge in graph.es}
    assert read == set(awkward.graph.edges(data="weight"))


def test_extreme_weights_survive(export, make):
    _, edges = export(make(list("abcd"), {(0, 1): 1e-60, (1, 2): -1e60, (2, 3): np.inf}, pooled=False))
    assert [edge.get("geweke") for edge in edges] == [1e-60, 1e60, None]
    assert not any("probability" in edge for edge in edges)


def test_names_that_are_no_ids(export, make):
    nodes, _ = export(make([1, "1", " 1", "", "two\nlines", ("a", 2)]))
    assert [node["id"] for node in nodes[:2]] == ["1", "1_2"]


def test_no_edges(export, make):
    nodes, edges = export(make([0, 1, 2], {}))
    assert ([node["community"] for node in nodes], edges) == ([0, 0, 0], [])


@pytest.mark.parametrize("name", ["bell\x07", "return\r", "\ufffe"])
def test_names_that_xml_cannot_hold_are_refused(export, make, tmp_path, name):
    with pytest.raises(netid.InputError, match="XML cannot keep"):
        export(make(["a", name], {}))
    assert not list(tmp_path.iterdir())


def test_user_columns_stay_data(export, make):
    table = pd.DataFrame(
        {
            "name": ["b", "a"],
            "size": [2, 1],
            "Label": ["<B>", None],
            "community": [0.5, np.inf],
            "floor": [1, "roof"],
            "Floor": [True, False],
            "key": ["B7", None],
            "networkx_key": [7, 8],
            "x": [10, 0],
            "y": [5, 0],
        }
    )
    (a, b, c), _ = export(make(list("abc")), nodes=table)
    kept = {
        "user_size": 2,
        "user_Label": "<B>",
        "user_community": 0.5,
        "floor": "1",
        "Floor_2": True,
        "key": "B7",
        "user_networkx_key": 7,
        "user_x": 10,
    }
    assert kept.items() <= b.items()
    assert not {"user_Label", "user_community"} & set(a)
    assert not set(kept) & set(c)
    assert b["x"] - a["x"] == pytest.approx(2 * (b["y"] - a["y"]), rel=1e-4)
    assert c["y"] < a["y"] < b["y"]


def test_gephi_files_load_no_drawing_library(tmp_path, awkward):
    netid.write(awkward, tmp_path / "model.npz")
    script = (
        "import sys, netid; network = netid.load('model.npz');"
        "[netid.write(network, name) for name in ('a.graphml', 'a.gexf', 'a.csv')];"
        "print(sorted({'matplotlib', 'bokeh', 'jinja2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "[]"
