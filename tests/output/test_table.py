import csv
import io

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import netid
from netid.output import table_bytes, write_table


def test_the_edge_table_reads_back_exactly(tmp_path, make):
    network = make(["a", "b,c", 'd "e"', "温度"])
    netid.write(network, tmp_path / "edges.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "edges.csv"), network.edges)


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
