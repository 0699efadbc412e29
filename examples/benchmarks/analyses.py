"""Measure forecasts, sensor placement and spillovers against their targets, and time them.

    python examples/benchmarks/analyses.py [FOLDER] [--suites coverage errors placement spillovers times]

FOLDER holds files/etth1.csv, files/sml2010.txt, files/dy2012.csv and benchmarks/danube/2000-2009/data.csv.
Without it, the rows that need those files are left out. Peers need statsmodels.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import tables

import netid
from netid import simulate

STEPS = 12
SYSTEMS = {  # with the rows that are fitted
    "one lag each": (simulate.one_lag, 500),
    "smooth": (simulate.smooth, 500),
    "one lag each, 50 channels": (partial(simulate.one_lag, channels=50), 250),
    "unmeasured drivers": (simulate.hidden_drivers, 1500),
    "hub": (simulate.hub, 1500),
    "Lorenz-96": (simulate.lorenz96, 500),
    **{kind: (partial(simulate.nuisance, kind), 1500) for kind in simulate.NUISANCES},
    "building": (simulate.building, 2016),
}
RECORDS = {  # the path, the cycle, and the most lags that AIC may choose for the VAR
    "ETTh1": ("files/etth1.csv", 24, 48),
    "SML2010": ("files/sml2010.txt", 96, 12),
    "Danube": ("benchmarks/danube/2000-2009/data.csv", 365, 10),
}


def varying(path: Path, share: float = 1.0) -> pd.DataFrame:
    """The channels of a file that vary in this first share of it."""
    frame = netid.read(path).frame
    return frame.loc[:, frame.iloc[: int(share * len(frame))].std() > 0]


def coverage(options: argparse.Namespace) -> None:
    title = f"Held-out values within the 90 % interval ({options.seeds} seeds, 20 origins each)"
    tables.header(title, "System", "1 step", "12 steps", "Steps 1 to 12", "87 to 93 %")
    for name, (system, fitted) in SYSTEMS.items():
        inside = []
        for seed in range(options.seeds):
            frame = system(seed=seed, samples=fitted + 20 * 25).frame
            network = netid.infer(frame.iloc[:fitted])
            for origin in range(fitted, len(frame), 25):
                result = netid.forecast(network, frame.iloc[:origin], STEPS)
                actual = frame.iloc[origin : origin + STEPS].to_numpy()
                hit = (result.lower.to_numpy() <= actual) & (actual <= result.upper.to_numpy())
                inside.append(np.where(np.isnan(actual), np.nan, hit))
        shares = 100 * np.nanmean(inside, axis=(0, 2))
        shown = shares[0], shares[-1], shares.mean()
        tables.row(name, *(f"{x:.1f}" for x in shown), tables.verdict(all(87 <= x <= 93 for x in shown)))


def errors(options: argparse.Namespace) -> None:
    from statsmodels.tsa.api import VAR

    title = (
        f"Root mean square error, in deviations (fitted on {options.train:.0%}, {options.origins} origins)"
    )
    columns = "netid", "VAR", "Last value", "Last cycle", "Least", "In the 90 % interval"
    tables.header(title, "Record", "Steps", *columns)
    for name, (path, cycle, most) in RECORDS.items() if options.folder else ():
        frame = varying(options.folder / path, options.train)
        cut, actual, filled = int(options.train * len(frame)), frame.to_numpy(), frame.ffill().to_numpy()
        network, var = netid.infer(frame.iloc[:cut]), VAR(filled[:cut]).fit(most, ic="aic")
        missed, inside = [], []
        spaced = np.arange(options.origins) * (np.sqrt(5) - 1) / 2 % 1  # even, and in step with no cycle
        for origin in cut + (spaced * (len(frame) - STEPS - cut)).astype(int):
            result, truth = netid.forecast(network, frame.iloc[:origin], STEPS), actual[origin:][:STEPS]
            rivals = (
                var.forecast(filled[:origin], STEPS),
                filled[origin - 1],
                filled[origin - cycle :][:STEPS],
            )
            missed.append([guess - truth for guess in (result.mean.to_numpy(), *rivals)])
            inside.append((result.lower.to_numpy() <= truth) & (truth <= result.upper.to_numpy()))
        sizes = np.sqrt(np.nanmean((missed / np.nanstd(actual[:cut], axis=0)) ** 2, axis=(0, 3)))
        for step in (1, STEPS):
            row, covered = sizes[:, step - 1], np.mean(inside, axis=(0, 2))[step - 1]
            tables.row(
                name, step, *(f"{x:.3f}" for x in row), tables.verdict(row.argmin() == 0), f"{covered:.0%}"
            )


def triples(frame: pd.DataFrame, cut: int, lags: int = 4) -> pd.Series:
    """Every triple's error after row ``cut``, by plain least squares on the rows before it."""
    series = ((frame - frame.mean()) / frame.std()).ffill().bfill()
    targets, cut, found = series.to_numpy()[lags:], cut - lags, {}
    lagged = {name: np.lib.stride_tricks.sliding_window_view(series[name], lags + 1) for name in series}
    for triple in combinations(series, 3):
        design = np.column_stack([np.ones(len(targets)), *(lagged[name] for name in triple)])
        coef = np.linalg.lstsq(design[:cut].T @ design[:cut], design[:cut].T @ targets[:cut])[0]
        found[frozenset(triple)] = np.mean((targets[cut:] - design[cut:] @ coef) ** 2)
    return pd.Series(found)


