"""Time netid's default path beside its peers: on real records, and on one-lag networks with 10 lags.

    python examples/benchmarks/speed.py [ROW ...] [--cores N] [--peers var pcmci lasso]

Each measurement runs in a fresh process, after a warm-up on a small record. A time is the best of up to
five runs that together take about two seconds. Run it on a quiet Linux or macOS machine.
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

import links
import numpy as np
import peers
import tables
from processes import fresh, peak_memory
from threadpoolctl import threadpool_limits

import netid
from netid import simulate
from netid.simulate.linear import sparse_system
from netid.simulate.simulation import labelled

LAGS = 10
GB = 1e9
CHECKOUT = Path(__file__).resolve().parents[2]
NETID = Path(sys.executable).with_name("netid")
FEWEST_ROWS = 700  # of a real record that is timed; the mean is over those with at least MEAN_ROWS
MEAN_ROWS = 900
Rows = Iterator[tuple[str, str]]  # what, and what was measured


class Cost(NamedTuple):
    seconds: float
    peak: float  # bytes
    imports: float  # the peak after the warm-up
    f1: float | None


def timed(work: Callable[[], object]) -> tuple[float, object]:
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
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
    if method in ("compare", "joint"):
        return lambda: getattr(netid, method)(case.frame, **{"jobs": cores} if method == "compare" else {})
    runs = [((case.frame - case.frame.mean()) / case.frame.std()).to_numpy()]
    if method == "product":
        x, _ = peers.lagged(runs, LAGS)
        return lambda: x.T @ x
    return partial(stock_group_lasso if method == "stock lasso" else peers.PEERS[method], runs, LAGS)


def stock_group_lasso(runs: peers.Runs, lags: int) -> None:
    """For each node, a warm-started path of skglm's estimator as it comes. No penalty is chosen."""
    from skglm import GroupLasso

    x, targets = peers.lagged(runs, lags)
    x = np.asfortranarray(x)
    for y in np.ascontiguousarray(targets.T):
        largest = np.linalg.norm((x.T @ y).reshape(-1, lags), axis=1).max() / len(y)
        model = GroupLasso(groups=lags, warm_start=True, fit_intercept=False)
        for penalty in largest * np.geomspace(*peers.PENALTIES):
            model.set_params(alpha=penalty).fit(x, y)


