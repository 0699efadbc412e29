"""Real worker processes, on the loopback interface only."""

import os
import socket
import time
import warnings
from collections import Counter

import pandas as pd
import psutil
import pytest
from click.testing import CliRunner

import netid
from netid.cli import program

distributed = pytest.importorskip("distributed")


def start(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=50,
    )


@pytest.fixture(scope="module")
def client(assert_local_result):
    with start(2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def test_the_graph_is_the_local_one_and_data_moves_once(client, frame, assert_local_result):
    def between_stages(stage, done, total):
        if done == total and stage != "Preparing":
            client.amm.run_once()  # as Dask does every few seconds, to drop spare copies
            time.sleep(0.1)

    assert_local_result(netid.infer(frame, client=client, progress=between_stages))
    logs = client.run(lambda dask_worker: [list(item["keys"]) for item in dask_worker.transfer_incoming_log])
    moves = Counter(key for log in logs.values() for keys in log for key in keys)
    assert set(moves.values()) == {1}  # one worker made each item, and the other fetched it
    scheduler, deadline = client.cluster.scheduler, time.monotonic() + 30
    while scheduler.tasks and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not scheduler.tasks and client.status == "running"


def test_the_command_takes_an_address(client, frame, tmp_path):
    frame.iloc[:, :12].to_csv(tmp_path / "in.csv", index=False)
    command = ["infer", str(tmp_path / "in.csv"), "--stability", "2", "-o"]
    for more in (
        [f"{tmp_path}/here.csv"],
        [f"{tmp_path}/there.csv", "--scheduler", client.scheduler.address],
    ):
        assert CliRunner().invoke(program, command + more, catch_exceptions=False).exit_code == 0
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "here.csv"), pd.read_csv(tmp_path / "there.csv"))


def test_another_version_on_the_cluster_is_refused(client, frame, monkeypatch):
    monkeypatch.setattr("netid.network.parallel.cluster.code_identity", lambda: "99")
    with pytest.raises(netid.InputError, match="Install netid 99"):
        netid.infer(frame, client=client, progress=lambda *_: pytest.fail("the work started"))


def test_other_code_that_joins_after_the_start_is_refused(client, frame, monkeypatch):
    def change(*report):
        monkeypatch.setattr("netid.network.parallel.cluster.code_identity", lambda: "99")

    with pytest.raises(netid.InputError, match="a worker has netid .* Install netid 99"):
        netid.infer(frame, client=client, progress=change)


@pytest.mark.parametrize("victims", [1, 2])
def test_workers_may_be_killed_mid_run(client, frame, assert_local_result, victims):
    client.wait_for_workers(2, timeout=120)
    alive = list(client.run(os.getpid).values())[:victims]

    def kill(stage, done, total):
        while stage != "Preparing" and done == 1 and alive:
            psutil.Process(alive.pop()).kill()

    assert_local_result(netid.infer(frame, client=client, progress=kill))
    assert not alive


def test_an_adaptive_cluster_may_start_with_no_worker(frame, assert_local_result, monkeypatch):
    monkeypatch.setattr("netid.network.parallel.cluster.QUIET_SECONDS", 600)
    with start(0) as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="100ms", wait_count=100)
        assert_local_result(netid.infer(frame, client=cluster.scheduler_address))


@pytest.mark.parametrize("comes", [True, False])
def test_a_late_worker_is_waited_for_while_the_scheduler_lives(
    frame, assert_local_result, monkeypatch, comes
):
    monkeypatch.setattr("netid.network.parallel.cluster.QUIET_SECONDS", 0)
    with start(0) as cluster, warnings.catch_warnings():
        warnings.filterwarnings("always", ".*waiting for one")

        def once_told(message, *rest):
            if "dask worker" in str(message):
                cluster.scale(1) if comes else cluster.close()

        warnings.showwarning = once_told
        if comes:
            assert_local_result(netid.infer(frame, client=cluster.scheduler_address))
        else:
            with pytest.raises(netid.InputError, match="scheduler was lost"):
                netid.infer(frame, client=cluster.scheduler_address)


def test_an_unreachable_scheduler_gives_an_error(frame, monkeypatch):
    monkeypatch.setattr("netid.network.parallel.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # reserved, and not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(netid.InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            netid.infer(frame, client=address)


@pytest.mark.parametrize("wrong", ["", 8786])
def test_what_is_no_client_is_refused(frame, wrong):
    with pytest.raises(netid.InputError, match="address"):
        netid.infer(frame, client=wrong)
