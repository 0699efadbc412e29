"""Score netid, with its defaults, beside its peers on simulated networks.

python examples/benchmarks/accuracy.py
python examples/benchmarks/accuracy.py smooth pitfalls --seeds 5 --methods netid var
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import peers
import tables

import netid
from netid import simulate

METHODS = ["netid", *peers.PEERS]
MEASURES = ["wrong", "false", "f1", "false_share"]


@dataclass(frozen=True)
class Suite:
    """`met` takes netid's mean scores and, if the target is `relative`, the best of the peers' means."""

    make: Callable[..., simulate.Simulation]
    target: str = "-"
    met: Callable[[pd.Series, pd.Series], bool] | None = None
    relative: bool = False
    rivals: tuple[str, ...] = ("pcmci", "var")
    lags: int = 5  # the peers' horizon; netid finds its own
    seeds: int = 10


def at_most(limit: float, make: Callable[..., simulate.Simulation]) -> Suite:
    return Suite(make, f"wrong ≤ {limit}", lambda own, _: own.wrong <= limit)


clean = partial(Suite, relative=True, rivals=tuple(peers.PEERS), seeds=20)
GROUPS = {
    "networks": {
        "one_lag": clean(
            simulate.one_lag,
            "wrong < best peer's; false share ≤ .07",
            lambda own, best: own.wrong < best.wrong and own.false_share <= 0.07,
        ),
        "smooth": clean(
            simulate.smooth,
            "wrong ≤ half of best peer's; false share ≤ .07",
            lambda own, best: own.wrong <= best.wrong / 2 and own.false_share <= 0.07,
            lags=10,
        ),
        "short_wide": clean(
            partial(simulate.one_lag, channels=50, samples=250),
            "F1 ≥ 1.4 x best peer's; false share ≤ .07",
            lambda own, best: own.f1 >= 1.4 * best.f1 and own.false_share <= 0.07,
        ),
        "lorenz96": clean(simulate.lorenz96),
        "delayed": Suite(simulate.delayed, rivals=(), seeds=20),
    },
    "nonlinear": {
        "curves": Suite(simulate.curves, "F1 ≥ .95", lambda own, _: own.f1 >= 0.95),
        "products": Suite(simulate.products, "F1 ≥ .92", lambda own, _: own.f1 >= 0.92),
        "henon": Suite(simulate.henon, "F1 ≥ .92", lambda own, _: own.f1 >= 0.92),
        "lorenz96_40": Suite(
            partial(simulate.lorenz96, forcing=40), "F1 ≥ .90", lambda own, _: own.f1 >= 0.9
        ),
    },
    "sampling": {name: Suite(getattr(simulate, name)) for name in ("subsampled", "averaged")},
    "unlinked": {
        f"{kind}_unlinked": at_most(0.2, partial(simulate.nuisance, kind, linked=False))
        for kind in simulate.NUISANCES
    },
    "linked": {
        f"{kind}_linked": Suite(
            partial(simulate.nuisance, kind),
            "wrong ≤ half of best peer's, or 2; false share ≤ .08",
            lambda own, best: own.wrong <= max(best.wrong / 2, 2) and own.false_share <= 0.08,
            relative=True,
        )
        for kind in simulate.NUISANCES
    },
    "drivers": {
        "hidden_drivers": Suite(simulate.hidden_drivers, "F1 ≥ .80", lambda own, _: own.f1 >= 0.8),
        "hub": Suite(simulate.hub, "F1 ≥ .95", lambda own, _: own.f1 >= 0.95),
    },
    "pitfalls": {
        kind: at_most(2 if kind == "small_dense" else 1, partial(simulate.pitfall, kind))
        for kind in simulate.PITFALLS
    },
}


def measure(suite: Suite, method: str, seeds: range, cache: Path | None) -> pd.Series:
    """One method's scores, averaged over the seeds."""
    scores = []
    for seed in seeds:
        case = suite.make(seed=seed)
        if method == "netid":
            graph = netid.infer(case.frame).graph
        else:
            graph, _ = peers.infer(method, case.runs, suite.lags, cache)
        scores.append(simulate.score(graph, case.truth))
    return pd.DataFrame({name: [getattr(each, name) for each in scores] for name in MEASURES}).mean()


def report(name: str, suite: Suite, options: argparse.Namespace) -> None:
    seeds = range(options.first_seed, options.first_seed + (options.seeds or suite.seeds))
    methods = [method for method in options.methods if method in ("netid", *suite.rivals)]
    means = {method: measure(suite, method, seeds, options.cache) for method in methods}
    cells = [f"{means[m].wrong:.2f} ({means[m].f1:.2f})" if m in means else "-" for m in options.methods]
    own, met = means.pop("netid", None), None
    if own is not None and suite.met and (len(means) == len(suite.rivals) or not suite.relative):
        rivals = pd.DataFrame(list(means.values()), columns=MEASURES)
        met = suite.met(own, pd.Series({"wrong": rivals.wrong.min(), "f1": rivals.f1.max()}))
    false = "-" if own is None else f"{own.false:.2f} ({own.false_share:.3f})"
    tables.row(name, len(seeds), *cells, false, suite.target, tables.verdict(met))


def main() -> None:
    names = [*GROUPS, *(name for suites in GROUPS.values() for name in suites)]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="*", help=f"default: all. Any of: {', '.join(names)}")
    parser.add_argument("--seeds", type=int, help="default: 20 for the networks, 10 for the rest")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep the peers' graphs here")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(names):
        parser.error(f"unknown suites: {', '.join(unknown)}")
    for group, suites in GROUPS.items():
        chosen = [name for name in suites if not options.suites or {group, name} & set(options.suites)]
        if chosen:
            columns = ["Suite", "Seeds", *options.methods, "netid's false edges (share)", "Target", "Met"]
            tables.header(f"{group.capitalize()}: mean wrong pairs (F1)", *columns)
        for name in chosen:
            report(name, suites[name], options)


if __name__ == "__main__":
    main()
