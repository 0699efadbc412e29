import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netid
from netid.network.stability import resample
from netid.preparation.prepare import prepare
from netid.records import as_record


@pytest.mark.parametrize("kind", ["clean", "cycle", "walks", "gaps"])
def test_strong_links_are_stable_and_an_imposed_one_is_not(kind):
    simulation = netid.simulate.nuisance(kind, channels=6)
    absent = next(("c0", name) for name in list(simulation.truth)[1:] if name not in simulation.truth["c0"])
    network = netid.infer(simulation.frame, require=[absent], stability=6)
    strong = network.edges.query("evidence > 30")
    assert len(strong) >= 2 and (strong["stability"] == 1).all()
    assert network.stability[absent] <= 1 / 3


def test_it_leaves_the_graph_alone_and_does_not_depend_on_chance_or_order():
    frame = netid.simulate.one_lag(channels=10).frame
    first, second = netid.infer(frame, stability=5), netid.infer(frame.iloc[:, ::-1], stability=5, jobs=1)
    pd.testing.assert_frame_equal(first.edges.drop(columns="stability"), netid.infer(frame).edges)
    assert first.stability == second.stability and min(first.stability.values()) < 1


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(20, 200), min_size=1, max_size=5), st.integers(1, 4), st.integers(0, 99))
def test_a_resample_repeats_no_row_and_joins_none(lengths, lags, seed):
    rng = np.random.default_rng(0)
    whole = prepare(as_record([rng.standard_normal((length, 2)) for length in lengths]), raw=True)
    part = resample(whole, lags, seed)
    rows = np.searchsorted(whole.positions, part.positions)
    np.testing.assert_array_equal(part.values, whole.values[:, rows])
    assert (np.diff(rows) > 0).all() and 0.55 < len(rows) / sum(lengths) < 0.95
    for run in part.runs:
        first, last = rows[run][[0, -1]]
        assert last - first == run.stop - run.start - 1
        assert any(old.start <= first and last < old.stop for old in whole.runs)
