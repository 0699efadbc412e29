"""Time every command, in the shell and in Python, on a small and a large record and at ten times that.

    python examples/benchmarks/commands.py [ROW ...] [--channels 12] [--rows 1500] [--limit 8]

The records are plant-like: smooth filters, a daily cycle, offsets, rounding and gaps. No speed-up was tuned
to them. A cell has the processor seconds in Python, those of the shell's command, and the peak memory of the
latter. The shell's time includes starting, reading the CSV file and printing; Python's starts from a frame or
a network, with all code loaded. Commands that take a saved model are given one. `video` gets as many frames
as a tenth of the rows, and about ten pixels a channel. Prints a Markdown table. Needs Linux or macOS.
"""

import argparse
import os
import pickle
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import chdir
from multiprocessing import get_context
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import tables
from processes import MEMORY_UNIT, fresh

import netid  # loads nothing heavy, which matters: a command's peak memory starts from that of this process

SMALL = (6, 500)
STREAMED = 50  # rows between readings of a stream's network


def stream(job: SimpleNamespace) -> None:
    online = netid.OnlineNetwork()
    for start in range(0, len(job.frame), STREAMED):
        online.update(job.frame[start : start + STREAMED]).network  # noqa: B018


def halves(job: SimpleNamespace) -> dict[str, list[str]]:
    return {"even": list(job.frame)[::2], "odd": list(job.frame)[1::2]}


def writing(suffix: str) -> tuple[str, Callable]:
    return f"export model.npz -o out.{suffix}", lambda job: netid.write(job.network, f"out.{suffix}")


# The arguments of the shell's command, and the same job in Python.
ROWS: dict[str, tuple[str, Callable]] = {
    "infer": ("infer data.csv", lambda job: netid.infer(job.frame)),
    "inspect": ("inspect data.csv", lambda job: netid.read("data.csv")),
    "node": ("node data.csv --target c1", lambda job: netid.identify(job.frame, "c1")),
    "graphml": writing("graphml"),
    "html": writing("html"),
    "npz": writing("npz"),
    "granger": ("granger data.csv --source c0 --target c1", lambda job: netid.granger(job.frame, "c0", "c1")),
    "group-graph": (
        "group-graph data.csv --groups *[02468]=even --groups *[13579]=odd",
        lambda job: netid.group_graph(job.frame, halves(job)),
    ),
    "contrast": ("contrast early.csv late.csv", lambda job: netid.contrast(job.early, job.late)),
    "placebo": ("placebo data.csv", lambda job: netid.placebo(job.frame)),
    "compare": ("compare data.csv", lambda job: netid.compare(job.frame)),
    "forecast": ("forecast model.npz data.csv", lambda job: netid.forecast(job.network, job.frame)),
    "diagnose": ("diagnose late.csv --normal model.npz", lambda job: netid.diagnose(job.network, job.late)),
    "backtest": ("backtest data.csv", lambda job: netid.backtest(job.frame)),
    "place": ("place data.csv", lambda job: netid.place(job.frame, 3)),
    "responses": ("responses model.npz", lambda job: netid.responses(job.network)),
    "step-response": (
        "step-response model.npz --source {source} --target {target}",
        lambda job: netid.step_response(job.network, **job.edge),
    ),
    "spillovers": ("spillovers model.npz", lambda job: netid.spillovers(job.network)),
    "spectra": ("spectra model.npz", lambda job: netid.spectra(job.network)),
    "rolling": ("rolling data.csv", lambda job: netid.rolling(job.frame)),
    "stream": ("rolling data.csv --forgetting 0.999", stream),
    "video": ("video frames.npy", lambda job: netid.video("frames.npy")),
    "joint": ("joint data.csv", lambda job: netid.joint(job.frame)),
}


