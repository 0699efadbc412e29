from functools import partial

import numpy as np
import pandas as pd
import pytest

import netid
from netid import simulate


@pytest.fixture(params=[False, True], ids=["default", "raw"])
def stream(request):
    return partial(netid.OnlineNetwork, raw=request.param)


def dated(frame):
    return frame.set_axis(pd.date_range("2024-01-01", periods=len(frame), freq="h"))


def feed(online, frame, stride):
    return [online.update(frame[start : start + stride]).network for start in range(0, len(frame), stride)]


@pytest.mark.parametrize("size", [0.25, 5.0])
def test_a_switch_is_followed_within_two_memories(stream, size):
    case = simulate.switching(seed=3, channels=6, samples=6000, size=size)
    networks = feed(stream(0.999, 5), case.frame[:5000], 250)
    for network, truth in ((networks[11], case.before), (networks[19], case.after)):
        for pair in (("c0", "c1"), ("c2", "c3")):
            assert network.graph.has_edge(*pair) == truth.has_edge(*pair)


def test_a_link_that_changes_its_lag_is_followed(stream):
    values = np.random.default_rng(0).standard_normal((4000, 3))
    values[1:2000, 1] += 0.6 * values[:1999, 0]
    values[2000:, 1] += 0.6 * values[1996:-4, 0]
    networks = feed(stream(0.998, 5), values, 50)
    assert [networks[k].graph.edges[0, 1]["lag"] for k in (39, 59)] == [1, 4]


@pytest.mark.parametrize(
    "form",
    [lambda row: row, lambda row: row.to_dict(), lambda row: row.to_frame().T, lambda row: row.tolist()],
)
def test_single_rows_equal_a_frame(stream, form):
    frame = dated(simulate.one_lag(channels=3, samples=300).frame)
    online = stream(0.99, 2)
    for _, row in frame.iterrows():
        online.update(form(row))
    np.testing.assert_allclose(online.network.log_odds, stream(0.99, 2).update(frame).network.log_odds)


def test_a_first_row_with_a_stamp_and_a_gap(stream):
    online = stream().update({"time": 0.5, "a": 1.0, "b": None})
    assert online.update({"time": 1.0, "a": None, "b": 2}).network.channels == ["a", "b"]


def test_skipped_stamps_are_missing_rows_and_columns_go_by_name(stream):
    frame = dated(simulate.one_lag(channels=3, samples=600).frame)
    holed = frame.copy()
    holed.iloc[300:302] = np.nan
    whole = stream(1, 3).update(holed).network
    parts = stream(1, 3).update(frame[:300]).update(frame.iloc[302:, ::-1].assign(note="x")).network
    np.testing.assert_allclose(parts.log_odds, whole.log_odds, atol=0.05)
    assert parts["c0"].diagnostics.rows == whole["c0"].diagnostics.rows
    assert parts.step == pd.Timedelta("1h")


def test_a_network_is_a_snapshot_that_can_be_saved(stream, tmp_path):
    frame = simulate.switching(samples=2000).frame
    online = stream(0.998, 3)
    assert online.update(frame[:5]).network.edges.empty
    early = online.update(frame[5:1000]).refit()
    assert len(online.update(frame[1000:]).network.edges)
    netid.write(early, tmp_path / "model.npz")
    expected = stream(0.998, 3).update(frame[:1000]).network.edges
    pd.testing.assert_frame_equal(netid.load(tmp_path / "model.npz").edges, expected, rtol=1e-5)


def test_knowledge_holds_in_a_stream(stream):
    frame = simulate.switching(samples=2000).frame
    online = stream(0.998, 3, inputs="c1", forbid=[("c2", "c3")], require=[("c5", "c0")])
    for network in feed(online, frame, 200):
        graph = network.graph
        assert graph.has_edge("c5", "c0") and not graph.has_edge("c2", "c3") and not graph.in_degree["c1"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda frame: frame[200:].drop(columns="c1"), "lack 'c1'"),
        (lambda frame: frame[200:].assign(c2=np.inf), "infinity in 'c2'"),
        (lambda frame: frame[200:].assign(c2="high"), "no number"),
        (lambda frame: frame[199:], "not later"),
        (lambda frame: np.zeros((4, 2)), "3 channels"),
    ],
)
def test_refused_rows_change_nothing(stream, spoil, message):
    frame = dated(simulate.one_lag(channels=3, samples=400).frame)
    online = stream(1, 2).update(frame[:200])
    with pytest.raises(netid.InputError, match=message):
        online.update(spoil(frame))
    expected = stream(1, 2).update(frame).network.log_odds
    np.testing.assert_allclose(online.update(frame[200:]).network.log_odds, expected)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: netid.OnlineNetwork(1000), "forgetting must"),
        (lambda: netid.OnlineNetwork(float("nan")), "forgetting must"),
        (lambda: netid.OnlineNetwork(0.96, lags=20), "too many"),
        (lambda: netid.OnlineNetwork().network, "update"),
        (lambda: netid.OnlineNetwork().update(np.ones((5, 1))), "only one channel"),
        (lambda: netid.OnlineNetwork(raw=True).update(np.ones((5, 300))), "at most 2,000"),
    ],
)
def test_bad_use_is_refused(use, message):
    with pytest.raises(netid.InputError, match=message):
        use()


def test_twins_are_alternatives(stream):
    frame = simulate.scenario("twin_sensors").frame
    edges, batch = stream(1, 5).update(frame).network.edges, netid.infer(frame, lags=5).edges

    def sets(table):
        return {
            (frozenset([e.source, *e.alternatives]), e.target) for e in table.itertuples() if e.alternatives
        }

    assert sets(edges) == sets(batch) != set()
