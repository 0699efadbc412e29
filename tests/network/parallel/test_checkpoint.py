import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netid
from netid.network.packing import pack, unpack
from netid.network.parallel.checkpoint import FILE

KILLED = """
import os, sys, netid
def die(stage, done, total):
    if stage != "Preparing" and done == 3:
        os._exit(9)
netid.infer(netid.simulate.one_lag(channels=44, samples=300).frame, checkpoint=sys.argv[1], progress=die)
"""


def resume(data, folder, **options):
    """The network, and how many batches had to be run for it."""
    reports = []
    network = netid.infer(data, checkpoint=folder, progress=lambda *r: reports.append(r), **options)
    return network, sum(done > 0 for stage, done, _ in reports if stage != "Preparing")


def test_a_killed_run_resumes_to_the_same_graph(frame, assert_local_result, tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / "killed"]).returncode == 9
    whole, resumed = resume(frame, tmp_path / "whole"), resume(frame, tmp_path / "killed", jobs=3)
    finished = resume(frame, tmp_path / "killed")
    assert (resumed[1], finished[1]) == (whole[1] - 3, 0)
    for network, _ in (whole, resumed, finished):
        assert_local_result(network)


def test_a_damaged_batch_is_run_again(frame, assert_local_result, tmp_path):
    resume(frame, tmp_path)
    with closing(sqlite3.connect(tmp_path / FILE)) as database, database:
        database.execute("UPDATE batches SET result = substr(result, 1, 500) WHERE stage = 1 AND place = 2")
    network, batches = resume(frame, tmp_path)
    assert batches == 1
    assert_local_result(network)
    (tmp_path / FILE).write_bytes(b"not a database" * 100)
    with pytest.raises(netid.InputError, match="damaged"):
        resume(frame, tmp_path)


def test_another_job_is_refused_and_harms_nothing(frame, tmp_path, monkeypatch):
    small = frame.iloc[:, :4]
    resume(small, tmp_path)
    changed = small.copy()
    changed.iloc[100, 2] += 1e-9
    for data, options, words in [
        (changed, {}, "other data"),
        (small.rename(columns=str.upper), {}, "other data"),
        (small.set_axis(small.index + 1), {}, "other data"),
        ([small[:150], small[150:]], {}, "other data"),
        (small, {"fdr": 0.1}, "another fdr"),
        (small, {"forbid": [("c0", "c1")]}, "forbid"),
    ]:
        with pytest.raises(netid.InputError, match=words):
            resume(data, tmp_path, **options)
    assert resume(small, tmp_path)[1] == 0
    monkeypatch.setattr("netid.network.parallel.checkpoint.__version__", "99")
    with pytest.raises(netid.InputError, match="another version"):
        resume(small, tmp_path)


@pytest.mark.parametrize("options", [{"method": "glar"}, {"gamma": 0}, {"stability": 2}])
def test_other_kinds_of_run_resume_too(frame, tmp_path, options):
    first, again = (resume(frame.iloc[:, :12], tmp_path, lags=2, **options)[0] for _ in range(2))
    pd.testing.assert_frame_equal(first.edges, again.edges, check_exact=True)
    assert [node.details for node in first.nodes.values()] == [node.details for node in again.nodes.values()]


_LEAVES = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.floats(width=32).map(np.float32)
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.recursive(
        _LEAVES | st.lists(st.floats(), max_size=3).map(np.array),
        lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.integers(), inner),
        max_leaves=8,
    )
)
def test_packing_keeps_values_and_types(value):
    assert repr(unpack(pack(value))) == repr(value)


@dataclass
class Foreign:
    value: int


def test_only_netids_own_dataclasses_are_unpacked():
    with pytest.raises(ValueError, match="not one of netid's"):
        unpack(pack(Foreign(1)))
