"""Measure step responses, their bands, and forecasts under a plan.

    python examples/benchmarks/plans.py [FOLDER] [--suites steps bands heater] [--seeds 40] [--first 100]

FOLDER holds benchmarks/known/heater_steps/data.csv. Without it, that suite is left out.
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import tables

import netid
from netid.simulate.linear import System, sparse_system
from netid.simulate.scenarios.signals import disturbance, first_order, staircase

ROWS = 1000
NEGLIGIBLE = 1e-3  # a true response under it is not scored, since a band around 0 holds it for free
PLANTS = {  # the input, what disturbs the output, and the number of lags in series
    "Eight steps, sensor noise": ("steps", "sensor", 1),
    "Eight steps, process noise": ("steps", "process", 1),
    "Eight steps, two lags in series": ("steps", "sensor", 2),
    "Binary sequence, sensor noise": ("binary", "sensor", 1),
    "Binary sequence, process noise": ("binary", "process", 1),
}


def step_test(seed: int, drive: str, noise: str, order: int) -> tuple[pd.DataFrame, np.ndarray, int, float]:
    """A record of u and y, the true step response, its dead time and its time constant."""
    rng = np.random.default_rng(seed)
    gain, pole = rng.uniform(0.5, 3) * rng.choice([-1, 1]), rng.uniform(0.7, 0.95)
    delay = int(rng.integers(1, 6))
    if drive == "steps":
        u = staircase(rng, ROWS, rng.uniform(20, 70, 9))
    else:
        u = rng.choice([40.0, 50.0], ROWS // 10).repeat(10)

    def plant(x: np.ndarray) -> np.ndarray:
        return gain * first_order(first_order(x, pole, delay), 0.6 * (order - 1))

    y = plant(u - u[0])
    errors = (
        rng.normal(size=ROWS) if noise == "sensor" else disturbance(rng, ROWS, pole, np.sqrt(1 - pole**2))
    )
    frame = pd.DataFrame({"u": u, "y": 200 + y + 0.05 * y.std() * errors, "other": rng.normal(size=ROWS)})
    return frame, plant(np.ones(ROWS)), delay - 1, -1 / np.log(pole)


def steps(options: argparse.Namespace) -> None:
    columns = "Gain within 10 %", "Median error", "Gain in its band", "Curve in its band"
    tables.header(
        f"Step tests of {ROWS:,} rows, 90 % bands ({options.seeds} seeds)",
        *("Plant", *columns, "Dead time off by", "Time constant off by"),
    )
    for name, plant in PLANTS.items():
        found = []
        for seed in range(options.first, options.first + options.seeds):
            frame, truth, dead_time, time_constant = step_test(seed, *plant)
            result = netid.step_response(netid.infer(frame, jobs=1), "u", "y")
            moving = slice(dead_time + 1, len(result.curve))
            inside = (result.lower[moving] <= truth[moving]) & (truth[moving] <= result.upper[moving])
            found.append(
                [
                    abs(result.gain / truth[-1] - 1),
                    result.interval[0] <= truth[-1] <= result.interval[1],
                    inside.mean(),
                    abs(result.dead_time - dead_time),
                    abs(result.time_constant / time_constant - 1),
                ]
            )
        error, covered, curve, dead, lag = np.transpose(found)
        timing = (f"{np.nanmedian(dead):.2f}", f"{np.nanmedian(lag):.1%}") if plant[2] == 1 else ("", "")
        shares = f"{covered.mean():.0%}", f"{curve.mean():.0%}"
        tables.row(name, f"{np.mean(error <= 0.1):.0%}", f"{np.nanmedian(error):.1%}", *shares, *timing)


def chain(rng: np.random.Generator) -> System:
    filters = np.eye(2)[rng.integers(2, size=2)] * rng.uniform(0.3, 0.6, (2, 1))
    return System(rng.uniform(0.4, 0.8, 3), np.array([[0, 1], [1, 2]]), filters)


def spread_out(rng: np.random.Generator) -> System:
    """Each link decays over the rows after its first."""
    system = sparse_system(rng, 6)
    decays = rng.uniform(0.4, 0.8, (len(system.pairs), 1)) ** np.arange(15)
    return replace(system, filters=np.array(list(map(np.convolve, system.filters, decays))))


def bands(options: argparse.Namespace) -> None:
    title = f"Responses within their 90 % band, steps 1 to 10 ({options.seeds} seeds)"
    tables.header(title, "Network", "Of the source", "Across a link", "Across several", "Pairs missed")
    systems = {
        "A chain of three": chain,
        "Six channels, links at one lag": partial(sparse_system, channels=6),
        "Six channels, links spread over lags": spread_out,
    }
    for name, make in systems.items():
        inside, kinds, missed = [], [], []
        for seed in range(options.first, options.first + options.seeds):
            system = make(rng := np.random.default_rng(seed)).stabilised()
            result = netid.responses(netid.infer(system.run(system.noise(rng, ROWS)), jobs=1), 10)
            own = np.eye(len(system.poles), dtype=int)
            truth = np.stack([system.respond(np.outer(np.eye(1, 11), shock)) for shock in own], axis=1)
            moving, found = np.abs(truth[1:]) > NEGLIGIBLE, result.values.any(axis=0)
            hit = ((result.lower <= truth) & (truth <= result.upper))[1:]
            inside.append(np.where(moving & found, hit, np.nan))
            kinds.append(2 - 2 * own)
            kinds[-1][tuple(system.pairs.T)] = 1
            missed += list(~found[moving.any(axis=0)])
        by_pair = np.moveaxis(inside, 1, -1)
        shares = [*(np.nanmean(by_pair[np.equal(kinds, kind)]) for kind in range(3)), np.mean(missed)]
        tables.row(name, *(f"{share:.0%}" for share in shares))


def heater(options: argparse.Namespace) -> None:
    if not options.folder:
        return
    columns = "Channel", "From row", "Rows", "Measured change", "Under the plan", "Off by", "Without a plan"
    tables.header("The heater rig, from each step of a heater to its next", *columns)
    frame = netid.read(options.folder / "benchmarks/known/heater_steps/data.csv").frame
    network = netid.infer(frame)
    for number in "12":
        name, moves = f"temperature{number}", np.flatnonzero(frame[f"heater{number}"].diff().fillna(0))
        for start, stop in zip(moves, [*moves[1:], len(frame)], strict=True):
            past, plan = frame.iloc[:start], frame.iloc[start:stop][["heater1", "heater2"]]
            ends = [netid.forecast(network, past, len(plan), plan=each).mean for each in (plan, None)]
            measured, planned, free = (
                each[name].iloc[-1] - past[name].iloc[-1] for each in (frame.iloc[:stop], *ends)
            )
            off = f"{planned / measured - 1:+.0%}"
            tables.row(name, start, len(plan), f"{measured:.1f}", f"{planned:.1f}", off, f"{free:.1f}")


def main() -> None:
    suites = {suite.__name__: suite for suite in (steps, bands, heater)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--suites", nargs="+", choices=suites, default=list(suites))
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first", type=int, default=100, help="the first seed")
    options = parser.parse_args()
    for name in options.suites:
        suites[name](options)


if __name__ == "__main__":
    main()
