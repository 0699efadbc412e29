import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netid
from netid import simulate
from netid.analysis.online.raw.sums import Sums
from netid.regression.greedy.monitor import monitor
from netid.regression.greedy.posterior import Prior
from netid.terms.lags import Lags

raw_stream = partial(netid.OnlineNetwork, raw=True)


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


def test_monitoring_gives_the_rise_of_the_objective():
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
    network = feed(raw_stream(1, lags), frame, 370)[-1]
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
    network = raw_stream(1, 5).update(frame[2000:]).update(frame[:2000], new_run=True).network
    assert set(network.graph.edges) == set(batch.graph.edges)
    assert [network[name].diagnostics.rows for name in batch] == [
        batch[name].diagnostics.rows for name in batch
    ]


def test_following_stays_close_to_deciding_afresh():
    frame = simulate.switching(seed=1, samples=4000).frame
    online = raw_stream(0.999, 5)
    followed = feed(online, frame, 20)[-1]
    assert simulate.score(followed.graph, online.refit().graph).wrong <= 1


def test_memory_does_not_grow_and_a_glitch_leaves_no_trace():
    frame = simulate.one_lag(channels=4, samples=6000).frame
    spoilt = frame.copy()
    spoilt.iloc[4500, 0] = 1e12
    online, sizes = raw_stream(0.998, 5), []
    for start in range(0, 6000, 300):
        online.update(spoilt[start : start + 300])
        sizes.append(len(pickle.dumps(online)))
    assert sizes[-1] < 1.1 * sizes[5]
    clean = raw_stream(0.998, 5).update(frame).network
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(online)).network.edges, clean.edges, rtol=1e-5)


def test_a_dead_channel_is_set_aside_and_comes_back():
    frame = simulate.one_lag(channels=4, samples=3000).frame.copy()
    frame.iloc[:1000, 0] = np.nan
    frame.iloc[500:2000, 1] = 7.0
    networks = feed(raw_stream(0.998, 5), frame, 100)
    assert networks[9].transforms["c0"].set_aside and not networks[12].transforms["c0"].set_aside
    assert networks[19].transforms["c1"].set_aside == "constant"
    assert networks[19].graph.degree["c1"] == 0
    assert not any(transform.set_aside for transform in networks[-1].transforms.values())


def test_nodes_are_built_only_on_demand(monkeypatch):
    monkeypatch.setattr("netid.nodes.units.Units.model", lambda *_: 1 / 0)
    network = raw_stream().update(simulate.one_lag(channels=3).frame).network
    assert network.channels == ["c0", "c1", "c2"]
    with pytest.raises(ZeroDivisionError):
        network["c0"]
