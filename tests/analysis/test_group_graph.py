import numpy as np
import pandas as pd
import pytest

import netid

GROUPS = {"a?": "A", "b?": "B", "c?": "C", "d?": "D"}


def test_a_factor_that_no_member_shows_clearly_leads():
    frame = netid.simulate.leading_group(seed=1, samples=600, noise=2).frame
    result = netid.group_graph(frame, GROUPS)
    assert list(result.graph.edges(data="through")) == [("A", "B", "their common factors")]
    assert result.answer == "Among 4 groups, A leads B." and result.answer in result._repr_html_()
    assert result.probabilities.loc["A", "B"] > 0.95 > result.probabilities.loc["B", "A"]


@pytest.fixture(scope="module")
def one_member():
    frame = netid.simulate.leading_group(members=3, samples=500, size=0).frame
    return frame.assign(b1=frame["b1"] + 0.5 * np.roll(frame["a2"] - frame["a0"] / 2 - frame["a1"] / 2, 2))


def test_one_member_can_lead_and_channels_need_no_group(one_member):
    result = netid.group_graph(one_member, {"A": ["a?"], "B": ["b0", "b1", "b2"], 3: ["c0"]})
    assert list(result.graph.edges(data="through")) == [("A", "B", "a2 -> b1")]
    assert result.members[3] == ("c0",) and "In no group, but allowed for: 'c1'" in result.notes[-1]


def test_what_the_user_knows_holds_between_groups():
    frame = netid.simulate.leading_group(members=3, samples=400, size=0.6, noise=0.7).frame
    groups = pd.Series({name: name[0] for name in frame})
    assert list(netid.group_graph(frame, groups).graph.edges) == [("a", "b")]
    known = netid.group_graph(frame, groups, inputs="b?", require=("c0", "d0"))
    assert list(known.graph.edges) == [("c", "d")] and np.isnan(known.probabilities.loc["a", "b"])


def test_a_group_that_was_set_aside_is_not_judged(one_member):
    result = netid.group_graph(one_member.filter(regex="c|d").assign(flat=0.0), {"c?": 1, "d?": 2, "flat": 3})
    assert result.answer == "Among 3 groups, none is seen to lead another."
    assert result.probabilities[3].isna().all() and "set aside: 3" in result.notes[-1]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (["a", "b"], "groups must map channels to groups"),
        ({"a?": "A", "b?": None}, "groups names 1 group"),
        ({"a?": "A", "?0": "B"}, "'a0' is in two groups"),
        ({"a?": "A", "x?": "B"}, "which fits no channel"),
    ],
)
def test_bad_groups_are_named(one_member, groups, message):
    with pytest.raises(netid.InputError, match=message):
        netid.group_graph(one_member, groups)
