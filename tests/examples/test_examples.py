import re
import runpy
import sys
from pathlib import Path

import networkx as nx
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def example(name):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return example


def test_analyse_csv(run):
    said = run("analyse_csv.py")
    assert "server_power drives server_room" in said and "edges cross" in said


def test_export_gephi(run):
    run("export_gephi.py")
    graph = nx.read_graphml("market.graphml")
    assert len(graph.edges) == len(nx.read_gexf("market.gexf").edges) > 0
    assert max(reach for _, reach in graph.nodes(data="reach")) > 0


def test_node_by_node(run):
    said = run("node_by_node.py")
    assert "server_room is driven by server_power" in said
    assert min(map(float, re.findall(r"COD: (\S+)", said))) > 0.5


def test_ask_questions(run):
    said = run("ask_questions.py")
    assert "Yes: server_power helps" in said and "energy leads transport." in said
    assert "c2 -> c3 vanished" in said and Path("questions.png").exists()