def make_inputs(folder: Path, channels: int, rows: int) -> dict[str, str]:
    """Write the files of one size. Returns the ends of an edge."""
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(channels + rows)
    frame = netid.simulate.smooth(seed=channels + rows, channels=channels, samples=rows).frame
    day = np.sin(2 * np.pi * (np.arange(rows)[:, None] / 24 + random.random(channels)))
    frame = frame + day * random.random(channels) + random.normal(0, 20, channels)
    frame = frame.round(2).mask(random.random(frame.shape) < 0.01 / channels)
    frame.index = pd.date_range("2020-01-01", periods=rows, freq="h", name="time")
    job = SimpleNamespace(frame=frame, early=frame[: rows // 2], late=frame[rows // 2 :])
    job.network = netid.infer(frame)
    job.edge = job.network.edges.iloc[0][["source", "target"]].to_dict()
    side = round((10 * channels) ** 0.5)
    folder.mkdir()
    with chdir(folder):
        Path("job.pickle").write_bytes(pickle.dumps(job))  # before writing leaves anything in its caches
        for name, part in {"data": frame, "early": job.early, "late": job.late}.items():
            part.to_csv(f"{name}.csv")
        netid.write(job.network, "model.npz")
        scene = random.normal(size=(side, side + rows // 10)).cumsum(axis=0)
        frames = np.array([scene[:, start : start + side] for start in range(rows // 10)])
        np.save("frames.npy", frames + random.normal(size=frames.shape))
    return job.edge


def in_python(row: str, folder: Path, limit: int) -> float | str:
    """The seconds, or why there are none. A timer's signal ends the process at the limit; 0 is none.

    A handler that raised an exception instead could crash numba.
    """
    from numba.core import event

    class Compiling(event.RecordingListener):
        def on_start(self, started: event.Event) -> None:
            signal.setitimer(signal.ITIMER_PROF, 0)  # the run is repeated

    compiled = Compiling()
    with chdir(folder), event.install_listener("numba:compile", compiled):
        job = pickle.loads(Path("job.pickle").read_bytes())
        start = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, limit)
        try:
            ROWS[row][1](job)
        except netid.InputError:
            return "refused"
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        seconds = time.process_time() - start
    return in_python(row, folder, limit) if compiled.buffer else seconds


def send_times(results: SimpleQueue, row: str, first: Path, folders: list[Path], limit: int) -> None:
    in_python(row, first, 0)  # loads the code
    for folder in folders:
        results.put(in_python(row, folder, limit))


def python_row(row: str, folders: list[Path], limit: int) -> list[float | str]:
    """From one new process, and from another after each run that ended it."""
    context, found = get_context("spawn"), []
    while todo := folders[len(found) :]:
        results = context.SimpleQueue()
        process = context.Process(target=send_times, args=(results, row, folders[0], todo, limit))
        process.start()
        process.join()
        while not results.empty():
            found.append(results.get())
        if (code := process.exitcode) and len(found) < len(folders):
            found.append(f"over {limit} s" if code == -signal.SIGPROF else f"**exit code {code}**")
    return found


def in_shell(arguments: str, folder: Path, limit: int) -> str:
    process = subprocess.Popen(
        [sys.executable, "-m", "netid", *arguments.split()],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (limit, limit)),
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = code = os.waitstatus_to_exitcode(status)
    seconds = usage.ru_utime + usage.ru_stime
    if code:
        return f"over {limit} s" if code < 0 and seconds > 0.9 * limit else f"**exit code {code}**"
    return f"{seconds:.1f}; {usage.ru_maxrss * MEMORY_UNIT / 1e6:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--channels", type=int, default=12, help="of the large record")
    parser.add_argument("--rows", type=int, default=1500, help="of the large record")
    parser.add_argument("--limit", type=int, default=8, help="the most processor seconds of one run")
    args = parser.parse_args()
    if unknown := set(args.names) - set(ROWS):
        parser.error(f"there is no row {', '.join(sorted(unknown))}")
    channels, rows = args.channels, args.rows
    sizes = [SMALL, (channels, rows), (channels, 10 * rows), (10 * channels, rows)]
    with TemporaryDirectory() as root:
        folders = [Path(root, str(number)) for number in range(len(sizes))]
        edges = [fresh(make_inputs, folder, *size) for folder, size in zip(folders, sizes, strict=True)]
        title = "Seconds in Python; seconds and peak memory in the shell"
        tables.header(title, "Channels x rows", *(f"{size[0]:,} x {size[1]:,}" for size in sizes))
        for row in args.names or ROWS:
            cells = []
            for seconds, folder, edge in zip(
                python_row(row, folders, args.limit), folders, edges, strict=True
            ):
                if isinstance(seconds, str):  # the shell would do the same
                    cells.append(seconds)
                else:
                    cells.append(
                        f"{seconds:.2f}; {in_shell(ROWS[row][0].format(**edge), folder, args.limit)}"
                    )
            tables.row(row, *cells)


if __name__ == "__main__":
    main()
