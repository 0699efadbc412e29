"""What is said of unmeasured drivers is true, and predictions use them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netid

JAPAN = Path(__file__).parents[4] / "shared" / "benchmarks" / "known" / "us_stocks_japan" / "data.csv"


def market(seed=0, rows=1500, lead=0.8):
    """Twelve noisy readings of one factor, and `late`, which follows it after a row."""
    noise = np.random.default_rng(seed).normal(size=(rows, 14))
    frame = pd.DataFrame(noise[:, :1] + noise[:, 2:]).add_prefix("s")
    return frame.assign(late=lead * np.roll(noise[:, 0], 1) + noise[:, 1])


def followers(network):
    return {(row.channel, row.lag) for row in network.drivers.itertuples() if row.lag}


def error_ratio(actual, predicted, baseline):
    known = (actual + predicted + baseline).notna()
    return np.linalg.norm((actual - predicted)[known]) / np.linalg.norm((actual - baseline)[known])


def test_a_follower_is_predicted_through_the_driver_even_from_a_model_file(tmp_path):
    prices = 100 * np.exp(0.01 * market().cumsum())
    network = netid.infer(prices[:1000])
    assert followers(network) == {("late", 1)} and not network["late"].parents
    netid.write(network, tmp_path / "model.npz")
    for each in (network, netid.load(tmp_path / "model.npz")):
        predicted = each["late"].predict(prices)
        assert error_ratio(prices["late"][1000:], predicted, prices["late"].shift()) < 0.85  # 0.80 at best
        ahead = [netid.forecast(each, prices[:row], 1).mean["late"].iloc[0] for row in range(1400, 1406)]
        assert error_ratio(predicted[1400:1406], ahead, prices["late"].shift()[1400:1406]) < 0.25


@pytest.mark.skipif(not JAPAN.exists(), reason="the public data is absent")
def test_us_stocks_predict_the_nikkei_as_well_as_their_mean_return_does():
    frame = netid.read(JAPAN).frame
    network, logs = netid.infer(frame[: (cut := 7 * len(frame) // 10)]), np.log(frame)
    assert followers(network) == {("N225", 1)}
    nikkei, mean = logs.pop("N225"), logs.diff().mean(axis=1)
    past = pd.concat([mean.shift(1), nikkei.diff().shift(1)], axis=1).fillna(0)
    fitted = nikkei.diff()[:cut].dropna()
    by_mean = nikkei.shift() + past @ np.linalg.lstsq(past.loc[fitted.index], fitted)[0]
    ours, theirs = (
        error_ratio(nikkei[cut:], each, nikkei.shift())
        for each in (np.log(network["N225"].predict(frame)), by_mean)
    )
    assert ours < min(theirs + 0.005, 0.89)


def test_a_measured_hub_is_no_driver():
    assert netid.infer(netid.simulate.hub().frame).drivers.empty


def test_drivers_that_are_seen_again_later_count_once():
    assert netid.infer(netid.simulate.hidden_drivers(seed=1).frame).drivers["driver"].nunique() == 2


def test_channels_that_start_late_together_have_no_driver_of_their_own():
    frame = market(lead=0)
    frame[["new0", "new1", "new2", "new3"]] = frame.iloc[:, :12].mean(axis=1).to_numpy()[
        :, None
    ] + 0.6 * np.random.default_rng(1).normal(size=(1500, 4))
    frame.iloc[:1350, -4:] = np.nan
    assert netid.infer(frame).drivers["driver"].nunique() == 1


def test_a_few_crashes_make_no_follower():
    frame = market(rows=400, lead=0)
    for row in range(30, 400, 60):
        frame.iloc[row, :12] += 5
        frame.iloc[row + 3, 12] += 4
    assert not followers(netid.infer(frame))
