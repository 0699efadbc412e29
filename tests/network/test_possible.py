"""What may be a link is listed with its reason, and an empty graph says how strong a link it would show."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import netid
from netid.network.decision.edges import JUST_MISSES
from netid.network.pooling import detectable_weight
from netid.network.schedules import CLOCK
from netid.nodes.checks.discount import INCONSISTENT, ONE_EVENT

ROWS = 24 * 60
HOURS = np.arange(ROWS) % 24


def reasons(network):
    return {(row.source, row.target): row.reason for row in network.possible.itertuples()}


def hourly(**channels):
    return pd.DataFrame(channels, pd.date_range("2024-01-01", periods=ROWS, freq="h"))


def lagged(series, pole=0.7):
    return lfilter([1], [1, -pole], series)


def heated(seed, jitter=0.0):
    rng = np.random.default_rng(seed)
    timer, noise = 1.0 * ((HOURS >= 6) & (HOURS < 15)), rng.normal(size=(4, ROWS))
    return hourly(
        timer=timer + jitter * noise[0],
        room=lagged(np.roll(timer, 2) + 0.4 * noise[1]),
        outdoor=3 * np.sin(2 * np.pi * HOURS / 24) + lagged(noise[2]),
        canteen=4.0 * (HOURS == 12) + noise[3],
    )


@pytest.mark.parametrize("jitter", [0, 0.01])
def test_a_timer_is_listed_for_the_cycle_that_has_its_shape_and_no_other(jitter):
    network = netid.infer(heated(0, jitter))
    assert [pair for pair, why in reasons(network).items() if why == CLOCK] == [("timer", "room")]
    assert f"timer may drive room, but {CLOCK}" in network.summary()


def test_a_forbidden_timer_is_not_listed():
    assert CLOCK not in reasons(netid.infer(heated(0), inputs=["room"])).values()


@pytest.mark.parametrize("shape", [np.sin(2 * np.pi * HOURS / 24), 1.0 * (HOURS > 12)])
def test_channels_that_share_a_day_are_not_listed(shape):
    noise = np.random.default_rng(0).normal(size=(6, ROWS))
    frame = hourly(**{f"c{k}": np.roll(shape, k) + 0.1 * noise[k] for k in range(6)})
    assert CLOCK not in reasons(netid.infer(frame)).values()


def one_event(seed):
    x, y, z = np.random.default_rng(seed).normal(size=(3, 1000))
    x[400] += 40
    y[402] += 30
    return pd.DataFrame({"x": x, "y": y, "z": z})


def changing_sign(seed):
    x, y, z = np.random.default_rng(seed).normal(size=(3, 3000))
    y[1:] += (np.where(np.arange(3000) // 250 % 3, 0.8, -0.8) * x)[:-1]
    return pd.DataFrame({"x": x, "y": y, "z": z})


@pytest.mark.parametrize(("make", "reason"), [(one_event, ONE_EVENT), (changing_sign, INCONSISTENT)])
def test_discounted_evidence_is_listed_with_its_reason(make, reason):
    network = netid.infer(make(0))
    assert network.edges.empty and reasons(network)["x", "y"] == reason


def linked(seed, channels, rows, weight):
    values = np.random.default_rng(seed).normal(size=(rows, channels))
    values[1:, 1] += np.sqrt(np.expm1(weight)) * values[:-1, 0]
    return values


def test_a_link_that_grows_is_a_near_miss_before_it_is_an_edge():
    networks = [netid.infer(linked(0, 8, 400, weight)) for weight in np.linspace(0.01, 0.12, 12)]
    states = ["edge" if each.graph.has_edge(0, 1) else reasons(each).get((0, 1)) for each in networks]
    assert list(dict.fromkeys(states)) == [None, JUST_MISSES, "edge"]


def test_an_empty_graph_states_the_weight_that_is_found_four_times_in_five():
    empty = netid.infer(linked(0, 3, 500, 0))
    weight = detectable_weight(empty[0].diagnostics.rows, 6, 0.05)
    assert empty.edges.empty and f"(weight {weight:.2g}) would have been found" in empty.summary()
    found = [netid.infer(linked(seed, 3, 500, weight)).graph.has_edge(0, 1) for seed in range(30)]
    assert 0.65 <= np.mean(found) <= 0.95


def test_the_sample_building_has_no_link_that_only_follows_the_clock():
    possible = netid.infer(Path(__file__).parents[2] / "datasets/building.csv", jobs=1).possible
    assert not possible["reason"].str.contains("clock").any()
