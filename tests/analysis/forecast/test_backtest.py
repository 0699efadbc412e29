import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.api import VAR

import netid
from netid.analysis.forecast import dense
from netid.analysis.forecast.rivals import autoregression
from netid.simulate.scenarios.signals import first_order


@pytest.fixture(scope="module")
def frame():
    u, noise = np.random.default_rng(0).normal(size=(2, 400))
    return pd.DataFrame({"u": u, "y": np.roll(u, 1) + 0.3 * noise + 3 * np.sin(np.arange(400) * np.pi / 6)})


def test_errors_are_those_of_forecasts_from_the_origins(frame):
    network = netid.infer(frame[:300])
    result = netid.backtest(frame, network, steps=2, origins=6, train=0.1)
    assert result.origins.min() >= 299 and len(result.origins) == 6
    y, at = frame["y"].to_numpy(), result.origins.to_numpy()
    ours = [netid.forecast(network, frame[: origin + 1], 2).mean["y"].iloc[1] for origin in at]
    for method, guesses in {"netid": ours, "last value": y[at], "last cycle": y[at + 2 - 12]}.items():
        expected = np.sqrt(np.mean((guesses - y[at + 2]) ** 2))
        assert result.errors.loc[("y", 2), method] == pytest.approx(expected)
    assert result.errors.loc[("y", 1), "netid"] < 0.6 * result.errors.loc[("y", 1), "autoregression"]
    assert "best rival" in result._repr_html_()


def test_no_method_sees_a_row_after_its_origin(frame):
    spoiled = frame.copy()
    spoiled.iloc[-3:] += 1000
    clean, found = (
        netid.backtest(each, steps=3, origins=3, train=0.988, fits=3) for each in (frame, spoiled)
    )
    assert found.origins[0] == 394 and (found.errors.xs(3, level="step") > 990).all(axis=None)
    assert (clean.errors < 20).all(axis=None)


def test_the_rivals_agree_with_statsmodels(frame):
    values = frame.to_numpy()
    order = VAR(values).select_order(6).aic
    expected = VAR(values[6 - order :]).fit(order).params
    np.testing.assert_allclose(autoregression(values, [slice(0, 400)], 6), expected, atol=1e-7)


def test_a_single_series_is_forecast_and_tested(frame):
    result = netid.forecast(frame["y"], steps=12)
    assert list(result.mean) == ["y"]
    np.testing.assert_allclose(result.mean["y"], 3 * np.sin(np.arange(400, 412) * np.pi / 6), atol=0.6)
    assert "VAR" not in netid.backtest(frame["y"], steps=1, origins=3, fits=1).errors


def test_pooling_helps_a_short_record_of_weak_links(monkeypatch):
    def error():
        total = 0
        for seed in range(6):
            shocks = np.random.default_rng(seed).normal(size=(90, 3))
            frame = pd.DataFrame(100 + first_order(shocks + 0.3 * np.roll(shocks, (1, 1), (0, 1)), 0.97) * 30)
            network = netid.infer(frame[:60])
            for end in range(60, 86, 5):
                total += (
                    ((netid.forecast(network, frame[:end], 4).mean - frame[end : end + 4]) ** 2).sum().sum()
                )
        return total

    pooled = error()
    monkeypatch.setattr(dense.DenseOpinion, "suits", lambda *_: False)
    assert pooled < error()


def test_bad_input_is_refused_by_its_cause(frame):
    for options, cause in [
        ({"steps": 200}, "Too few rows to test on"),
        ({"targets": "w*"}, "fits no channel"),
        ({"train": 1.5}, "train"),
        ({"network": netid.infer(frame)}, "leave the model out"),
    ]:
        with pytest.raises(netid.InputError, match=cause):
            netid.backtest(frame, **options)


def test_only_a_network_may_follow_the_data():
    with pytest.raises(netid.InputError, match=r"netid\.load; got str"):
        netid.backtest(np.zeros((100, 2)), "model.npz")


def test_the_figure_of_one_target_and_one_step_names_both(frame):
    ax = netid.plot.backtest(netid.backtest(frame, steps=1, origins=3, fits=1, targets="y", lags=2))
    assert ax.get_title("left") == "y; lower is better" and not (ax.get_xticks() % 1).any()
