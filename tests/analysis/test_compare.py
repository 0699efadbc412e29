"""The rivals through the public functions, and their comparison."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import netid

NETWORK_METHODS = [{"gamma": 0}, {"method": "mkl"}, {"method": "ss-glar"}, {"method": "glar"}]


@pytest.fixture(scope="module")
def chain():
    """a drives b, and b drives c; d stands alone."""
    a, b, c, d = np.random.default_rng(0).standard_normal((4, 400))
    b = b + lfilter([0, 0.9], [1, -0.5], a)
    return pd.DataFrame({"a": a, "b": b, "c": c + lfilter([0, 0, 0.7], 1, b), "d": d})


@pytest.mark.parametrize("options", NETWORK_METHODS)
def test_a_rival_finds_the_chain_and_invents_no_probabilities(chain, options):
    network = netid.infer(chain, lags=4, raw=True, **options)
    assert set(zip(network.edges.source[:2], network.edges.target[:2], strict=True)) == {
        ("a", "b"),
        ("b", "c"),
    }
    assert "probability" not in network.edges and network.evidence.isna().all(axis=None)

    changed = netid.infer(chain.iloc[:, ::-1] * [1e-3, 5, 1, 200], lags=4, raw=True, jobs=1, **options)
    weights = [found.edges.set_index(["source", "target"]).weight.to_dict() for found in (network, changed)]
    assert weights[0] == pytest.approx(weights[1], rel=1e-3)


def test_the_tables_agree_with_direct_fits(chain):
    result = netid.compare(chain, ["pard", "mkl"], train=0.75, steps=[1, 3], lags=4, raw=True)
    pairs = {}
    for method in ("pard", "mkl"):
        network = netid.infer(chain[:300], method=method, lags=4, raw=True)
        pairs[method] = set(network.graph.edges)
        assert set(result.edges[method].dropna().index) == pairs[method]
        assert result.scores.edges[method] == len(pairs[method]) and result.scores.seconds[method] > 0
        errors = (chain.c - network["c"].predict(chain, 3))[300:]
        assert result.cod.loc["c", (method, 3)] == pytest.approx(
            1 - np.mean(errors**2) / np.var(chain.c[300:])
        )
        assert result.scores.COD_3[method] == pytest.approx(result.cod[method, 3].mean())
    assert result.agreement.loc["pard", "mkl"] == len(pairs["pard"] & pairs["mkl"]) / len(result.edges)
    assert "last 100" in result.summary()


def test_a_target_adds_pem_and_options_reach_only_their_methods(chain):
    result = netid.compare(chain, target="b", lags=4, gamma=2.0, order=2)
    assert list(result.scores.index) == ["pard", "mkl", "ss-glar", "glar", "pem"]
    for method, own in (("mkl", {"gamma": 2.0}), ("glar", {"order": 2}), ("pem", {"order": 2})):
        node = netid.identify(chain[:280], "b", method=method, lags=4, **own)
        assert result.edges[method]["a", "b"] == pytest.approx(node.weights[node.sources.index("a")])
    assert result.edges.loc["a", "b"].notna().all()


def test_labelled_settings_runs_and_channels_that_cannot_be_scored(chain):
    runs = [part.assign(stuck=1.0) for part in (chain[:150], chain[150:320], chain[320:])]
    result = netid.compare(runs, {"default": {}, "ard": {"gamma": 0}}, steps=1, lags=3)
    assert result.cod.loc["stuck"].isna().all() and result.scores.COD_1.notna().all()


def test_methods_without_edges_agree(chain):
    result = netid.compare(chain[["a", "d"]], ["pard", "mkl"], gamma=1e9, lags=2)
    assert result.edges.empty and (result.agreement == 1).all(axis=None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"methods": ["pem"]}, "target"),
        ({"methods": ["pard", "lasso"]}, "method must"),
        ({"methods": []}, "at least one"),
        ({"methods": "glar", "gamma": 1}, "gamma"),
        ({"methods": "glar", "order": 2}, "target"),
        ({"train": 1}, "train"),
        ({"train": 0.9999}, "train"),
        ({"steps": 0}, "steps"),
        ({"target": "e"}, "'e'"),
    ],
)
def test_bad_options_are_named(chain, options, cause):
    with pytest.raises(netid.InputError, match=cause):
        netid.compare(chain, **options)


def test_a_rival_refuses_a_foreign_option_before_the_data_is_read(tmp_path):
    with pytest.raises(netid.InputError, match="glar has no gamma"):
        netid.infer(tmp_path / "absent.csv", method="glar", gamma=1)
    with pytest.raises(netid.InputError, match="order must be"):
        netid.identify(tmp_path / "absent.csv", "a", method="pem", order="best")


def test_a_horizon_that_cannot_be_scored_is_refused():
    frame = netid.simulate.one_lag(channels=3, samples=300).frame
    with pytest.raises(netid.InputError, match="500 steps ahead"):
        netid.compare(frame, "glar", steps=[1, 500])
