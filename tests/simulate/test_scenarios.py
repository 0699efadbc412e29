from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netid import InputError
from netid.simulate import SCENARIOS, scenario
from netid.simulate.scenarios.signals import staircase

UNLINKED = [
    "short_pair_unlinked",
    "standby_pump",
    "operating_modes",
    "one_slow_factor",
    "held_analysers",
    "short_runs_own_levels",
    "short_rounded_wide",
]


def gain(frame, source, target, lags):
    """N ln(error without the source / with it), beside the lags of all the other channels."""
    past = pd.concat({lag: frame.shift(lag) for lag in lags}, axis=1).iloc[max(lags) :]
    y = frame[target].iloc[max(lags) :].to_numpy()
    errors = []
    for x in past.drop(columns=source, level=1), past:
        x = np.column_stack([np.ones(len(y)), x])
        errors.append(np.sum((y - x @ np.linalg.lstsq(x, y)[0]) ** 2))
    return len(y) * np.log(errors[0] / errors[1])


@pytest.mark.parametrize("kind", SCENARIOS)
def test_a_seed_and_a_size_fix_a_well_formed_record(kind):
    case, again, other = (scenario(kind, seed=seed, channels=7, samples=403) for seed in (1, 1, 2))
    assert case.frame.equals(again.frame) and not case.frame.equals(other.frame)
    assert pd.concat(case.runs).shape == (403, 7) and np.isfinite(case.frame).all(axis=None)
    assert list(case.truth) == list(case.runs[0].columns)
    assert (case.truth.size() == 0) == (kind in UNLINKED)
    assert len(scenario(kind, channels=4, samples=400).truth) == 4


@pytest.mark.parametrize("kind", [kind for kind in SCENARIOS if kind not in UNLINKED])
def test_least_squares_sees_every_true_link(kind):
    case = scenario(kind, samples={"short_pair": 2000, "local_driver": 10_000}.get(kind))
    frame = np.log(case.frame).diff().iloc[1:] if kind == "administered_price" else case.frame
    lags = [1, 40] if kind == "late_events" else range(1, 6)
    for source, target, twins in case.truth.edges(data="alternatives", default=()):
        assert gain(frame.drop(columns=list(twins)), source, target, lags) > 20  # chi-squared(5): p = .001


def test_twins_differ_by_their_stated_noise_and_either_will_do():
    for kind, noise in ("twin_sensors", 0.01), ("loose_twins", 0.3):
        case = scenario(kind)
        assert (case.frame.u0 - case.frame.u1).std() == pytest.approx(noise * np.sqrt(2), rel=0.1)
        assert list(case.truth.edges(data="alternatives")) == [("u0", "y", ("u1",))]


def test_the_traps_are_there():
    frames = {kind: scenario(kind, seed=3).frame for kind in SCENARIOS}
    assert [np.count_nonzero(frames[kind].u) for kind in ("few_events", "late_events")] == [4, 20]
    assert not frames["repeated_excitation"].u.diff(127).iloc[127:].any()
    assert frames["standby_pump"].status.sum() == np.count_nonzero(frames["standby_pump"].flow) == 4
    assert not frames["held_analysers"].gc0.diff().iloc[1::2].any()
    assert (np.log(frames["administered_price"].oil).diff() > 0.2).sum() == 5
    assert (frames["rare_counts"] == 0).mean().min() > 0.95
    assert frames["short_runs_own_levels"].groupby("run").size().tolist() == [12] * 100
    assert (frames["set_point_loop"].sp - frames["set_point_loop"].pv).abs().median() < 0.1
    assert min(frames["sticky_valve"].t3.autocorr(lag) for lag in range(20, 40)) < -0.8
    assert frames["short_pair"].shape == (80, 2)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 1000), st.integers(2, 30), st.integers(60, 3000))
def test_a_staircase_takes_every_level_in_turn(seed, count, samples):
    steps = staircase(np.random.default_rng(seed), samples, np.arange(count))
    assert len(steps) == samples and (steps[0], steps[-1]) == (0, count - 1)
    assert {b - a for a, b in pairwise(steps)} <= {0, 1}


def test_bad_arguments_name_the_remedy():
    with pytest.raises(InputError, match="step_test"):
        scenario("nope")
    with pytest.raises(InputError, match="400 or more"):
        scenario("late_events", samples=50)
    with pytest.raises(InputError, match="channels=0"):
        scenario("twin_sensors", channels=0)
