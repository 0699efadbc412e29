"""What only a real process or terminal shows."""

import io
import os
import signal
import subprocess
import sys
import threading

import networkx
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


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a POSIX shell and a full device")
@pytest.mark.parametrize(
    ("redirection", "code"), [("2>&1", 0), (">&- 2>&-", 0), (">out 2>/dev/full", 0), (">/dev/full", 2)]
)
def test_closed_or_full_streams_cost_no_file(chain, tmp_path, redirection, code):
    reader, writer = os.pipe()
    os.close(reader)  # as `head` does when it has read enough
    command = ["sh", "-c", f'"$@" {redirection}', "-", sys.executable, "-m", "netid", "infer", chain()]
    with open(writer, "wb") as pipe:
        done = subprocess.run(command, cwd=tmp_path, stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert done.returncode == code and "Traceback" not in done.stderr
    assert ("Cannot write to standard output: No space" in done.stderr) == bool(code)
    assert networkx.read_graphml(tmp_path / "plant.graphml").has_edge("pump", "tank")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_notes_stay_out_of_the_results_when_standard_error_is_absent(chain, tmp_path):
    command = ["sh", "-c", '"$@" 2>&-', "-", sys.executable, "-m", "netid", "infer", chain()]
    output = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "pump drives tank" in output and "Wrote" not in output


@pytest.mark.parametrize("on_terminal", [False, True])
def test_progress_shows_for_long_work_only(monkeypatch, on_terminal):
    stream, now = io.StringIO(), [0.0]
    stream.isatty = lambda: on_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(terminal, "monotonic", lambda: now[0])
    monkeypatch.setenv("TERM", "xterm")
    with terminal.watched(), terminal.progress() as report:
        report("Searching [all]", 0, 40)
        assert stream.getvalue() == ""
        now[0] = 20.0
        report("Searching [all]", 10, 40)
    assert "Searching [all]" in stream.getvalue() and "about 60 s left" in stream.getvalue()
    assert ("\x1b" in stream.getvalue()) == on_terminal


@pytest.mark.parametrize("on_terminal", [False, True])
def test_work_that_reports_nothing_shows_progress_too(monkeypatch, on_terminal):
    stream, now, shown, show = io.StringIO(), [0.0], threading.Event(), terminal._Meter.show
    stream.isatty = lambda: on_terminal

    def noticed(meter):
        late = now[0]
        show(meter)
        if late:
            shown.set()

    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(terminal, "monotonic", lambda: now[0])
    monkeypatch.setattr(terminal, "_TICK_SECONDS", 0.001)
    monkeypatch.setattr(terminal._Meter, "show", noticed)
    monkeypatch.setenv("TERM", "xterm")
    with terminal.watched(), terminal.stage("Writing a.html"):
        now[0] = 4.0
        assert shown.wait(60)
        terminal.note("Wrote a.html")
    assert "Writing a.html" in stream.getvalue() and "4 s so far" in stream.getvalue()
    assert stream.getvalue().endswith("Wrote a.html\n")


def test_compiling_is_announced_once(capsys):
    with terminal.progress():
        double = numba.njit(lambda x: 2 * x)
        assert double(1) == double(1.0) == 2
    assert capsys.readouterr().err.count("Compiling") == 1
