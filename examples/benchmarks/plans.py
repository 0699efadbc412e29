"""Measure step responses, their bands, and forecasts under a plan.

    python examples/benchmarks/plans.py [FOLDER] [--suites steps bands heater] [--seeds 40] [--first 100]

FOLDER holds benchmarks/known/heater_steps/data.csv. Without it, that suite is left out.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import tables

import netid
from netid.simulate.scenarios.signals import disturbance, first_order, staircase

ROWS = 1000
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


def bands(options: argparse.Namespace) -> None:
    tables.header(f"A chain a -> b -> c, steps 1 to 10 ({options.seeds} seeds)", "Pair", "In the 90 % band")
    inside = []
    for seed in range(options.first, options.first + options.seeds):
        rng = np.random.default_rng(seed)
        poles, gains, delays = rng.uniform(0.4, 0.8, 3), rng.uniform(0.3, 0.6, 2), rng.integers(1, 3, 2)

        def chain(shocks: np.ndarray, poles=poles, gains=gains, delays=delays) -> np.ndarray:
            series = [first_order(shocks[0], poles[0]) / (1 - poles[0])]
            for pole, gain, delay, shock in zip(poles[1:], gains, delays, shocks[1:], strict=True):
                driven = gain * first_order(series[-1], pole, delay) + first_order(shock, pole)
                series.append(driven / (1 - pole))
            return np.transpose(series)

        frame = pd.DataFrame(chain(rng.normal(size=(3, ROWS))), columns=list("abc"))
        result = netid.responses(netid.infer(frame, jobs=1), 10, sources="a")
        truth = chain(np.outer([1, 0, 0], np.eye(1, 11)))
        hit = (result.lower[:, 0] <= truth) & (truth <= result.upper[:, 0])
        inside.append(np.where(truth != 0, hit, np.nan)[1:])
    for target, share in zip("abc", np.nanmean(inside, axis=(0, 1)), strict=True):
        tables.row(f"a on {target}", f"{share:.0%}")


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
