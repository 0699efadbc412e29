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
    make: Callable[..., simulate.Simulation]
    rivals: tuple[str, ...] = ("pcmci", "var")
    lags: int = 5  # the peers' horizon; netid finds its own
    seeds: int = 10


clean = partial(Suite, rivals=tuple(peers.PEERS), seeds=20)
GROUPS = {
    "networks": {
        "one_lag": clean(simulate.one_lag),
        "smooth": clean(simulate.smooth, lags=10),
        "short_wide": clean(partial(simulate.one_lag, channels=50, samples=250)),
        "lorenz96": clean(simulate.lorenz96),
        "delayed": Suite(simulate.delayed, rivals=(), seeds=20),
    },
    "nonlinear": {
        "curves": Suite(simulate.curves),
        "products": Suite(simulate.products),
        "henon": Suite(simulate.henon),
        "lorenz96_40": Suite(partial(simulate.lorenz96, forcing=40)),
    },
    "sampling": {name: Suite(getattr(simulate, name)) for name in ("subsampled", "averaged")},
    "unlinked": {
        f"{kind}_unlinked": Suite(partial(simulate.nuisance, kind, linked=False))
        for kind in simulate.NUISANCES
    },
    "linked": {f"{kind}_linked": Suite(partial(simulate.nuisance, kind)) for kind in simulate.NUISANCES},
    "drivers": {"hidden_drivers": Suite(simulate.hidden_drivers), "hub": Suite(simulate.hub)},
    "pitfalls": {kind: Suite(partial(simulate.pitfall, kind)) for kind in simulate.PITFALLS},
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
    own = means.get("netid")
    false = "-" if own is None else f"{own.false:.2f} ({own.false_share:.3f})"
    tables.row(name, len(seeds), *cells, false)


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
    chosen = {
        name: suite
        for group, suites in GROUPS.items()
        for name, suite in suites.items()
        if not options.suites or {group, name} & set(options.suites)
    }
    tables.header("Mean wrong pairs (F1)", "Suite", "Seeds", *options.methods, "netid's false edges (share)")
    for name, suite in chosen.items():
        report(name, suite, options)


if __name__ == "__main__":
    main()
