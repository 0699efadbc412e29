"""Rounds that pass over some targets give the edges of rounds that search them all."""

from unittest.mock import patch

import numpy as np
import pytest

import netid
from netid import simulate
from netid.nodes import search


def edges_and_searches(frame):
    with patch.object(search, "select_terms", wraps=search.select_terms) as counted:
        return set(netid.infer(frame, jobs=1).graph.edges), counted.call_count


@pytest.fixture
def frame():
    """Twenty channels, of which the last follows an input that only steps."""
    frame = simulate.one_lag(seed=3, channels=18, samples=2000).frame
    rng = np.random.default_rng(0)
    frame["valve"] = np.repeat(rng.standard_normal(8), 250) + 0.02 * rng.standard_normal(2000)
    frame["tank"] = frame["valve"].shift(2).bfill().ewm(alpha=0.2).mean() + 0.05 * rng.standard_normal(2000)
    return frame


@pytest.mark.parametrize(
    ("place", "everyone"),
    [
        ("netid.network.proposals._affected", lambda study, *others: list(range(len(study.targets)))),
        ("netid.network.study.Study.settled", lambda study: set()),
    ],
)
def test_passing_over_targets_saves_searches_and_keeps_the_edges(frame, place, everyone):
    edges, searches = edges_and_searches(frame)
    with patch(place, everyone):
        all_edges, all_searches = edges_and_searches(frame)
    assert ("valve", "tank") in edges and edges == all_edges and searches < all_searches
