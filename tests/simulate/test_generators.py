import subprocess
import sys
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from netid import InputError, simulate

PLAIN = ["one_lag", "smooth", "lorenz96", "delayed", "hub", "hidden_drivers", "building", "market"]
GENERATORS = {
    **{name: getattr(simulate, name) for name in PLAIN},
    **{kind: partial(simulate.nuisance, kind) for kind in simulate.NUISANCES},
    **{kind: partial(simulate.pitfall, kind) for kind in simulate.PITFALLS},
}


def strongest_t(frame, lags):
    """For each [source, target], the largest t statistic over the lags of a least-squares VAR."""
    x = pd.concat([frame.shift(lag) for lag in lags], axis=1)
    rows = x.notna().all(axis=1) & frame.notna().all(axis=1)
    x, y = ((part[rows] - part[rows].mean()).to_numpy() for part in (x, frame))
    inverse = np.linalg.inv(x.T @ x)
    coefficients = inverse @ x.T @ y
    t = coefficients / np.sqrt(np.outer(inverse.diagonal(), (y - x @ coefficients).var(axis=0)))
    return pd.DataFrame(abs(t).reshape(len(lags), y.shape[1], -1).max(axis=0), frame.columns, frame.columns)


@pytest.mark.parametrize("name", GENERATORS)
def test_a_seed_fixes_a_well_formed_record(name):
    case, again, other = (GENERATORS[name](seed=seed, samples=300) for seed in (1, 1, 2))
    assert case.frame.equals(again.frame) and not case.frame.equals(other.frame)
    assert len(case.frame) == sum(map(len, case.runs)) == 300
    assert list(case.truth) == list(case.runs[0].columns)
    assert case.truth.size() > 0 and nx.number_of_selfloops(case.truth) == 0
    assert not np.isinf(case.frame).any(axis=None)


@pytest.mark.parametrize(
    "name",
    [*PLAIN, "clean", "returns", "gaps", "slow_tanks", "small_dense", "cointegrated", "rain", "on_off"],
)
def test_least_squares_on_a_long_record_ranks_the_true_links_first(name):
    case = GENERATORS[name](samples=3000 if name == "lorenz96" else 20_000)
    frame = np.log(case.frame).diff() if name == "market" else case.frame.interpolate()
    evidence = strongest_t(frame, [1, 2, 3, 4, 5, 60] if name == "delayed" else range(1, 6))
    assert simulate.auroc(evidence, case.truth) > (0.8 if name in ("lorenz96", "hidden_drivers") else 0.97)


def test_link_counts():
    counts = {"one_lag": 40, "smooth": 30, "lorenz96": 60, "clean": 30, "small_dense": 39, "slow_tanks": 6}
    assert {name: GENERATORS[name]().truth.size() for name in counts} == counts
    assert simulate.hub().truth.out_degree("c0") == 15


def test_unlinked_channels_have_no_lagged_influence():
    case = simulate.nuisance("clean", linked=False)
    assert case.truth.size() == 0
    assert strongest_t(case.frame, [1, 2, 3]).to_numpy()[~np.eye(20, dtype=bool)].max() < 4.5


def test_nuisances_have_their_stated_sizes():
    frames = {kind: simulate.nuisance(kind).frame for kind in simulate.NUISANCES}
    errors = ((frames["glitches"] - frames["clean"]) / frames["clean"].std(ddof=0)).abs().to_numpy()
    assert (errors > 0).mean() == pytest.approx(0.003, abs=0.001)
    np.testing.assert_allclose(errors[errors > 0], 25)
    np.testing.assert_allclose(np.log(frames["prices"]).diff()[1:], frames["returns"][1:], atol=1e-12)
    assert frames["gaps"].isna().mean(axis=None) == pytest.approx(0.03 + 7 * 60 / 30_000, abs=0.004)
    assert (frames["cycle"] - frames["clean"]).diff(48).std().max() < 1e-9


def test_a_wide_network_stays_bounded():
    assert simulate.one_lag(channels=3000, samples=200).frame.abs().max(axis=None) < 50


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(simulate.pitfall, "nope"), "recalibration"),
        (partial(simulate.nuisance, "nope"), "prices"),
        (partial(simulate.one_lag, channels=1), "channels=1"),
        (partial(simulate.pitfall, "rain", samples=10), "200 or more"),
    ],
)
def test_bad_arguments_name_the_remedy(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_datasets_are_what_their_command_makes(tmp_path):
    datasets = Path(__file__).parents[2] / "datasets"
    subprocess.run([sys.executable, datasets / "make.py", tmp_path], check=True)
    for name in (file.stem for file in datasets.glob("*.csv")):
        pd.testing.assert_frame_equal(*(pd.read_csv(each / f"{name}.csv") for each in (datasets, tmp_path)))
