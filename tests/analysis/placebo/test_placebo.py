import numpy as np
import pandas as pd
import pytest

import netid
from netid.analysis.placebo.api import choose_shift


@pytest.fixture(scope="module")
def cyclic():
    return netid.simulate.nuisance("cycle", channels=10, samples=2000).frame


def test_real_links_do_not_cross_and_those_within_a_half_stay():
    simulation = netid.simulate.one_lag(channels=12, samples=3000)
    result = netid.placebo(simulation.frame)
    assert len(result.shifted) == 6 and len(result.crossing) <= 1
    assert len(set(result.network.graph.edges) & set(simulation.truth.edges)) >= 5


def test_it_shows_the_false_edges_of_a_cycle_that_is_left_in(cyclic):
    prepared, raw = netid.placebo(cyclic), netid.placebo(cyclic, raw=True)
    assert prepared.shift % 48 == 0 and len(prepared.crossing) <= 1
    assert len(raw.crossing) >= 5 and raw.share == len(raw.crossing) / len(raw.network.edges)
    assert all(
        (row.source in raw.shifted) != (row.target in raw.shifted) for row in raw.crossing.itertuples()
    )
    assert "These edges are false" in raw.summary()


def test_the_halves_come_from_different_rows(cyclic):
    result = netid.placebo(cyclic)
    moved = result.network.record.frame
    assert len(cyclic) // 3 <= len(moved) <= result.shift
    for name in cyclic:
        start = result.shift * (name in result.shifted)
        np.testing.assert_array_equal(moved[name], cyclic[name].iloc[start : start + len(moved)])


def test_the_halves_do_not_depend_on_order_names_or_units(cyclic):
    values, order = cyclic.to_numpy(), np.random.default_rng(1).permutation(10)
    first, second = netid.placebo(values), netid.placebo(1000 * values[:, order])
    assert set(first.shifted) == set(order[list(second.shifted)]) and first.shift == second.shift


def test_repeated_experiments_are_paired_whole():
    runs = np.split(netid.simulate.one_lag(channels=6, samples=21 * 31).frame.to_numpy(), 31)
    result = netid.placebo(runs)
    assert result.shift % 21 == 0 and {run.stop - run.start for run in result.network.record.runs} == {21}


def test_an_outage_keeps_the_phase():
    hours = np.r_[0:500, 9001:9700]
    noise = np.random.default_rng(0).standard_normal((len(hours), 4))
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(hours, "h")
    frame = pd.DataFrame(10 * np.sin(2 * np.pi * hours / 24)[:, None] + noise, times)
    moved = netid.placebo(frame).network.record.frame
    assert len(moved) > 300 and moved.corr().min().min() > 0.95


def test_the_shift_suits_all_cycles():
    assert choose_shift(1000, {}) == 500
    assert choose_shift(2000, {24.0: 5, 168.0: 1}) == 1008
    assert choose_shift(2000, {20.0: 1, 70.0: 1}) == 980


def test_lags_must_not_reach_across(cyclic):
    with pytest.raises(netid.InputError, match="fewer lags"):
        netid.placebo(cyclic.iloc[:100], lags=70)


def test_planted_links_come_back_and_leave_the_record_alone(cyclic):
    before = cyclic.copy()
    result = netid.placebo(cyclic)
    assert len(result.planted) == 5 and result.planted["found"].sum() >= 4
    assert result.planted["target"].isin(result.shifted).all() and result.planted["source"].is_unique
    assert f"{result.planted['found'].sum()} of 5 planted links came back" in result.summary()
    pd.testing.assert_frame_equal(cyclic, before)


def test_a_method_that_cannot_see_the_planted_links_misses_them(cyclic):
    result = netid.placebo(cyclic, method="mkl", gamma=1e9, lags=3)
    assert "0 of 5 planted links came back" in result.summary() and "Missed: " in result.summary()


def test_no_link_is_planted_where_none_is_allowed(cyclic):
    result = netid.placebo(cyclic[["c0", "c1"]], forbid=[("c0", "c1"), ("c1", "c0")])
    assert result.planted.empty and "No link could be planted" in result.summary()
