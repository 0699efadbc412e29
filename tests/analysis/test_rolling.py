from itertools import pairwise
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

import netid
from netid.cli import program

NAMES = ["R&D <a>", "=b", "$c$", "d"]


@pytest.fixture(scope="module")
def frame():
    values = netid.simulate.switching(seed=1, channels=4, samples=2400, size=0.6).frame.to_numpy()
    return pd.DataFrame(values, pd.date_range("2024-01-01", periods=2400, freq="h", name="time"), NAMES)


@pytest.fixture(scope="module")
def result(frame):
    return netid.rolling(frame, "25D", 300, lags=3)


def test_each_window_is_a_fit_of_its_rows(frame, result):
    assert result.windows["first_row"].tolist() == list(range(0, 1801, 300))
    assert result.windows["end"].iloc[-1] == frame.index[-1]
    expected = netid.infer(frame[600:1200], lags=3).edges
    found = result.edges[result.edges["window"] == 2]
    pd.testing.assert_frame_equal(found[expected.columns].reset_index(drop=True), expected)
    assert result.windows["edges"].sum() == len(result.edges) == (result.weights > 0).sum().sum()


@pytest.mark.parametrize("options", [{"window": 500}, {"forgetting": 0.998}])
def test_the_switching_links_lead_the_changes(frame, options):
    result = netid.rolling(frame, lags=3, **options)
    on, off = (NAMES[0], NAMES[1]), (NAMES[2], NAMES[3])
    assert set(result.changes.index[:2]) == {on, off}
    assert (result.weights[on].iloc[[0, -1]] > 0).tolist() == [False, True]
    assert (result.weights[off].iloc[[0, -1]] > 0).tolist() == [True, False]
    assert "$c$ -> d" in result.summary()


def test_an_outage_is_unknown_not_absent(frame):
    holed = frame.copy()
    holed.iloc[600:1200] = 3.0
    holed.iloc[1200:1800, 0] = 3.0
    result = netid.rolling(holed, 600, 600, lags=3)
    assert result.networks[1] is None and "vary" in result.windows["note"][1]
    assert result.weights[NAMES[0], NAMES[1]].isna().tolist() == [False, True, True, False]
    assert "Not fitted: 1 window." in result.summary()


def test_gexf_keeps_gephis_rules(result, tmp_path):
    netid.write(result, tmp_path / "a.gexf")
    graph = ElementTree.parse(tmp_path / "a.gexf").find("{*}graph")
    assert (graph.get("mode"), graph.get("timeformat")) == ("dynamic", "dateTime")
    assert graph[0].attrib == {"class": "edge", "mode": "dynamic"} and graph[0][0].get("id") == "weight"
    assert [node.get("label") for node in graph.findall(".//{*}node")] == NAMES
    for edge in graph.findall(".//{*}edge"):
        weights = result.weights[edge.get("source"), edge.get("target")]
        spells = [(s.get("start"), s.get("end")) for s in edge.findall(".//{*}spell")]
        assert [pd.Timestamp(end) for _, end in spells] == list(weights.index[weights > 0])
        assert all(a[0] < a[1] <= b[0] for a, b in pairwise(spells))
        values = edge.findall(".//{*}attvalue[@for='weight']")
        assert [(value.get("start"), value.get("end")) for value in values] == spells
        assert [float(value.get("value")) for value in values] == list(weights[weights > 0])
        assert [value.get("value") for value in edge.findall(".//{*}attvalue[@for='kind']")] == [
            "linear"
        ] * len(spells)


def test_networkx_reads_a_gexf_of_days(frame, tmp_path):
    result = netid.rolling(frame.set_axis(pd.date_range("2020", periods=2400)), 1200, 1200, lags=3)
    netid.write(result, tmp_path / "a.gexf")
    graph = nx.read_gexf(tmp_path / "a.gexf")
    assert set(graph.edges) == set(result.weights.columns)
    assert graph.edges[NAMES[0], NAMES[1]]["spells"] == [("2023-04-14", "2026-07-27")]


