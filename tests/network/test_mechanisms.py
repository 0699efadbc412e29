"""For each mechanism of the default method, a small record that is judged wrongly without it."""

import runpy
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter

import netid
from netid import simulate
from netid.network.api import studied
from netid.network.settings import Settings
from netid.preparation.baseline.trend import find_trend
from netid.records import as_record
from netid.simulate.simulation import labelled
from netid.terms.removed import Removed

off = runpy.run_path(str(Path(__file__).parents[2] / "examples/benchmarks/mechanisms.py"))["off"]


def noise(seed, rows, channels):
    return np.random.default_rng(seed).standard_normal((channels, rows))


def filtered(series, *poles):
    return lfilter([1], np.poly(poles), series)


def delayed(series, lag=1):
    return np.append(np.zeros(lag), series[:-lag])


def case(series, *pairs, step=None):
    return labelled(np.transpose(series).astype(float), pairs, step)


def weak_links_of_one_shape(seed):
    """Thirty links at lag 4, each too weak by itself."""
    x = noise(seed, 400, 20)
    pairs = [(source % 10, 10 + target) for target in range(10) for source in range(target, target + 3)]
    for source, target in pairs:
        x[target] += 0.21 * delayed(x[source], 4)
    return case(x, *pairs)


def short_pair(seed):
    """The noise is made orthogonal to the source, so that the link has the same t-value at every seed."""
    x, y = noise(seed, 80, 2)
    past = np.column_stack([np.ones(80), *(delayed(x, lag) for lag in range(1, 5))])
    y -= past @ np.linalg.lstsq(past, y)[0]
    return case([x, y / y.std() + 0.37 * delayed(x) / x.std()], (0, 1))


def loud_stretches(seed):
    x = noise(seed, 1500, 3)
    x[1] = x[1] * np.where(np.arange(1500) % 300 < 60, 12, 1) + 0.25 * delayed(x[0])
    return case(x, (0, 1))


def two_readings(seed):
    x = noise(seed, 1500, 4)
    return case([filtered(x[0], 0.9) + x[1], filtered(x[0], 0.9) + x[2], x[3]])


def one_hidden_driver(seed):
    driver, *x = noise(seed, 1500, 9)
    return case(np.array(x) + delayed(filtered(driver, 0.8)))


def long_delay(seed):
    x = noise(seed, 1500, 3)
    x[1] += 0.5 * delayed(x[0], 70)
    return case(x, (0, 1))


def changing_sign(seed):
    """The effect goes one way in seven stretches, and the other way in five."""
    x = noise(seed, 4800, 2)
    x[1] += 0.7 * np.repeat([1, -1, 1, -1, 1, 1, -1, 1, -1, 1, -1, 1], 400) * delayed(x[0])
    return case(x)


def slow_response(seed):
    """A delayed follower could stand in for the tail of the response."""
    x = noise(seed, 1000, 3)
    x[1] += np.convolve(x[0], np.append(0, np.full(18, 0.2)))[:1000]
    x[2] = 0.5 * x[2] + delayed(x[0], 8)
    return case(x, (0, 1), (0, 2))


def cointegrated(seed):
    x = noise(seed, 4000, 2)
    walk = np.cumsum(x[0])
    return case([walk, filtered(0.006 * delayed(walk) + x[1], 0.98)], (0, 1))


def weak_links_under_a_common_shock(seed):
    shock, *x = noise(seed, 1000, 21)
    x = np.array(x)
    x[4:] += 2.5 * shock
    for source in range(4):
        x[4 + source] += 0.26 * delayed(x[source])
    return case(x, *((source, 4 + source) for source in range(4)))


def under_two_drivers(x, seed):
    """Each reaches every channel at a lag of its own."""
    rng = np.random.default_rng(seed + 99)
    for driver in filtered(rng.standard_normal((2, x.shape[1])), 0.7):
        x += [rng.uniform(0.3, 0.7) * delayed(driver, rng.integers(1, 4)) for _ in x]
    return x


