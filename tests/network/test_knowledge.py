import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netid
from netid.network.knowledge import candidates, only_match

NAMES = ["a", "b", "c"]
PAIRS = [("a", "b"), ("c", "a")]
MATRIX = np.array([[0, 1, 0], [0, 0, 0], [1, 0, 0]], bool)


@pytest.fixture(scope="module")
def frame():
    """a -> b -> c, and d by itself."""
    values = np.random.default_rng(0).standard_normal((600, 4))
    values[1:, 1] += 0.8 * values[:-1, 0]
    values[1:, 2] += 0.8 * values[:-1, 1]
    return pd.DataFrame(values, columns=list("abcd"))


@pytest.mark.parametrize(
    "given",
    [
        PAIRS,
        tuple(PAIRS),
        set(PAIRS),
        np.array(PAIRS),
        nx.DiGraph(PAIRS),
        pd.DataFrame(PAIRS),
        pd.DataFrame({"Target": ["b", "a"], "weight": [1, 2], "Source": ["a", "c"]}),
        pd.DataFrame(MATRIX, NAMES, NAMES).iloc[::-1],
    ],
)
def test_every_form_of_pairs_means_the_same(given):
    others = ~MATRIX & ~np.eye(3, dtype=bool)
    np.testing.assert_array_equal(candidates(NAMES, allow=given)[0], MATRIX)
    np.testing.assert_array_equal(candidates(NAMES, forbid=given)[0], others)
    np.testing.assert_array_equal(candidates(NAMES, require=given)[1], MATRIX)


def test_one_pair_and_an_undirected_graph():
    assert np.argwhere(candidates(NAMES, require=("b", "c"))[1]).tolist() == [[1, 2]]
    np.testing.assert_array_equal(candidates(NAMES, allow=nx.Graph(PAIRS))[0], MATRIX | MATRIX.T)


@pytest.mark.parametrize(
    ("options", "edges"),
    [
        ({}, {"ab", "bc"}),
        ({"inputs": "b"}, {"bc"}),
        ({"inputs": list("abcd")}, set()),
        ({"forbid": [("b", "c")]}, {"ab", "ac"}),
        ({"allow": [("b", "c"), ("d", "a")]}, {"bc"}),
        ({"allow": []}, set()),
        ({"require": [("d", "a")]}, {"ab", "bc", "da"}),
    ],
)
def test_the_graph_obeys(frame, options, edges):
    network = netid.infer(frame, lags=3, **options)
    assert {source + target for source, target in network.graph.edges} == edges
    assert not network.unknown
    for name in network:
        used = network[name].filters.drop(columns=name).any()
        assert {source + name for source in used.index[used]} == {e for e in edges if e[1] == name}


@pytest.mark.parametrize("options", [{}, {"method": "mkl"}, {"method": "glar"}, {"gamma": 0}])
def test_one_node_and_every_method_obey(frame, options):
    node = netid.identify(frame, "c", lags=3, forbid=[("b", "c")], **options)
    assert "a" in node.parents and "b" not in node.parents


def test_a_required_edge_keeps_its_own_evidence(frame):
    network = netid.infer(frame, lags=3, require=[("d", "a")], forbid=[("d", "b")])
    assert network.graph.edges["d", "a"]["probability"] < 0.5
    assert np.isnan(network.evidence.loc["d", "b"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": PAIRS, "forbid": PAIRS[1:]}, "'c' -> 'a', but forbid"),
        ({"require": PAIRS, "inputs": "b"}, "'a' -> 'b', but inputs"),
        ({"require": PAIRS, "allow": PAIRS[:1]}, "'c' -> 'a', but allow"),
        ({"require": [("a", "a")]}, "own past"),
        ({"require": PAIRS, "method": "mkl"}, "default method"),
        ({"forbid": [("a", "B")]}, "forbid names 'B'.*Did you mean 'b'"),
        ({"inputs": ["z"]}, "inputs names 'z'"),
        ({"allow": "ab"}, "allow takes"),
        ({"allow": [("a", "b", "c")]}, "allow takes"),
        ({"forbid": [{"a", "b"}]}, "forbid takes"),
        ({"require": 3}, "require takes"),
    ],
)
def test_contradictions_and_mistakes_are_refused_by_name(frame, options, message):
    with pytest.raises(netid.InputError, match=message):
        netid.infer(frame, **options)


def test_a_required_edge_of_a_constant_channel_is_refused(frame):
    with pytest.raises(netid.InputError, match="'d' -> 'a'.*set aside"):
        netid.infer(frame.assign(d=1.0), require=[("d", "a")])


def test_pairs_take_patterns():
    names = ["t1", "t2", "flow", "t*x"]
    allowed, required = candidates(names, forbid=[("t?", "flow"), ("t*x", "t1")], require=[("t?", "t?")])
    assert np.argwhere(required).tolist() == [[0, 1], [1, 0]]
    assert np.argwhere(~allowed & ~np.eye(4, dtype=bool)).tolist() == [[0, 2], [1, 2], [3, 0]]
    with pytest.raises(netid.InputError, match=r"forbid has the pattern 'p\*', which fits no channel"):
        candidates(names, forbid=[("p*", "flow")])


def test_a_pattern_for_one_channel_must_fit_only_one():
    assert only_match(["t1", "t2", "flow"], "f*", "target") == 2
    with pytest.raises(netid.InputError, match="fits 't1', 't2'"):
        only_match(["t1", "t2", "flow"], "t*", "target")


def test_the_summary_does_not_read_a_required_edge_as_a_finding(frame):
    summary = netid.infer(frame, lags=2, require=[("d", "a")]).summary()
    assert summary.startswith("3 edges (1 required by you) among") and "a drives b" in summary
    assert "d -> a was required by you, so it is no finding" in summary and "d drives" not in summary
