import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netid
from netid import simulate
from netid.analysis.online.sums import Sums
from netid.regression.greedy.monitor import monitor
from netid.regression.greedy.posterior import Prior
from netid.terms.lags import Lags


def dated(frame):
    return frame.set_axis(pd.date_range("2024-01-01", periods=len(frame), freq="h"))


def feed(online, frame, stride):
    return [online.update(frame[start : start + stride]).network for start in range(0, len(frame), stride)]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.sampled_from([0.95, 0.98, 1.0]), st.lists(st.integers(1, 130), min_size=2, max_size=8), st.booleans()
)
def test_sums_equal_a_direct_weighted_gram(forgetting, sizes, gaps):
    rng, lags, rows = np.random.default_rng(sum(sizes)), 2, sum(sizes) + 30
    values = 50 + rng.standard_normal((3, rows))
    if gaps:  # only the last channel's, and it is no regressor below
        values[2, 5:][rng.random(rows - 5) < 0.1] = np.nan
    sums = Sums(3, lags, forgetting)
    for chunk in np.split(values, np.cumsum(sizes), axis=1):
        sums.add(chunk, False)
    moments = sums.moments()
    age = np.arange(rows - lags)[::-1]
    weights = forgetting**age * (age < sums.horizon)
    columns = [values[i, lags - k : rows - k] for i in (0, 1) for k in (1, 2)] + [values[0, lags:]]
    scales = moments.scales[[0, 0, 1, 1, 0]]
    count = weights.sum() ** 2 / (weights @ weights)
    expected = np.cov(columns, aweights=weights, ddof=0) / np.outer(scales, scales) * count
    np.testing.assert_allclose(moments.of(0).gram([Lags(0, lags), Lags(1, lags)]), expected, atol=1e-8)
    weights *= ~np.isnan(values[2, lags:] + values[2, lags - 1 : -1])
    assert moments.rows[2] == pytest.approx(weights.sum() ** 2 / (weights @ weights))


def test_a_glance_gives_the_rise_of_the_objective():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((60, 6))
    y = x[:, 0] + 0.5 * x[:, 4] + rng.standard_normal(60)
    factors, owners = rng.standard_normal((3, 2)), np.array([0, 2, 2])
    phi = np.column_stack([x[:, 2 * g : 2 * g + 2] @ f for f, g in zip(factors, owners, strict=True)])

    def objective(kept):
        covariance = np.eye(60) + phi[:, kept] @ phi[:, kept].T
        return np.linalg.slogdet(covariance)[1] / 2 + 30 * np.log(y @ np.linalg.solve(covariance, y))

    both = np.column_stack([x, y])
    loadings = np.array([np.kron(np.arange(3) == g, f) for f, g in zip(factors, owners, strict=True)])
    earned = monitor(both.T @ both, np.arange(0, 7, 2), 60.0, Prior(loadings, np.array([0, 1, 1, 3])))[1]
    expected = [objective(owners != group) - objective(owners >= 0) for group in range(3)]
    np.testing.assert_allclose(earned, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("system", "lags"), [(simulate.one_lag, 5), (simulate.smooth, 10), (simulate.hub, 1)]
)
def test_without_forgetting_it_is_the_batch_fit(system, lags):
    frame = system(seed=1, channels=8, samples=900).frame * np.arange(1, 9) + 1000
    batch = netid.infer(frame, lags=lags, raw=True)
    network = feed(netid.OnlineNetwork(1, lags), frame, 370)[-1]
    assert len(batch.edges) > 0
    pd.testing.assert_frame_equal(network.edges, batch.edges, rtol=1e-2, atol=1e-3)
    np.testing.assert_allclose(network.shock_correlation, batch.shock_correlation, atol=1e-3)
    for name in batch:
        np.testing.assert_allclose(network[name].predict(frame), batch[name].predict(frame), atol=1e-2)
        np.testing.assert_allclose(network[name].std, batch[name].std, rtol=0.05, atol=1e-3)
        assert network[name].noise_variance == pytest.approx(batch[name].noise_variance, rel=1e-3)


def test_gaps_and_runs_are_taken_as_in_a_batch():
    frame = simulate.one_lag(seed=2, channels=6, samples=3000).frame
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.03)
    batch = netid.infer([frame[2000:], frame[:2000]], lags=5, raw=True)
    network = netid.OnlineNetwork(1, 5).update(frame[2000:]).update(frame[:2000], new_run=True).network
    assert set(network.graph.edges) == set(batch.graph.edges)
    assert [network[name].diagnostics.rows for name in batch] == [
        batch[name].diagnostics.rows for name in batch
    ]


@pytest.mark.parametrize("size", [0.25, 5.0])
def test_a_switch_is_followed_within_two_memories(size):
    case = simulate.switching(seed=3, channels=6, samples=6000, size=size)
    networks = feed(netid.OnlineNetwork(0.999, 5), case.frame, 100)
    for network, truth in ((networks[29], case.before), (networks[49], case.after)):
        for pair in (("c0", "c1"), ("c2", "c3")):
            assert network.graph.has_edge(*pair) == truth.has_edge(*pair)