def two_hidden_drivers(seed):
    x = under_two_drivers(noise(seed, 1000, 16), seed)
    x[4:8] += [0.5 * delayed(source, 2) for source in x[:4]]
    return case(x, *((source, 4 + source) for source in range(4)))


def links_with_ties(seed):
    """Under hidden drivers, eight links act partly within a sample."""
    x = noise(seed, 1000, 16)
    x[8:] += 0.5 * x[:8] + [0.28 * delayed(source) for source in x[:8]]
    return case(under_two_drivers(x, seed), *((source, 8 + source) for source in range(8)))


def links_that_carry_shocks(seed):
    """Under hidden drivers, each middle channel passes on its own shocks, and nothing of its parent."""
    shocks = noise(seed, 1000, 15)
    x = shocks.copy()
    x[10:] += [0.4 * delayed(source) for source in shocks[5:10]]
    x = under_two_drivers(x, seed)
    x[5:10] += [delayed(source) for source in x[:5]]
    return case(x, *((5 + source, 10 + source) for source in range(5)))


def one_regulator(seed):
    """It has ten clear links and twenty weak ones."""
    x = noise(seed, 300, 40)
    x[1:31] += np.repeat([0.5, 0.22], [10, 20])[:, None] * delayed(x[0])
    return case(x, *((0, target) for target in range(1, 31)))


def loud_hours(seed):
    x = noise(seed, 1440, 3)
    x[1] = x[1] * np.where(np.arange(1440) % 4 == 0, 12, 1) + 0.25 * delayed(x[0])
    return case(x, (0, 1), step="6h")


def gaps_in_a_chain(seed):
    """Where the middle channel is missing, the first tells what it was."""
    x = noise(seed, 3000, 3)
    x[1] += 1.5 * delayed(x[0])
    x[2] += delayed(x[1])
    x[1, np.random.default_rng(seed).random(3000) < 0.2] = np.nan
    return case(x, (0, 1), (1, 2))


def shared_dropouts(seed):
    """Two loggers drop far for a few rows, one of them a row later."""
    x = filtered(noise(seed, 2000, 2), 0.8)
    for start in np.random.default_rng(seed).choice(np.arange(50, 1950, 50), 4, replace=False):
        x[0, start : start + 8] -= 40
        x[1, start + 1 : start + 9] -= 40
    return case(x)


def long_memory(seed):
    """A follower recalls what its driver did before the horizon."""
    x = noise(seed, 3000, 2)
    x[0] = lfilter([1], np.r_[1, np.zeros(14), np.full(25, -0.032)], x[0])
    x[1] = 0.5 * x[1] + filtered(delayed(x[0], 9), 0.93)
    return case(x, (0, 1))


def changing_profile(seed):
    """Two channels share a daily profile whose fine detail drifts; the noisier has it three rows earlier."""
    days = np.arange(60)[:, None] + 60 * np.random.default_rng(seed).random(96)
    profile = (np.sin(days * np.pi / 30) + 3 * np.sin(np.arange(96) * np.pi / 48)).ravel()
    x = noise(seed, len(profile) - 3, 2)
    return case([0.5 * x[0] + profile[:-3], 4 * x[1] + profile[3:]], step="15min")


CASES = {  # the record, and the wrong pairs that are allowed with the mechanism
    "pooling": (weak_links_of_one_shape, 12),
    "few pairs": (short_pair, 0),
    "proposals": (partial(simulate.scenario, "step_test"), 0),
    "row precision": (loud_stretches, 0),
    "consistency": (changing_sign, 0),
    "coincidence": (partial(simulate.scenario, "short_rounded_wide", channels=40), 0),
    "twin readings": (two_readings, 0),
    "background": (one_hidden_driver, 1),
    "shared shocks": (weak_links_under_a_common_shock, 1),
    "diffuse background": (two_hidden_drivers, 4),
    "longer horizon": (slow_response, 0),
    "Level term": (cointegrated, 0),
    "Delayed term": (long_delay, 0),
    "Factor term": (partial(simulate.scenario, "operating_modes", samples=1500), 2),
    "variance by time of day": (loud_hours, 0),
    "rows beside gaps": (gaps_in_a_chain, 0),
    "excursions": (shared_dropouts, 0),
    "drifting cycles": (partial(simulate.pitfall, "several_cycles"), 0),
    "loose parents": (partial(simulate.scenario, "inputs_under_drift"), 0),
    "stand-in penalty": (partial(simulate.scenario, "inputs_under_drift"), 0),
}