def network(channels: int, samples: int, per_channel: int) -> simulate.Simulation:
    rng = np.random.default_rng(0)
    system = sparse_system(rng, channels, per_channel=per_channel, max_lag=LAGS // 2)
    return labelled(system.stabilised().run(system.noise(rng, samples)), system.pairs)


def _measure(method: str, channels: int, samples: int, cores: int, per_channel: int = 2) -> Cost:
    task(method, simulate.one_lag(seed=1, channels=4), cores)()
    imports = peak_memory()
    case = network(channels, samples, per_channel)
    with threadpool_limits(cores):
        seconds, result = timed(task(method, case, cores))
    f1 = simulate.score(result, case.truth).f1 if method == "netid" else None
    return Cost(seconds, peak_memory(), imports, f1)


measure = partial(fresh, _measure)


def ratio(what: str, top: float, bottom: float) -> tuple[str, str]:
    return what, f"{top:.3g} s / {bottom:.3g} s = {top / bottom:.3g}"


def memory(what: str, used: float) -> tuple[str, str]:
    return f"{what}: peak memory", f"{used / GB:.2f} GB"


def small(cores: int) -> Rows:
    names = {"pcmci": "PCMCI", "stock lasso": "skglm's GroupLasso", "var": "VAR F-tests"}
    for channels in 20, 50:
        own = measure("netid", channels, 1000, cores).seconds
        for method, name in names.items():
            yield ratio(
                f"{channels} x 1,000: {name} / netid", measure(method, channels, 1000, cores).seconds, own
            )


def dense(cores: int) -> Rows:
    ten, two = (measure("netid", 50, 1000, cores, per_channel).seconds for per_channel in (10, 2))
    yield ratio("50 x 1,000: ten links a channel / two", ten, two)


def classic(cores: int) -> Rows:
    own = measure("netid", 60, 1000, cores).seconds
    for method in "compare", "joint":
        yield ratio(f"60 x 1,000: `{method}` / `infer`", measure(method, 60, 1000, cores).seconds, own)


def medium(cores: int) -> Rows:
    own, var, node = (measure(m, 200, 4000, cores).seconds for m in ("netid", "var", "identify"))
    yield ratio("200 x 4,000: VAR F-tests / netid", var, own)
    yield ratio("200 x 4,000: one node / the network", node, own)


def parallel(_: int) -> Rows:
    one, two = (measure("netid", 200, 4000, cores).seconds for cores in (1, 2))
    yield ratio("200 x 4,000: one core / two", one, two)


def large(cores: int) -> Rows:
    own, product = (measure(method, 1000, 5000, cores) for method in ("netid", "product"))
    yield ratio("1,000 x 5,000: netid / one dense X'X", own.seconds, product.seconds)
    yield "1,000 x 5,000: F1", f"{own.f1:.3f}"
    yield memory("1,000 x 5,000", own.peak)


def long(cores: int) -> Rows:
    tenth, whole = (measure("netid", 20, samples, cores) for samples in (100_000, 1_000_000))
    yield ratio("20 x 1,000,000 / 20 x 100,000", whole.seconds, tenth.seconds)
    yield memory("20 x 1,000,000, less the imports", whole.peak - whole.imports)


def wide(cores: int) -> Rows:
    third, whole = (measure("netid", channels, 2000, cores) for channels in (1000, 3000))
    yield ratio("3,000 x 2,000 / 1,000 x 2,000", whole.seconds, third.seconds)
    yield memory("3,000 x 2,000", whole.peak)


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
        yield ratio("netid --help / importing pandas", usage, pandas)
        yield ratio("netid infer building.csv / importing pandas, scipy, networkx", building, imports)
        start = time.perf_counter()
        process(*infer, NUMBA_CACHE_DIR=folder)()
        yield ratio("The same, the first time after installing", time.perf_counter() - start, imports)


def real_records(folder: Path) -> Iterator[tuple[str, netid.Record]]:
    """The public records, with the published simulations of plants and markets."""
    cases = folder / "benchmarks"
    paths = [path for path in (folder / "files").glob("*.*") if path.suffix not in (".md", ".json")]
    paths += [
        path
        for suite in ("known", "danube", "water_network", "finance")
        for path in (cases / suite).rglob("data.csv")
    ]
    for path in sorted([*paths, cases / "tennessee_eastman/normal.csv"]):
        record = netid.read(path)
        if len(record.frame) >= FEWEST_ROWS and record.frame.shape[1] > 1:
            named = path.parent.relative_to(cases).as_posix() if cases in path.parents else path.stem
            yield named.removeprefix("known/"), record


def real(options: argparse.Namespace) -> None:
    names = [f"{peer}, s" for peer in options.peers]
    columns = "Record", "Channels x rows", "netid, s", *names, f"netid / {options.peers[0]}"
    tables.header(f"Real records on {options.cores} core(s)", *columns)
    sample, ratios = netid.read(CHECKOUT / "datasets/building.csv"), []
    with threadpool_limits(options.cores):
        for name, record in [("", sample), *real_records(options.data)]:  # the first warms up
            runs = peers.prepare([record.frame.iloc[rows] for rows in record.runs])[0]
            own = timed(lambda record=record: netid.infer(record, jobs=options.cores).graph)[0]
            others = [timed(partial(peers.PEERS[peer], runs, LAGS))[0] for peer in options.peers]
            if name:
                rows, channels = record.frame.shape
                ratios += [own / others[0]] * (rows >= MEAN_ROWS)
                tables.row(
                    name,
                    f"{channels} x {rows:,}",
                    *(f"{each:.2g}" for each in (own, *others, own / others[0])),
                )
    summary = f"{np.exp(np.mean(np.log(ratios))):.2g}; {max(ratios):.2g}"
    tables.row(f"From {MEAN_ROWS} rows: geometric mean; worst", *[""] * (len(columns) - 2), summary)


def main() -> None:
    rows = {
        each.__name__: each for each in (small, dense, classic, medium, parallel, large, long, wide, startup)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", help=f"default: all. Any of: real, {', '.join(rows)}")
    parser.add_argument("--cores", type=int, default=1, help="for netid and its peers alike; default: 1")
    parser.add_argument(
        "--peers", nargs="+", choices=peers.PEERS, default=["var"], help="on the real records"
    )
    parser.add_argument("--data", type=Path, default=links.FOLDER, help="the public data")
    options = parser.parse_args()
    chosen = options.rows or ["real", *rows]
    if unknown := set(chosen) - {"real", *rows}:
        parser.error(f"unknown rows: {', '.join(unknown)}")
    if "real" in chosen and not (options.data / "benchmarks").is_dir():
        parser.error(f"{options.data} has no benchmarks/ folder; give --data, or name rows other than real")
    measure("netid", 4, 500, options.cores)  # compiles, so that the compiler's memory counts in no row
    if "real" in chosen:
        real(options)
    if simulated := [name for name in chosen if name in rows]:
        tables.header(f"Simulated networks on {options.cores} core(s)", "Channels x samples", "Measured")
        for name in simulated:
            for cells in rows[name](options.cores):
                tables.row(*cells)


if __name__ == "__main__":
    main()
