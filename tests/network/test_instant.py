"""What each output is once ties are edges."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.signal import lfilter

import netid
from netid import InputError


def filtered(drive, pole):
    return lfilter([1], [1, -pole], drive)


@pytest.fixture(scope="module")
def frame():
    """a drives b a sample later, and b drives c at once. d and e share a cause."""
    noise = np.random.default_rng(0).standard_normal((6, 2000))
    a = filtered(noise[0], 0.5)
    b = filtered(noise[1] + 0.6 * np.roll(a, 1), 0.6)
    c = filtered(noise[2] + 0.7 * b, 0.4)
    d, e = filtered(noise[3] + 0.8 * noise[5], 0.7), filtered(noise[4] - 0.8 * noise[5], 0.6)
    return pd.DataFrame({"a": a, "b": b, "c": 100 * c, "d": d, "e": e})


@pytest.fixture(scope="module")
def plain(frame):
    return netid.infer(frame)


@pytest.fixture(scope="module")
def network(frame):
    return netid.infer(frame, instant=True)


def test_ties_stand_beside_the_delayed_edges(plain):
    ties = plain.ties[["source", "target", "directed", "sign"]].to_numpy().tolist()
    assert ties == [["b", "c", True, 1], ["d", "e", False, -1]]
    np.testing.assert_allclose(
        plain.ties["weight"], [np.log(1.49), -np.log(1 - (0.64 / 1.64) ** 2)], atol=0.05
    )
    assert ("a", "c") in plain.graph.edges and plain.edges["delay"].min() > 0
    summary = plain.summary()
    assert "b drives c within a sample" in summary and "--instant" in summary
    assert "d and e move in opposite ways" in summary and "all faster" not in summary


def test_an_empty_graph_with_ties_names_the_option(frame):
    summary = netid.infer(frame[["d", "e"]]).summary()
    assert "No edge" in summary and "all faster than a sample" in summary and "instant=True" in summary


def test_ties_become_edges_and_echoes_go(network, plain):
    edges = network.edges.set_index(["source", "target"])
    assert edges["kind"].to_dict() == {
        ("a", "b"): "linear", ("b", "c"): "instant", ("d", "e"): "tie", ("e", "d"): "tie",
    }  # fmt: skip
    assert edges["lag"].to_dict() == {("a", "b"): 1, ("b", "c"): 0, ("d", "e"): 0, ("e", "d"): 0}
    assert edges.loc[("b", "c"), "weight"] == pytest.approx(plain.ties["weight"][0])
    assert network.evidence.loc["e", "d"] > 10 and network.summary().count("move in opposite ways") == 1
    pd.testing.assert_frame_equal(network.granger.edges, plain.edges)


def test_filters_start_at_lag_zero(network, plain):
    filters = network["c"].filters
    assert (filters.index[0], plain["c"].filters.index[0]) == (0, 1)
    assert filters.loc[0, "b"] == pytest.approx(70, abs=4) and filters.loc[1, "c"] == pytest.approx(
        0.4, abs=0.05
    )
    assert 1 < network["c"].filter_std.loc[0, "b"] < 3
    assert not filters["a"].any() and not network["d"].filters["e"].any()


def test_the_drawn_filter_starts_at_lag_zero(network):
    line = netid.plot.filters(network["c"], Figure().subplots(), sources=["b"]).lines[-1]
    assert line.get_xydata()[0].tolist() == [0, network["c"].filters.loc[0, "b"]]


def test_predictions_use_the_past_alone(network, plain, frame):
    pd.testing.assert_series_equal(network["c"].predict(frame), plain["c"].predict(frame))
    pd.testing.assert_frame_equal(netid.forecast(network).upper, netid.forecast(plain).upper)
    pd.testing.assert_frame_equal(netid.spillovers(network).shares, netid.spillovers(plain).shares)
    assert "within a sample is left out" in " ".join(netid.forecast(network, plan={"a": 1}).notes)


def test_responses_pass_along_directed_ties_at_once(network, plain):
    found = netid.responses(network, steps=3, shock="unit")
    pulse = filtered(70 * 0.6 ** np.arange(4), 0.4)
    np.testing.assert_allclose(found["b"]["c"], pulse, rtol=0.12)
    np.testing.assert_allclose(found["a"]["c"], [0, *filtered(0.6 * pulse, 0.5)[:3]], rtol=0.12)
    assert not found["c"]["b"].any() and not found["d"]["e"].any() and "no bands" in found.notes[-1]
    joint = [netid.responses(each, steps=1, shock="generalized")["c"].loc[0] for each in (network, plain)]
    np.testing.assert_allclose(joint[0][["b", "c"]], joint[1][["b", "c"]], rtol=0.05)


def test_a_step_passes_along_them_too(network):
    direct, through = netid.step_response(network, "b", "c"), netid.step_response(network, "a", "c")
    assert (direct.curve[0], direct.gain) == pytest.approx((70, 70 / 0.6), rel=0.06) and direct.dead_time == 0
    assert through.curve[0] == 0 and through.gain == pytest.approx(1.5 * 70 / 0.6, rel=0.12)
    assert netid.step_response(network, "d", "e").gain == 0


def test_spectra_keep_the_weights(network):
    found = netid.spectra(network)
    np.testing.assert_allclose(found.strength.mean(), network.edges["weight"], rtol=1e-3)
    assert found.gain["b", "c"].iloc[0] == pytest.approx(70 / 0.6, rel=0.1)


def test_a_model_file_keeps_both_graphs(network, frame, tmp_path):
    netid.write(network, tmp_path / "model.npz")
    loaded = netid.load(tmp_path / "model.npz")
    for table in (lambda n: n.edges, lambda n: n.ties, lambda n: n.granger.edges, lambda n: n["c"].filters):
        pd.testing.assert_frame_equal(table(loaded), table(network))
    pd.testing.assert_series_equal(loaded["c"].predict(frame), network["c"].predict(frame))


@pytest.mark.parametrize("suffix", ["gexf", "graphml", "csv", "html"])
def test_files_take_edges_at_lag_zero(network, tmp_path, suffix):
    netid.write(network, path := tmp_path / f"graph.{suffix}")
    assert "instant" in path.read_text(encoding="utf-8")


def test_stability_windows_and_placebos_count_ties(frame):
    stable = netid.infer(frame, instant=True, stability=2).edges
    assert len(stable) == 4 and (stable["stability"] == 1).all()
    windows = netid.rolling(frame, window=1000, stride=1000, instant=True)
    assert all(each.graph.edges["b", "c"]["kind"] == "instant" for each in windows.networks)
    placebo = netid.placebo(frame, instant=True)
    assert placebo.network.settings.instant and placebo.crossing.empty
    with pytest.raises(InputError, match="instant"):
        netid.rolling(frame, forgetting=0.99, instant=True)


def test_an_input_acts_at_lag_zero():
    u, noise = np.random.default_rng(1).standard_normal((2, 500))
    frame = pd.DataFrame({"u": u, "y": 0.5 * u + noise})
    assert not netid.infer(frame).ties["directed"].item()
    edges = netid.infer(frame, inputs="u", instant=True).edges
    assert edges[["source", "target", "kind"]].to_numpy().tolist() == [["u", "y", "instant"]]


def test_other_methods_give_ties_but_no_instant_edges(frame):
    assert len(netid.infer(frame[:500], method="glar", lags=2).ties) == 2
    with pytest.raises(InputError, match="instant needs the default method"):
        netid.infer(frame, method="glar", instant=True)
    with pytest.raises(InputError, match="instant or volatility"):
        netid.infer(frame, volatility=True, instant=True)