def wrong(record):
    return simulate.score(netid.infer(record.frame, jobs=1).graph, record.truth).wrong


@pytest.mark.parametrize("mechanism", CASES)
def test_a_mechanism_is_needed(mechanism):
    make, allowed = CASES[mechanism]
    record = make(seed=0)
    assert wrong(record) <= allowed
    with off(mechanism):
        assert wrong(record) > allowed


def with_and_without(mechanism, measure):
    with off(mechanism):
        without = measure()
    return measure(), without


@pytest.mark.parametrize(
    ("mechanism", "make", "nats"),
    [
        ("hubs", one_regulator, 2),
        ("prior by ties", links_with_ties, 0.5),
        ("Innovations term", links_that_carry_shocks, 1),
    ],
)
def test_a_mechanism_raises_the_evidence_for_true_links(mechanism, make, nats):
    record = make(seed=0)

    def mean_evidence():
        evidence = netid.infer(record.frame, jobs=1).evidence
        return np.mean([evidence.loc[pair] for pair in record.truth.edges])

    found, without = with_and_without(mechanism, mean_evidence)
    assert found > without + nats


@pytest.mark.parametrize(
    ("mechanism", "make"), [("Memory term", long_memory), ("Season term", changing_profile)]
)
def test_a_nuisance_takes_most_of_the_evidence_from_a_stand_in(mechanism, make):
    frame = make(seed=0).frame
    found, without = with_and_without(mechanism, lambda: netid.infer(frame, jobs=1).evidence.loc["c1", "c0"])
    assert without > 5 and found < without / 2


def test_a_loose_own_past_makes_fewer_wrong_pairs():
    records = [simulate.scenario("inputs_under_drift", seed=seed) for seed in range(3)]
    found, without = with_and_without("loose own past", lambda: sum(map(wrong, records)))
    assert found < without


def test_a_cycle_that_many_channels_show_is_taken_out_of_all():
    x = filtered(noise(1, 1500, 12), 0.5) + np.repeat([2, 0.2], 6)[:, None] * np.sin(
        np.arange(1500) * np.pi / 12
    )

    def cleaned():
        transforms = netid.infer(case(x, step="1h").frame, jobs=1).transforms
        return sum("daily cycle" in each.removed for each in transforms.values())

    found, without = with_and_without("treating alike", cleaned)
    assert found == 12 > without


def test_a_gradual_rise_is_seldom_cut_into_level_shifts():
    rows = np.arange(1500)
    series = noise(1, 1500, 4) + 8 * np.tanh((rows - 700) / 25)
    found, without = with_and_without(
        "abrupt shifts", lambda: sum(find_trend(x, rows).shifts for x in series)
    )
    assert found < without


def test_a_target_may_follow_what_was_removed_from_a_source():
    """The source's jagged daily profile is too faint in the target to be found there."""
    x, profile = noise(0, 2880, 2), np.tile(noise(1, 96, 1)[0], 30)
    record = as_record(case([x[0] + 3 * profile, x[1] + 0.11 * delayed(profile)], step="15min").frame)
    known = ~np.eye(2, dtype=bool), np.zeros((2, 2), bool)

    def fitted():
        with studied(record, Settings(), known) as study:
            return study.selections[1]

    found, without = with_and_without("Removed term", fitted)
    assert Removed(0, 1) in found.terms and found.cost < without.cost


def test_credible_sets_name_the_twin():
    frame = simulate.scenario("twin_sensors").frame
    assert any(netid.infer(frame).edges["alternatives"])
    with off("credible sets"):
        assert not any(netid.infer(frame).edges["alternatives"])
