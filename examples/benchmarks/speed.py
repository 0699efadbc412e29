"""Time netid's default path beside its peers, on simulated one-lag networks with 10 lags.

    python examples/benchmarks/speed.py [ROW ...] [--cores N]

Each measurement runs in a fresh process, after a warm-up on a small record. A time is the best of up to
five runs that together take about three seconds. Run it on a quiet Linux or macOS machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import peers
import tables
from processes import fresh, peak_memory
from threadpoolctl import threadpool_limits

import netid
from netid import simulate

LAGS = 10
GB = 1e9
CHECKOUT = Path(__file__).resolve().parents[2]
NETID = Path(sys.executable).with_name("netid")
Rows = Iterator[tuple[str, str, str, bool | None]]  # what, measured, target, met


class Cost(NamedTuple):
    seconds: float
    peak: float  # bytes
    imports: float  # the peak after the warm-up
    f1: float | None


def timed(work: Callable[[], object]) -> tuple[float, object]:
    times: list[float] = []
    while len(times) < 5 and sum(times) < 3:
        result = None  # so that two results are never in memory at once
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def task(method: str, case: simulate.Simulation, cores: int) -> Callable[[], object]:
    if method == "netid":
        return lambda: netid.infer(case.frame, lags=LAGS, jobs=cores).graph
    if method == "identify":
        return lambda: netid.identify(case.frame, "c0", lags=LAGS, jobs=cores)
    runs = [((case.frame - case.frame.mean()) / case.frame.std()).to_numpy()]
    if method == "product":
        x, _ = peers.lagged(runs, LAGS)
        return lambda: x.T @ x
    return partial(peers.PEERS[method], runs, LAGS)


def _measure(method: str, channels: int, samples: int, cores: int) -> Cost:
    task(method, simulate.one_lag(seed=1, channels=4), cores)()
    imports = peak_memory()
    case = simulate.one_lag(channels=channels, samples=samples)
    with threadpool_limits(cores):
        seconds, result = timed(task(method, case, cores))
    f1 = simulate.score(result, case.truth).f1 if method == "netid" else None
    return Cost(seconds, peak_memory(), imports, f1)


measure = partial(fresh, _measure)


def ratio(what: str, top: float, bottom: float, least: float = 0, most: float = float("inf")) -> tuple:
    target = f"≥ {least}" if least else f"≤ {most}"
    return what, f"{top:.3g} s / {bottom:.3g} s = {top / bottom:.3g}", target, least <= top / bottom <= most


def memory(what: str, used: float, limit: float) -> tuple:
    return f"{what}: peak memory", f"{used / GB:.2f} GB", f"< {limit / GB:.3g} GB", used < limit


def small(cores: int) -> Rows:
    for channels, least in (20, 100), (50, 200):
        own, pcmci, lasso = (measure(m, channels, 1000, cores).seconds for m in ("netid", "pcmci", "lasso"))
        yield ratio(f"{channels} x 1,000: PCMCI / netid", pcmci, own, least=least)
        if channels == 50 and cores == 1:
            yield ratio("the same, against the floor for one core", pcmci, own, least=50)
        yield ratio(f"{channels} x 1,000: group lasso / netid", lasso, own, least=30)


def medium(cores: int) -> Rows:
    own, var, node = (measure(m, 200, 4000, cores).seconds for m in ("netid", "var", "identify"))
    yield ratio("200 x 4,000: VAR F-tests / netid", var, own, least=2)
    yield ratio("200 x 4,000: one node / the network", node, own, most=0.1)


def parallel(_: int) -> Rows:
    one, two = (measure("netid", 200, 4000, cores).seconds for cores in (1, 2))
    yield ratio("200 x 4,000: one core / two", one, two, least=1.7)


def large(cores: int) -> Rows:
    own, product = (measure(method, 1000, 5000, cores) for method in ("netid", "product"))
    yield ratio("1,000 x 5,000: netid / one dense X'X", own.seconds, product.seconds, most=3)
    yield "1,000 x 5,000: F1", f"{own.f1:.3f}", "≥ .95", own.f1 >= 0.95
    yield memory("1,000 x 5,000", own.peak, 3 * GB)


def long(cores: int) -> Rows:
    tenth, whole = (measure("netid", 20, samples, cores) for samples in (100_000, 1_000_000))
    yield ratio("20 x 1,000,000 / 20 x 100,000", whole.seconds, tenth.seconds, most=12)
    yield memory("20 x 1,000,000, less the imports", whole.peak - whole.imports, 6 * 8 * 20 * 1_000_000)


def wide(cores: int) -> Rows:
    third, whole = (measure("netid", channels, 2000, cores) for channels in (1000, 3000))
    yield ratio("3,000 x 2,000 / 1,000 x 2,000", whole.seconds, third.seconds, most=9)
    yield memory("3,000 x 2,000", whole.peak, 8 * GB)


def startup(_: int) -> Rows:
    with tempfile.TemporaryDirectory() as folder:

        def process(*command: object, **env: str) -> Callable[[], object]:
            return partial(
                subprocess.run, command, cwd=folder, env=os.environ | env, check=True, capture_output=True
            )

        infer = NETID, "infer", CHECKOUT / "datasets/building.csv"
        process(*infer)()
        usage, pandas, building, imports = (
            timed(process(*command))[0]
            for command in [
                (NETID, "--help"),
                (sys.executable, "-c", "import pandas"),
                infer,
                (sys.executable, "-c", "import pandas, scipy.linalg, networkx"),
            ]
        )
        yield ratio("netid --help / importing pandas", usage, pandas, most=1)
        yield ratio("netid infer building.csv / importing pandas, scipy, networkx", building, imports, most=3)
        start = time.perf_counter()
        process(*infer, NUMBA_CACHE_DIR=folder)()
        yield "the same, first run (nothing compiled yet)", f"{time.perf_counter() - start:.3g} s", "-", None


def _steps(path: Path, cores: int) -> str:
    from netid.plot.scene import arrange

    with tempfile.TemporaryDirectory() as folder, threadpool_limits(cores):
        output = Path(folder, "graph.graphml")
        netid.write(netid.infer(netid.read(CHECKOUT / "datasets/building.csv"), jobs=cores), output)
        reading, record = timed(lambda: netid.read(path))
        fit, network = timed(lambda: netid.infer(record, jobs=cores))
        layout, _ = timed(lambda: arrange(network, None))
        writing, _ = timed(lambda: netid.write(network, output))
    return (
        f"read {reading:.2f} s, infer {fit:.2f} s, layout {layout:.2f} s, export with layout {writing:.2f} s"
    )


def files(cores: int, folder: Path) -> Rows:
    for name in "sp100_wide.csv", "fred_md.csv", "etth1.csv":
        path = folder / "files" / name
        yield (
            f"{name}, default lags",
            fresh(_steps, path, cores) if path.exists() else "no such file",
            "-",
            None,
        )


def main() -> None:
    rows = {each.__name__: each for each in (small, medium, parallel, large, long, wide, startup, files)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", help=f"default: all. Any of: {', '.join(rows)}")
    parser.add_argument("--cores", type=int, default=1, help="for netid and its peers alike; default: 1")
    parser.add_argument("--data", type=Path, default=CHECKOUT.parent / "shared", help="holds files/")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(rows):
        parser.error(f"unknown rows: {', '.join(unknown)}")
    rows["files"] = partial(files, folder=options.data)
    measure("netid", 4, 500, options.cores)  # compiles, so that the compiler's memory counts in no row
    tables.header(f"Speed on {options.cores} core(s)", "Channels x samples", "Measured", "Target", "Met")
    for name in options.rows or rows:
        for *cells, met in rows[name](options.cores):
            tables.row(*cells, tables.verdict(met))


if __name__ == "__main__":
    main()