@pytest.mark.parametrize("options", [{"window": 400}, {"forgetting": 0.998}])
def test_runs_that_overlap_in_time_go_by_row(frame, tmp_path, options):
    result = netid.rolling([frame[:800], frame[:800]], stride=400, lags=3, **options)
    netid.write(result, tmp_path / "a.gexf")
    graph = ElementTree.parse(tmp_path / "a.gexf").find("{*}graph")
    assert graph.get("timeformat") == "double"
    assert {float(spell.get("end")) for spell in graph.findall(".//{*}spell")} == {399, 799, 1199, 1599}


def test_the_plot_shows_names_as_written(result):
    ax = netid.plot.rolling(result, Figure().add_subplot(), pairs=2)
    assert {label.get_text() for label in ax.get_yticklabels()} == {"R&D <a> → =b", "$c$ → d"}
    assert not any(label.get_parse_math() for label in ax.get_yticklabels())


def test_no_edges_at_all(frame, tmp_path):
    result = netid.rolling(frame[:400], 200, 200, allow=[])
    for name in ("a.csv", "a.gexf", "a.svg"):
        netid.write(result, tmp_path / name)
    assert result.weights.shape == (2, 0) and "0 to 0 edges" in result.summary()
    assert "No edges" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 5}, "window must hold"),
        ({"window": 9999}, "window must"),
        ({"window": "1000D"}, "window must hold"),
        ({"window": "soon"}, "duration"),
        ({"stride": 0}, "stride must"),
        ({"stride": "1s"}, "at least one step"),
        ({"window": 100, "forgetting": 0.99}, "not both"),
        ({"forgetting": 0.99, "method": "mkl"}, "no method"),
        ({"fdr": 2}, "fdr must"),
        ({"forgetting": 0.99, "inputs": "e"}, "not a channel"),
    ],
)
def test_bad_options_are_refused(frame, options, message):
    with pytest.raises(netid.InputError, match=message):
        netid.rolling(frame, **options)


def test_limits_are_refused_at_once():
    with pytest.raises(netid.InputError, match="longer stride"):
        netid.rolling(np.zeros((20_000, 2)), 100, 1)
    with pytest.raises(netid.InputError, match="no dates"):
        netid.rolling(np.zeros((200, 2)), "1D")


@pytest.mark.parametrize("options", ["--window 25D --stride 600", "--forgetting 0.998"])
def test_command(frame, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    frame.to_csv("data.csv")
    command = f"rolling data.csv --lags 3 {options}"
    done = CliRunner().invoke(program, f"{command} -o a.csv -o a.gexf")
    assert done.exit_code == 0 and "R&D <a> -> =b" in done.stdout
    assert "'=b" in set(pd.read_csv("a.csv")["target"]) and (tmp_path / "a.gexf").exists()
    refused = CliRunner().invoke(program, f"{command} -o data.csv")
    assert refused.exit_code == 2 and "overwrite" in refused.stderr


def test_command_refuses_a_name_that_xml_cannot_hold_before_any_work(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame.rename(columns={"d": "d\uffff"}).to_csv("data.csv")
    done = CliRunner().invoke(program, "rolling data.csv --lags 3 -o a.csv -o a.gexf")
    assert done.exit_code == 2 and "XML cannot keep" in done.stderr
    assert not (tmp_path / "a.csv").exists()


def test_write_refuses_the_options_of_a_single_network(frame, tmp_path):
    with pytest.raises(netid.InputError, match="nodes and figure"):
        netid.write(netid.rolling(frame, 2400, lags=2), tmp_path / "a.png", figure="matrix")


def test_a_window_of_months():
    days = pd.date_range("2024-01-01", periods=122, name="time")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(122, 2)), days, ["a", "b"])
    by_months, by_rows = (
        netid.rolling(frame, *spans).windows for spans in (("2 months", "1 month"), (61, 30))
    )
    pd.testing.assert_frame_equal(by_months, by_rows)


def test_connectedness_rises_with_a_link():
    values = np.random.default_rng(0).standard_normal((800, 2))
    values[401:, 1] += values[400:-1, 0]
    index = netid.rolling(values, window=400, stride=400).connectedness
    assert index["total"].tolist() == pytest.approx([0, 25], abs=4) and index["contemporaneous"].max() < 2
