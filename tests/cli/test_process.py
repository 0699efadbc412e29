"""What only a real process or terminal shows."""

import io
import signal
import subprocess
import sys

import numba
import pytest

from netid.cli import terminal

WATCHED = """
import atexit, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.bind") and print("SOCKET"))
atexit.register(lambda: print("LOADED", *{name.split(".")[0] for name in sys.modules}))
from netid.cli import main
main()
"""

STALLED = """
import time
import netid.network.parallel.workers as workers
def stall(_):
    print("working", flush=True)
    time.sleep(600)
workers.Workers.run = lambda self, *_: list(self.local(stall, [0, 1]))
from netid.cli import main
main()
"""


def watch(*arguments, cwd=None):
    command = [sys.executable, "-c", WATCHED, *map(str, arguments)]
    output = subprocess.run(command, capture_output=True, text=True, check=True, cwd=cwd).stdout
    return output, set(output.split("LOADED")[1].split())


def test_help_loads_no_numerical_library():
    output, loaded = watch("infer", "--help")
    assert "--lags" in output and not loaded & {"numpy", "pandas", "scipy", "numba", "rich"}


def test_infer_opens_no_socket_and_loads_only_what_it_uses(chain, tmp_path):
    output, loaded = watch("infer", chain(), cwd=tmp_path)
    assert "pump drives tank" in output and "SOCKET" not in output
    assert not loaded & {"cvxpy", "sklearn", "matplotlib", "bokeh", "dask", "distributed"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_stops_without_waiting_for_a_batch(chain, tmp_path, jobs):
    (tmp_path / "plant.graphml").write_text("earlier")
    with subprocess.Popen(
        [sys.executable, "-c", STALLED, "infer", chain(), "--jobs", jobs],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            assert "working" in process.stdout.readline()
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130 and errors.endswith("Interrupted.\n") and "Traceback" not in errors
    assert (tmp_path / "plant.graphml").read_text() == "earlier"


@pytest.mark.parametrize("on_terminal", [False, True])
def test_progress_shows_for_long_work_only(monkeypatch, on_terminal):
    stream, now = io.StringIO(), [0.0]
    stream.isatty = lambda: on_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(terminal, "monotonic", lambda: now[0])
    monkeypatch.setenv("TERM", "xterm")
    with terminal.progress() as report:
        report("Searching [all]", 0, 40)
        assert stream.getvalue() == ""
        now[0] = 20.0
        report("Searching [all]", 10, 40)
    assert "Searching [all]" in stream.getvalue() and "about 60 s left" in stream.getvalue()
    assert ("\x1b" in stream.getvalue()) == on_terminal


def test_compiling_is_announced_once(capsys):
    with terminal.progress():
        double = numba.njit(lambda x: 2 * x)
        assert double(1) == double(1.0) == 2
    assert capsys.readouterr().err.count("Compiling") == 1
