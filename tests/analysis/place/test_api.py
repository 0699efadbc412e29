from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import netid
from netid.regression.classic.subsets import SubsetSearch


def echoes(rows=600, copies=3):
    """White sources a, b and c, and noisy copies of each, delayed by 1, 2, ... rows."""
    rng = np.random.default_rng(0)
    columns = {}
    for name, source in zip("abc", rng.standard_normal((3, rows)), strict=True):
        columns[name] = 20 + source
        for k in range(copies):
            columns[f"{name}{k + 1}"] = 5 + 2 * np.roll(source, k % 4 + 1) + 0.2 * rng.standard_normal(rows)
    return pd.DataFrame(columns, pd.date_range("2020", periods=rows, freq="h"))


def test_the_building_gets_its_best_triple():
    frame = netid.simulate.building(seed=2).frame.ffill()
    series = ((frame - frame.mean()) / frame.std()).to_numpy().T
    search = SubsetSearch(series, series, np.array_split(np.arange(4, len(frame)), 5), 4)
    best = min(search.errors(pair).min() for pair in combinations(range(15), 2))
    *pair, last = frame.columns.get_indexer(netid.place(frame, 3).sensors)
    assert search.errors(pair)[last] < 1.01 * best


def test_sources_are_found_and_their_echoes_rebuilt():
    frame = echoes()
    placement = netid.place(frame.iloc[:400], 3)
    assert sorted(placement.sensors) == ["a", "b", "c"]
    np.testing.assert_allclose(placement.errors["error"], [1, 2 / 3, 1 / 3, 0], atol=0.03)
    rebuilt = placement.predict(frame[placement.sensors])
    assert (rebuilt - frame[rebuilt.columns]).iloc[400:].std().max() < 0.25
    sensor = placement.virtual["b2"]
    assert sensor.filters.loc[2, "b"] == pytest.approx(2, abs=0.05)
    by_hand = sensor.intercept + sum(
        frame[placement.sensors].shift(k) @ sensor.filters.loc[k] for k in range(5)
    )
    np.testing.assert_allclose(sensor.predict(frame).iloc[4:], by_hand.iloc[4:])
    pd.testing.assert_frame_equal(placement.predict(frame.iloc[:50]), rebuilt.iloc[:50])


def test_order_and_units_do_not_matter():
    frame = netid.simulate.building(samples=700).frame
    changed = (frame * np.logspace(-4, 4, 15) + 3).iloc[:, ::-1]
    pd.testing.assert_frame_equal(netid.place(changed, 4).errors, netid.place(frame, 4).errors)


def test_gaps_glitches_and_dead_channels():
    frame = echoes().assign(dead=1.0)
    frame.iloc[100:350, 1] = np.nan
    frame.iloc[[50, 400], [0, 6]] = 500
    placement = netid.place(frame, 3)
    assert sorted(placement.sensors) == ["a", "b", "c"] and "dead" in placement.notes[0]
    assert placement.virtual["a1"].filters.loc[1, "a"] == pytest.approx(2, abs=0.1)
    assert placement.channel_errors.max() < 0.05


def test_a_seldom_measured_target_is_not_scored_by_its_own_fit():
    frame, rng = echoes(), np.random.default_rng(1)
    for name in "uvwxyz":
        frame[name] = pd.Series(rng.normal(size=600), frame.index).where(
            frame.index.isin(frame.index[300:330])
        )
    errors = netid.place(frame, 3, among=["a", "b", "c"]).channel_errors
    assert errors[list("uvwxyz")].min() > 0.9 and errors["a1"] < 0.05


def test_nothing_is_rebuilt_from_sensors_that_are_all_missing():
    frame = echoes()
    placement = netid.place(frame, 3)
    frame.iloc[500:] = np.nan
    rebuilt = placement.predict(frame)
    assert rebuilt.iloc[:502].notna().all(axis=None) and rebuilt.iloc[510:].isna().all(axis=None)


def test_keep_among_targets_runs_and_no_lags():
    frame = echoes()
    assert netid.place(frame, 2, keep="a3").sensors[0] == "a3"
    assert sorted(netid.place(frame, 2, among=["a1", "a2", "b1"]).sensors) == ["a1", "b1"]
    assert netid.place(frame, 1, targets=["c2", "c3"], among=["a", "b", "c"]).sensors == ["c"]
    assert netid.place(frame, 1, targets="b1").sensors == ["b"]
    assert sorted(netid.place([frame.iloc[:300], frame.iloc[300:]], 3).sensors) == ["a", "b", "c"]
    assert netid.place(frame, 3, lags=0).errors["error"].iloc[-1] > 0.7


def test_a_wide_record_is_shortlisted():
    placement = netid.place(echoes(300, 60), 3)
    assert sorted(placement.sensors) == ["a", "b", "c"] and "among" in placement.notes[0]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"count": 0}, "count"),
        ({"count": 12}, "from 1 to 11"),
        ({"count": 1, "keep": ["a", "b"]}, "count"),
        ({"keep": "A"}, "Did you mean"),
        ({"among": ["dead"]}, "constant"),
        ({"lags": 90}, "Too few rows"),
    ],
)
def test_bad_input_is_refused_by_name(keywords, message):
    with pytest.raises(netid.InputError, match=message):
        netid.place(echoes().assign(dead=1.0), **keywords)
