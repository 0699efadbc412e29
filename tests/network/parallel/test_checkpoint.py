import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import pytest

import netid
from netid.network.parallel.checkpoint import FILE
from netid.network.parallel.identity import code_identity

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


def test_another_job_is_refused_and_harms_nothing(frame, tmp_path):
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


def test_a_checkpoint_from_other_code_of_the_same_version_is_refused(frame, tmp_path, monkeypatch):
    source = tmp_path / "netid" / "nodes" / "fit.py"
    source.parent.mkdir(parents=True)
    monkeypatch.setattr(netid, "__file__", tmp_path / "netid" / "__init__.py")
    monkeypatch.setattr("netid.network.parallel.checkpoint.code_identity", code_identity.__wrapped__)
    source.write_bytes(b"LAGS = 10\n")
    resume(frame.iloc[:, :4], tmp_path)
    source.write_bytes(b"LAGS = 10\r\n")
    assert resume(frame.iloc[:, :4], tmp_path)[1] == 0
    source.write_bytes(b"LAGS = 11\n")
    with pytest.raises(netid.InputError, match="another version"):
        resume(frame.iloc[:, :4], tmp_path)


@pytest.mark.parametrize("options", [{"method": "glar"}, {"gamma": 0}, {"stability": 2}])
def test_other_kinds_of_run_resume_too(frame, tmp_path, options):
    first, again = (resume(frame.iloc[:, :12], tmp_path, lags=2, **options)[0] for _ in range(2))
    pd.testing.assert_frame_equal(first.edges, again.edges, check_exact=True)
    assert [node.details for node in first.nodes.values()] == [node.details for node in again.nodes.values()]
