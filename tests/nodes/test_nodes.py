"""One channel's regressors, screening and predictor, against direct formulas."""

import numpy as np
import pandas as pd
import pytest

import netid
from netid import simulate
from netid.nodes.checks.consistency import inflation
from netid.preparation.prepare import prepare
from netid.records import as_record
from netid.regression.greedy.likelihood import screening_score
from netid.terms.lags import Lags
from netid.terms.term import Horizon, Signals


def lagged(series, lags):
    return np.column_stack([np.concatenate([np.zeros(k), series[:-k]]) for k in range(1, lags + 1)])


def test_screening_equals_the_score_of_each_pair_by_itself(monkeypatch):
    monkeypatch.setattr("netid.regression.lags._CELLS", 1)
    prepared = prepare(as_record(simulate.one_lag(channels=4, samples=2500).frame), raw=True)
    residuals = prepared.values[:2].astype(np.float32)
    scores = Lags.screen(Signals(prepared, {}), Horizon(5), np.arange(2), residuals)
    for target, source in np.ndindex(scores.shape):
        both = np.column_stack([lagged(prepared.values[source], 5), residuals[target]])
        assert scores[target, source] == pytest.approx(
            screening_score(both.T @ both, 2500.0, np.empty(5)), rel=0.01, abs=0.02
        )


def test_evidence_is_discounted_when_it_comes_and_goes_by_stretches():
    rng = np.random.default_rng(0)
    output, noise, weights = (
        rng.normal(size=2000).astype(np.float32),
        rng.normal(size=2000),
        np.ones(2000),
    )
    assert inflation(output, noise, weights) < 1.2
    assert inflation(output, noise + output * np.repeat(rng.normal(size=40), 50), weights) > 8


@pytest.fixture(scope="module", params=["clean", "prices", "cycle", "gaps"])
def fitted(request):
    frame = simulate.nuisance(request.param, channels=5, seed=1).frame
    network = netid.infer(frame.iloc[:1000])
    return network[network.edges.target[0]], frame


def test_k_step_prediction_equals_the_iterated_one_step_predictor(fitted):
    node, frame = fitted
    frame, steps, row = frame.ffill().bfill(), 4, 1200
    iterated = frame.iloc[: row + 1].copy()
    for t in range(row - steps + 1, row + 1):
        iterated.loc[t, node.name] = node.predict(iterated)[t]
    assert node.predict(frame, steps)[row] == pytest.approx(iterated.loc[row, node.name])


@pytest.mark.parametrize("steps", [1, 5])
def test_prediction_sees_nothing_later_than_it_may(fitted, steps):
    node, frame = fitted
    changed = frame.copy()
    changed.iloc[1300:] *= 1.5
    changed.loc[1301 - steps :, node.name] += 7
    pd.testing.assert_series_equal(node.predict(frame, steps)[:1301], node.predict(changed, steps)[:1301])


def test_later_rows_keep_their_place_on_the_clock(fitted):
    node, frame = fitted
    np.testing.assert_allclose(node.predict(frame.iloc[1111:])[100:], node.predict(frame)[1211:])


def test_cod_scores_a_differenced_channel_on_its_changes():
    frame = simulate.nuisance("prices", channels=4).frame
    node = netid.identify(frame, "c0")
    errors, changes = (frame.c0 - node.predict(frame)).dropna(), frame.c0.diff()
    assert node.cod(frame) == pytest.approx(1 - (errors**2).mean() / changes[errors.index].var(ddof=0))


def test_filters_are_in_the_channels_units_and_their_bands_cover_the_truth():
    rng = np.random.default_rng(0)
    x, other, noise = rng.normal(size=(3, 4000))
    response = 0.7 ** np.arange(8)
    frame = pd.DataFrame({"x": 100 * x, "other": other, "y": 50 + 0.01 * (lagged(x, 8) @ response + noise)})
    node = netid.identify(frame, "y", lags=8)
    assert node.parents == ["x"]
    assert not node.filters["other"].any()
    assert (np.abs(node.filters["x"] - 1e-4 * response) < 4 * node.filter_std["x"]).all()
    assert node.filter_std["x"].max() < 3e-6
    assert node.noise_variance == pytest.approx(1e-4, rel=0.1)
    assert node.weights[1] == pytest.approx(np.log1p(np.abs(np.fft.fft(response, 256)) ** 2).mean(), rel=0.1)
    assert node.diagnostics.whiteness > 0.001


def test_a_link_through_levels_leaves_both_ends_undifferenced():
    case = simulate.pitfall("slow_tanks", samples=3000)
    node = netid.infer(case.frame)["c2"]
    assert node.parents == ["c1"]
    assert not any(transform.differenced for transform in node.transforms)
    assert node.filters["c1"].sum() == pytest.approx(0.05, abs=0.015)
    assert node.filters["c2"].sum() == pytest.approx(0.98, abs=0.01)
    assert np.nanmean(node.residuals(case.frame) ** 2) == pytest.approx(1, rel=0.1)


def test_prediction_names_what_it_lacks(fitted):
    node, frame = fitted
    with pytest.raises(netid.InputError, match=node.parents[0]):
        node.predict(frame.drop(columns=node.parents[0]))
    with pytest.raises(netid.InputError, match="steps"):
        node.predict(frame, 0)