def placement(options: argparse.Namespace) -> None:
    columns = "Sensors", "Error", "Triples beaten", "Above the best", "≥ 95 % and ≤ 5 %"
    tables.header(
        f"Three sensors, scored on the last {1 - options.train:.0%}", "Record", "Chosen on", *columns
    )
    frames = {"Building": varying(Path(__file__).parents[2] / "datasets" / "building.csv")}
    if options.folder:
        frames["SML2010"] = varying(options.folder / RECORDS["SML2010"][0], options.train)
    for name, frame in frames.items():
        cut = int(options.train * len(frame))
        scores = triples(frame, cut)
        for part, rows in (("all rows", frame), (f"the first {options.train:.0%}", frame.iloc[:cut])):
            sensors = netid.place(rows, 3).sensors
            error = scores.to_dict()[frozenset(sensors)]
            beaten, excess = (scores > error).mean(), error / scores.min() - 1
            met = tables.verdict(beaten >= 0.95 and excess <= 0.05)
            tables.row(name, part, ", ".join(sensors), f"{error:.3f}", f"{beaten:.1%}", f"{excess:.1%}", met)


def weak_spillovers(options: argparse.Namespace) -> None:
    columns = "Channels x rows", "Every link", "True", "netid", "Edges alone", "Least squares, 10 lags"
    tables.header(f"The total less that of correlated shocks, in points ({options.seeds} seeds)", *columns)
    for channels, rows, size in ((4, 2771, 0.0), (8, 1000, 0.0), (4, 2771, 0.04), (8, 1000, 0.05)):
        found = []
        for seed in range(100, 100 + options.seeds):
            rng = np.random.default_rng(seed)
            matrix = np.where(np.eye(channels), 0.5, rng.choice([-size, size], (channels, channels)))
            values = rng.normal(size=(rows, channels))
            for row in range(1, rows):
                values[row] += matrix @ values[row - 1]
            parts = sum(np.linalg.matrix_power(matrix, step) ** 2 for step in range(10))
            network = netid.infer(values, jobs=1)
            results = (
                *map(netid.spillovers, (network, replace(network, record=None))),
                netid.spillovers(values, var=10),
            )
            true = 100 * (1 - np.mean(parts.diagonal() / parts.sum(axis=1)))
            found.append([true, *(each.total - each.contemporaneous for each in results)])
        tables.row(f"{channels} x {rows:,}", size, *(f"{x:.2f}" for x in np.mean(found, axis=0)))


