import codecs
import csv
import io

import networkx as nx
import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import netid
from netid.cli.names import read_pairs
from netid.output import table_bytes, write_table
from netid.plot.attributes import read_attributes


def test_the_edge_table_reads_back_exactly(tmp_path, make):
    network = make(["a", "b,c", 'd "e"', "温度"])
    netid.write(network, tmp_path / "edges.csv")
    table = pd.read_csv(tmp_path / "edges.csv")
    assert table.pop("alternatives").isna().all() and table.pop("form").isna().all()
    pd.testing.assert_frame_equal(table, network.edges.drop(columns=["alternatives", "form"]))
    assert table_bytes(pd.DataFrame({"alternatives": [("=a", "b")]})) == b'alternatives\r\n"\'=a, b"\r\n'


def test_a_table_beyond_ascii_is_marked_for_excel_and_netid_reads_it_back(tmp_path, make):
    names, path = ["inside °C", "outside °C", "温度"], tmp_path / "table.csv"
    network = make(names)
    netid.write(network, path)
    assert path.read_bytes().startswith(codecs.BOM_UTF8 + b"source,")
    assert set(read_pairs(str(path), names, "allow")) == set(network.graph.edges)
    write_table(pd.DataFrame({"name": names, "floor": [1, 2, 3]}), path)
    assert list(read_attributes(path, names)["floor"]) == [1, 2, 3]
    write_table(network.record.frame.reset_index(drop=True), path)
    assert list(netid.read(path).frame.columns) == names
    assert table_bytes(make(["a", "b"]).edges).startswith(b"source,")


def test_headings_and_index_are_not_formulas_but_numbers_stay_numbers(tmp_path):
    write_table(pd.DataFrame({"=a": [-1.5], "b": [-2]}, pd.Index(["@c"], name="+d")), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text().splitlines() == ["'+d,'=a,b", "'@c,-1.5,-2"]


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.text('=+-@\t\r\n,;" a1', min_size=1, max_size=5), min_size=1, max_size=4))
def test_no_text_becomes_a_formula_or_another_cell(names):
    text = table_bytes(pd.DataFrame({"name": names, "value": -1})).decode()
    rows = list(csv.reader(io.StringIO(text, newline="")))[1:]
    assert [(cell.removeprefix("'"), value) for cell, value in rows] == [(name, "-1") for name in names]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) or cell[0] in "\t\r" for cell, _ in rows)


def test_taps_that_cancel_give_a_gain_of_exactly_0(tmp_path, make):
    network = make(["a", "b"], {(0, 1): 0.4})
    network["b"].coef[1] = np.pad([0.1, 0.2, -0.3], (0, network["b"].lags - 3))
    assert network["b"].coef[1].sum() > 0 == network.edges["gain"][0]
    netid.write(network, tmp_path / "edges.csv")
    netid.write(network, tmp_path / "edges.graphml")
    assert pd.read_csv(tmp_path / "edges.csv")["gain"].tolist() == [0]
    assert [gain for *_, gain in nx.read_graphml(tmp_path / "edges.graphml").edges(data="gain")] == [0]