def test_a_link_that_changes_its_lag_is_followed():
    values = np.random.default_rng(0).standard_normal((4000, 3))
    values[1:2000, 1] += 0.6 * values[:1999, 0]
    values[2000:, 1] += 0.6 * values[1996:-4, 0]
    networks = feed(netid.OnlineNetwork(0.998, 5), values, 50)
    assert [networks[k].graph.edges[0, 1]["lag"] for k in (39, 59)] == [1, 4]


def test_following_stays_close_to_deciding_afresh():
    frame = simulate.switching(seed=1, samples=4000).frame
    online = netid.OnlineNetwork(0.999, 5)
    followed = feed(online, frame, 20)[-1]
    assert simulate.score(followed.graph, online.refit().graph).wrong <= 1


def test_memory_does_not_grow_and_a_glitch_leaves_no_trace():
    frame = simulate.one_lag(channels=4, samples=6000).frame
    spoilt = frame.copy()
    spoilt.iloc[4500, 0] = 1e12
    online, sizes = netid.OnlineNetwork(0.998, 5), []
    for start in range(0, 6000, 300):
        online.update(spoilt[start : start + 300])
        sizes.append(len(pickle.dumps(online)))
    assert sizes[-1] < 1.1 * sizes[5]
    clean = netid.OnlineNetwork(0.998, 5).update(frame).network
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(online)).network.edges, clean.edges, rtol=1e-5)


@pytest.mark.parametrize(
    "form",
    [lambda row: row, lambda row: row.to_dict(), lambda row: row.to_frame().T, lambda row: row.tolist()],
)
def test_single_rows_equal_a_frame(form):
    frame = dated(simulate.one_lag(channels=3, samples=300).frame)
    online = netid.OnlineNetwork(0.99, 2)
    for _, row in frame.iterrows():
        online.update(form(row))
    np.testing.assert_allclose(
        online.network.log_odds, netid.OnlineNetwork(0.99, 2).update(frame).network.log_odds
    )


def test_a_first_row_with_a_stamp_and_a_gap():
    online = netid.OnlineNetwork().update({"time": 0.5, "a": 1.0, "b": None})
    assert online.update({"time": 1.0, "a": None, "b": 2}).network.channels == ["a", "b"]


def test_skipped_stamps_are_missing_rows_and_columns_go_by_name():
    frame = dated(simulate.one_lag(channels=3, samples=600).frame)
    holed = frame.copy()
    holed.iloc[300:302] = np.nan
    whole = netid.OnlineNetwork(1, 3).update(holed).network
    parts = (
        netid.OnlineNetwork(1, 3).update(frame[:300]).update(frame.iloc[302:, ::-1].assign(note="x")).network
    )
    np.testing.assert_allclose(parts.log_odds, whole.log_odds, atol=0.05)
    assert parts["c0"].diagnostics.rows == whole["c0"].diagnostics.rows
    assert parts.step == pd.Timedelta("1h")


def test_a_dead_channel_is_set_aside_and_comes_back():
    frame = simulate.one_lag(channels=4, samples=3000).frame.copy()
    frame.iloc[:1000, 0] = np.nan
    frame.iloc[500:2000, 1] = 7.0
    networks = feed(netid.OnlineNetwork(0.998, 5), frame, 100)
    assert networks[9].transforms["c0"].set_aside and not networks[12].transforms["c0"].set_aside
    assert networks[19].transforms["c1"].set_aside == "constant"
    assert networks[19].graph.degree["c1"] == 0
    assert not any(transform.set_aside for transform in networks[-1].transforms.values())


def test_a_network_is_a_snapshot_that_can_be_saved(tmp_path):
    frame = simulate.switching(samples=2000).frame
    online = netid.OnlineNetwork(0.998, 3)
    assert online.update(frame[:5]).network.edges.empty
    early = online.update(frame[5:1000]).refit()
    assert len(online.update(frame[1000:]).network.edges)
    netid.write(early, tmp_path / "model.npz")
    expected = netid.OnlineNetwork(0.998, 3).update(frame[:1000]).network.edges
    pd.testing.assert_frame_equal(netid.load(tmp_path / "model.npz").edges, expected, rtol=1e-5)


def test_knowledge_holds_in_a_stream():
    frame = simulate.switching(samples=2000).frame
    online = netid.OnlineNetwork(0.998, 3, inputs="c1", forbid=[("c2", "c3")], require=[("c5", "c0")])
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
def test_refused_rows_change_nothing(spoil, message):
    frame = dated(simulate.one_lag(channels=3, samples=400).frame)
    online = netid.OnlineNetwork(1, 2).update(frame[:200])
    with pytest.raises(netid.InputError, match=message):
        online.update(spoil(frame))
    expected = netid.OnlineNetwork(1, 2).update(frame).network.log_odds
    np.testing.assert_allclose(online.update(frame[200:]).network.log_odds, expected)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: netid.OnlineNetwork(1000), "forgetting must"),
        (lambda: netid.OnlineNetwork(float("nan")), "forgetting must"),
        (lambda: netid.OnlineNetwork(0.96, lags=20), "too many"),
        (lambda: netid.OnlineNetwork().network, "update"),
        (lambda: netid.OnlineNetwork().update(np.ones((5, 1))), "only one channel"),
        (lambda: netid.OnlineNetwork().update(np.ones((5, 300))), "at most 2,000"),
    ],
)
def test_bad_use_is_refused(use, message):
    with pytest.raises(netid.InputError, match=message):
        use()
