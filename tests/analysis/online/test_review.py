import pickle

import numpy as np
import pandas as pd
import pytest

import netid
from netid import simulate
from netid.analysis.online.drift import has_drifted
from netid.records import as_record


def dated(frame, **options):
    return frame.set_axis(pd.date_range("2024-01-01", periods=len(frame), **{"freq": "30min"} | options))


def feed(online, frame, stride):
    return [online.update(frame[start : start + stride]).network for start in range(0, len(frame), stride)]


def cyclic(samples=1200):
    return simulate.nuisance("cycle", channels=4, samples=samples).frame


@pytest.mark.parametrize("kind", simulate.NUISANCES)
def test_nuisances_give_no_edges_and_hide_no_links(kind):
    unlinked, linked = (simulate.nuisance(kind, each, channels=6, samples=2400) for each in (False, True))
    assert sum(len(each.edges) for each in feed(netid.OnlineNetwork(), unlinked.frame, 800)) <= 1
    score = simulate.score(feed(netid.OnlineNetwork(), linked.frame, 1200)[-1].graph, linked.truth)
    assert score.false <= 1 and score.found >= (4 if kind in ("returns", "prices") else 8)


def test_a_raw_stream_is_fooled_by_cycles():
    frame = simulate.nuisance("cycle", False, channels=6).frame
    assert len(netid.OnlineNetwork(raw=True).update(frame).network.edges) > 5


def test_a_step_test_keeps_its_links():
    case = simulate.scenario("step_test")
    assert not simulate.score(feed(netid.OnlineNetwork(), case.frame, 250)[-1].graph, case.truth).wrong


FORMS = {
    "counted": lambda frame: frame,
    "labelled": lambda frame: frame.set_axis(frame.index + 17),
    "seconds": lambda frame: frame.set_axis(pd.Index(0.25 * frame.index, name="time")),
    "dated": dated,
    "zoned": lambda frame: dated(frame, tz="Europe/Oslo", freq="D"),
    "weekdays": lambda frame: dated(frame, freq="B"),
    "holed": lambda frame: dated(frame).drop(dated(frame).index[700:730]),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_it_is_the_batch_fit_of_the_latest_rows(form):
    frame, online = form(cyclic()), netid.OnlineNetwork(0.998)
    for start in range(0, len(frame), 70):
        online.update(frame[start : start + 70])
    skipped = online.rows - len(frame)
    network, batch = online.network, netid.infer(frame[skipped - 750 :])
    pd.testing.assert_frame_equal(network.edges, batch.edges)
    pd.testing.assert_series_equal(network["c0"].predict(frame), batch["c0"].predict(frame))


@pytest.mark.parametrize("stamp", [None, pd.Timestamp, str])
def test_single_rows_keep_the_phase_of_a_cycle_in_a_model_file(stamp, tmp_path):
    frame, online = dated(cyclic(500)) if stamp else cyclic(500), netid.OnlineNetwork(0.996)
    for time, row in frame[:450].to_dict("index").items():
        online.update(row | ({"time": stamp(time)} if stamp else {}))
    netid.write(online.network, tmp_path / "model.npz")
    network = netid.load(tmp_path / "model.npz")
    assert "cycle" in str(network.transforms["c0"]) and network.clock.dated == bool(stamp)
    ahead = netid.forecast(network, frame[:450], 48).mean.to_numpy()
    assert np.mean((ahead - frame[450:498].to_numpy()) ** 2) < 0.35 * frame.var().mean()


def test_bare_rows_go_on_from_the_last_stamp():
    frame = dated(cyclic())
    mixed = netid.OnlineNetwork().update(frame[:600]).update(frame[600:].to_numpy()).network
    pd.testing.assert_frame_equal(mixed.edges, netid.infer(frame).edges)


def test_runs_stay_apart():
    frame = simulate.one_lag(channels=4, samples=1000).frame
    network = netid.OnlineNetwork().update(frame[600:]).update(frame[:600] + 9, new_run=True).network
    pd.testing.assert_frame_equal(network.edges, netid.infer([frame[600:], frame[:600] + 9]).edges)


def test_reviews_are_rare_and_memory_is_bounded():
    frame, online = simulate.one_lag(channels=3, samples=3500).frame, netid.OnlineNetwork(0.998)
    feed(online, frame[:1500], 750)
    size = len(pickle.dumps(online))
    assert 10 <= len(set(feed(online, frame[1500:], 50))) <= 13  # one in 200 rows, and few false alarms
    assert len(pickle.dumps(online)) < 1.2 * size


def test_only_a_new_link_brings_the_review_forward():
    case = simulate.switching(channels=4, samples=4000, size=1.5)
    online = netid.OnlineNetwork()
    before = online.update(case.frame[:1800]).network
    assert online.update(case.frame[1800:2000]).network is before
    assert online.update(case.frame[2000:2150]).network.log_odds[0, 1] > before.log_odds[0, 1]


def test_a_shift_is_drift_and_a_glitch_is_none():
    frame = cyclic(1800)
    network, later = netid.infer(frame[:1500]), frame[1500:]
    spoilt = later.copy()
    spoilt.iloc[100, 0] += 1e4
    assert not has_drifted(network, as_record(later)) and not has_drifted(network, as_record(spoilt))
    assert has_drifted(network, as_record(later + [5, 0, 0, 0]))


def test_an_outage_is_said_and_outlived():
    frame = simulate.one_lag(channels=3, samples=1500).frame.copy()
    frame.iloc[300:800] = np.nan
    frame.iloc[:300, 2] = 1.0
    networks = feed(netid.OnlineNetwork(0.995, require=[("c2", "c0")]), frame, 100)
    assert networks[2].transforms["c2"].set_aside == "constant" and networks[2].judged[0, 1]
    assert networks[7].edges.empty and "No pair can be judged" in networks[7].summary()
    assert networks[-1].graph.has_edge("c2", "c0")
