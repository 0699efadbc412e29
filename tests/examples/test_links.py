"""The benchmarks of known links, planted links and scenarios."""

import importlib
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from netid import simulate


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples/benchmarks")
    return importlib.import_module


@pytest.fixture
def printed(script, monkeypatch, capsys):
    def by(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
        script(name).main()
        return capsys.readouterr().out

    return by


def result(edges, drivers=()):
    return SimpleNamespace(
        edges=pd.DataFrame(edges, columns=["source", "target", "sign", "alternatives"]),
        drivers=pd.DataFrame(drivers, columns=["driver", "channel", "lag"]),
    )


def write_case(folder, frame, truth):
    (case := folder / "benchmarks/known/plant").mkdir(parents=True)
    frame.to_csv(case / "data.csv", index=False)
    (case / "truth.csv").write_text("source,target,linked,sign\n" + truth)


def test_alternatives_and_the_first_to_show_a_driver_state_pairs(script):
    drivers = [(1, "p", 0), (1, "q", 0), (1, "r", 1), (1, "s", 2), (2, "t", 0)]
    graph = script("links").stated(result([("a", "y", 1, ("b",))], drivers))
    assert set(map("".join, graph.edges)) == {"ay", "by", "pr", "ps", "qr", "qs"}


def test_only_known_pairs_count_for_or_against(script, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((50, 4)), columns=list("abcd"))
    write_case(tmp_path, frame, "a|b,c,1,1\na,d,1,\nb,d,1,-1\nc,a,0,\nd,a,0,\n")
    known = script("known")
    [(name, _, truth)] = known.cases(folder=tmp_path)
    edges = [("b", "c", -1, ()), ("a", "d", -1, ()), ("b", "a", 1, ("d",))]
    score = known.score(result(edges), truth)
    assert (name, score.links, score.found) == ("plant", 3, 2)
    assert (score.missed, score.false, score.wrong_signs) == ([("b", "d")], [("d", "a")], [("b", "c")])


def test_the_table_of_known_links(printed, tmp_path):
    frame = simulate.scenario("short_pair", samples=1000).frame
    write_case(tmp_path, frame, "c0,c1,1,-1\nc1,c0,1,\n")
    text = printed("known", "--folder", tmp_path, "-v")
    assert "| plant | 1 / 2; 0; 1 | missed c1>c0; sign c0>c1 |" in text


def test_three_links_are_planted_across_and_twins_are_left_out(script):
    pytest.importorskip("statsmodels")
    planted = script("planted")
    first, second = (simulate.pitfall("office_hours", seed=seed, samples=3000).frame for seed in (0, 1))
    first = first.diff().iloc[1:, 5:].assign(twin=lambda frame: 2 * frame.c5, flag=0.0)
    frame, truth = planted.planted(np.random.default_rng(0), first, second.diff().iloc[1:])
    assert len(frame) == 2500 and frame.filter(like="A ").shape[1] == 3
    assert sorted((a[0], b[0]) for a, b in truth.edges) == [("A", "B")] * 3
    assert planted.score(script("links").fit("var", frame, 6), truth).found == 3
    source, target = next(iter(truth.edges))
    graph = nx.DiGraph([(source, target), (target, source), frame.columns[:2]])
    assert planted.score(graph, truth) == simulate.Score(found=1, false=1, missed=2)


def test_edges_are_placed_on_the_river(script):
    real, river = script("real"), nx.DiGraph(["ab", "bc", "dc"])
    assert [real.course(river, *pair) for pair in ("ab", "ac", "ca", "ad")] == real.COURSES


def test_the_table_of_scenarios(printed):
    pytest.importorskip("statsmodels")
    assert "| step_test | 2 | 1.00; " in printed("scenarios", "step_test", "--seeds", 2, "--methods", "var")
