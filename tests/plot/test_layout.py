import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from netid.plot import curves, layout


def lay_out(graph):
    return layout.positions(graph, layout.communities(graph))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(2, 40), st.sampled_from([0, 0.03, 0.1, 0.4, 1]), st.integers(0, 99))
def test_nodes_keep_apart(count, density, seed):
    assert pdist(lay_out(nx.gnp_random_graph(count, density, seed))).min() > 0.5


@pytest.mark.parametrize("graph", [nx.star_graph(150), nx.path_graph(60), nx.balanced_tree(3, 4)])
def test_hubs_chains_and_trees_keep_apart(graph):
    assert pdist(lay_out(graph)).min() > 0.5


def test_communities_are_found_and_drawn_together():
    graph = nx.connected_caveman_graph(5, 6)
    graph.add_node(30)
    labels = layout.communities(graph)
    assert labels.tolist() == [*np.repeat([1, 2, 3, 4, 5], 6), 0]
    distances, together = squareform(pdist(lay_out(graph))), labels[:, None] == labels
    assert distances[together].mean() < distances[~together].mean() / 2


def test_close_pairs_against_all_distances():
    points = np.random.default_rng(0).uniform(0, 8, (200, 2))
    found = {frozenset(pair) for pair in zip(*layout._close_pairs(points), strict=True)}
    assert found == {
        frozenset(pair) for pair in np.argwhere(np.triu(squareform(pdist(points) < layout._SPACING)))
    }


def test_an_edge_and_its_reverse_lie_apart():
    ends = np.array([0, 3 + 4j])
    there, back = curves.along(ends, ends[::-1], np.array([0, 0.5, 1]))
    assert (there[0], there[2]) == (back[2], back[0]) == tuple(ends)
    assert abs(there[1] - back[1]) > 0.1 * 5