def spillovers(options: argparse.Namespace) -> None:
    from statsmodels.tsa.vector_ar.var_model import VARProcess

    network = netid.infer(simulate.market().frame)
    lags, sizes = network.lags, np.sqrt([node.noise_variance for node in network.nodes.values()])
    filters = [node.filters.reindex(range(1, lags + 2), fill_value=0) for node in network.nodes.values()]
    covariance = network.shock_correlation * np.outer(sizes, sizes)
    peer = VARProcess(np.transpose(filters, (1, 0, 2)), None, covariance)
    moving = peer.ma_rep(9)
    shares = ((moving @ covariance) ** 2).sum(axis=0) / sizes**2 / peer.mse(10)[-1].diagonal()[:, None]
    pairs = {
        "Unit responses": (netid.responses(network, 9, shock="unit").values, moving),
        "Orthogonal responses": (netid.responses(network, 9, shock="orthogonal").values, peer.orth_ma_rep(9)),
        "Generalised decomposition": (
            netid.spillovers(replace(network, record=None)).decomposition.to_numpy(),
            shares,
        ),
    }
    tables.header(
        "Against statsmodels, on the sample market's coefficients", "Result", "Largest relative difference"
    )
    for name, (ours, theirs) in pairs.items():
        tables.row(name, f"{np.abs(ours - theirs.swapaxes(-1, -2)).max() / np.abs(theirs).max():.0e}")
    weak_spillovers(options)
    if not options.folder:
        return
    record = netid.read(options.folder / "files/dy2012.csv")
    columns = "Model", "Edges", "Total, %", "From correlated shocks alone, %"
    tables.header("Diebold and Yilmaz's data at horizon 10; they report 12.6 %", *columns)
    result = netid.spillovers(record, var=4)
    tables.row("Least squares, 4 lags", "all", f"{result.total:.2f}", f"{result.contemporaneous:.2f}")
    for name, keywords in {
        "defaults": {},
        "raw=True": {"raw": True},
        "raw=True, lags=4": {"raw": True, "lags": 4},
    }.items():
        network = netid.infer(record, **keywords)
        result = netid.spillovers(network)
        tables.row(
            f"netid, {name}", len(network.edges), f"{result.total:.2f}", f"{result.contemporaneous:.2f}"
        )
    for lags in (10, 20):
        result = netid.spillovers(record, var=lags)
        tables.row(
            f"Least squares, {lags} lags", "all", f"{result.total:.2f}", f"{result.contemporaneous:.2f}"
        )


def timed(data: Path, model: Path) -> Iterator[tuple[str, float, float]]:
    """Seconds of each analysis, after the fit: the best of two calls in Python, and of two commands."""
    record = netid.read(data)
    netid.write(network := netid.infer(record), model)
    jobs = {
        "forecast": (partial(netid.forecast, network, record, STEPS), [model, data]),
        "place": (partial(netid.place, record, 5), [data, "--count", "5"]),
        "responses": (partial(netid.responses, network), [model]),
        "spillovers": (partial(netid.spillovers, network), [model]),
        "spectra": (partial(netid.spectra, network), [model]),
    }
    for name, (function, arguments) in jobs.items():
        command = partial(
            subprocess.run, [sys.executable, "-m", "netid", name, *arguments], check=True, capture_output=True
        )
        seconds = []
        for call in (function, function, command, command):
            start = time.perf_counter()
            call()
            seconds.append(time.perf_counter() - start)
        yield name, min(seconds[:2]), min(seconds[2:])


def times(options: argparse.Namespace) -> None:
    tables.header("Seconds, with a saved model", "Input", "Analysis", "Python", "Command")
    for channels, samples in ((10, 1000), (options.channels, 2000)):
        with tempfile.TemporaryDirectory() as folder:
            data = Path(folder, "data.csv")
            simulate.one_lag(channels=channels, samples=samples).frame.round(4).to_csv(data, index=False)
            for name, python, command in timed(data, Path(folder, "model.npz")):
                tables.row(f"{channels:,} x {samples:,}", name, f"{python:.3f}", f"{command:.2f}")


def main() -> None:
    suites = {suite.__name__: suite for suite in (coverage, errors, placement, spillovers, times)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--suites", nargs="+", choices=suites, default=list(suites))
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--origins", type=int, default=200)
    parser.add_argument("--train", type=float, default=0.7, help="the share of a record that is fitted")
    parser.add_argument("--channels", type=int, default=1000, help="of the large input that is timed")
    options = parser.parse_args()
    for name in options.suites:
        suites[name](options)


if __name__ == "__main__":
    main()
