import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netid import InputError
from netid.simulate import auroc, score


def test_a_reversed_edge_is_both_false_and_missed_and_loops_do_not_count():
    result = score(nx.DiGraph(["ab", "cb", "ad", "aa"]), nx.DiGraph(["ab", "bc"]))
    assert (result.found, result.false, result.missed, result.wrong) == (1, 2, 1, 3)
    assert (result.f1, result.false_share) == pytest.approx((0.4, 2 / 3))


def test_a_rightly_empty_graph_is_perfect():
    result = score(nx.DiGraph(), nx.DiGraph())
    assert (result.f1, result.false_share) == (1, 0)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.sampled_from([np.nan, -1.0, 0.0, 2.5, np.inf]), min_size=16, max_size=16))
def test_auroc_counts_ordered_pairs_whatever_the_order_of_labels(values):
    truth = nx.DiGraph(["ab", "bc", "da"])
    evidence = pd.DataFrame(np.reshape(values, (4, 4)), list("dcba"), list("badc"))
    filled = evidence.fillna(-np.inf)
    linked = np.array([filled.loc[pair] for pair in truth.edges])[:, None]
    others = np.array([filled.loc[pair] for pair in nx.non_edges(truth)])
    assert auroc(evidence, truth) == pytest.approx(np.mean((linked > others) + 0.5 * (linked == others)))


def test_auroc_needs_links():
    with pytest.raises(InputError, match="linked and unlinked"):
        auroc(pd.DataFrame(), nx.empty_graph(3, nx.DiGraph))


@pytest.mark.parametrize(
    ("edges", "counts"),
    [(["ay"], (1, 0, 0)), (["by"], (1, 0, 0)), (["ay", "by"], (1, 0, 0)), (["ba"], (0, 1, 1))],
)
def test_any_source_of_a_link_with_alternatives_finds_it_once(edges, counts):
    result = score(nx.DiGraph(edges), nx.DiGraph([("a", "y", {"alternatives": ("b",)})]))
    assert (result.found, result.false, result.missed) == counts


def test_auroc_takes_the_best_of_the_alternatives():
    truth = nx.DiGraph([("a", "y", {"alternatives": ("b",)})])
    truth.add_node("b")
    evidence = pd.DataFrame(0.0, list("aby"), list("aby"))
    evidence.loc[["a", "b"], "y"] = np.nan, 1
    assert auroc(evidence, truth) == 1
