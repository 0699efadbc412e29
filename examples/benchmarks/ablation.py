"""Score netid with one mechanism of the default method switched off at a time.

python examples/benchmarks/ablation.py
python examples/benchmarks/ablation.py smooth twin --suites simulated scenarios --off pooling --seeds 5 -v
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

import accuracy
import known
import links
import mechanisms
import networkx as nx
import numpy as np
import pandas as pd
import planted
import real
import scenarios
import tables

import netid
from netid import simulate

SUITES = ["simulated", "scenarios", "placebos", "planted", "known", "graphs"]
GRAPHS = ["dream3", "dream4", "finance", "danube"]  # the public records whose whole graph is known
PUBLIC = SUITES[2:]  # these need the public data
SHORT_SEEDS = 20  # times as many for a short pair, which gives one yes or no
NOTHING = "nothing"


class Case(NamedTuple):
    suite: str
    name: str
    data: pd.DataFrame | netid.Record
    truth: nx.DiGraph


def cases(suite: str, options: argparse.Namespace) -> Iterator[Case]:
    names, first, count = options.cases, options.first_seed, options.seeds or 1
    seeds = range(first, first + count)
    if suite == "simulated":
        for name, each in (item for group in accuracy.GROUPS.values() for item in group.items()):
            for seed in seeds if links.chosen(name, names) else ():
                case = each.make(seed=seed)
                yield Case(suite, f"{name}/{seed}", case.frame, case.truth)
    elif suite == "scenarios":
        for kind in scenarios.kinds(names):
            more = range(first, first + count * SHORT_SEEDS) if kind.startswith("short_pair") else seeds
            yield from (Case(suite, *case) for case in scenarios.of_kind(kind, more, None))
    elif suite == "placebos":
        for name, left, right, _ in real.unrelated(options.folder):
            if links.chosen(name, names):
                yield Case(suite, name, *placebo(left, right))
    elif suite == "planted":
        yield from (Case(suite, *case) for case in planted.cases(names, seeds, options.folder))
    elif suite == "graphs":
        for path in (
            path for each in GRAPHS for path in sorted((options.folder / "benchmarks" / each).iterdir())
        ):
            if links.chosen(path.name, names):
                yield Case(suite, path.name, *links.read_case(path))
    else:
        yield from (Case(suite, *case) for case in known.cases(names, options.folder))


def placebo(left: pd.DataFrame, right: pd.DataFrame) -> tuple[pd.DataFrame, nx.DiGraph]:
    """Two unrelated records, as a case with no planted link."""
    frame, truth = real.side_by_side(left, right), nx.DiGraph()
    truth.add_nodes_from((name, {"half": name[0]}) for name in frame)
    return frame, truth


def errors(case: Case, mechanism: str) -> tuple[int, int]:
    """The missed links and the false edges. A wrong sign counts as false."""
    with nullcontext() if mechanism == NOTHING else mechanisms.off(mechanism):
        network = netid.infer(case.data, jobs=1)
    if case.suite == "known":
        found = known.score(network, case.truth)
        return len(found.missed), len(found.false) + len(found.wrong_signs)
    if case.suite in ("simulated", "graphs"):
        score = simulate.score(network.graph, case.truth)
    else:
        score = (scenarios if case.suite == "scenarios" else planted).score(network, case.truth)
    return score.missed, score.false


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", help="only the cases whose name holds one of these; default: all")
    switches = list(mechanisms.SWITCHES)
    parser.add_argument("--off", nargs="+", choices=switches, default=switches, help="default: each in turn")
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--seeds", type=int, help="default: 1")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2, help="processes; default: 2")
    parser.add_argument("--folder", type=Path, default=links.FOLDER, help="the public data")
    parser.add_argument("-v", "--verbose", action="store_true", help="name the cases that change most")
    options = parser.parse_args()
    if set(options.suites) & set(PUBLIC) and not (options.folder / "benchmarks").is_dir():
        parser.error(f"{options.folder} has no benchmarks/ folder; give --folder, or simulated --suites only")
    if not (chosen := [case for suite in options.suites for case in cases(suite, options)]):
        parser.error(f"no case's name holds any of: {', '.join(options.cases)}")
    suites = np.array([case.suite for case in chosen])
    columns = list(dict.fromkeys(suites.tolist()))
    title = "Missed links; false edges. After the first row, their change without the mechanism"
    tables.header(title, "Off", *columns, "Cases worse; better", *["Largest changes"] * options.verbose)
    with ProcessPoolExecutor(options.jobs) if options.jobs > 1 else nullcontext() as pool:
        usual = np.zeros((len(chosen), 2), int)
        for mechanism in [NOTHING, *options.off]:
            counts = np.array(list((pool.map if pool else map)(partial(errors, mechanism=mechanism), chosen)))
            change, sign = counts - usual, "" if mechanism == NOTHING else "+"
            cells = [
                "; ".join(f"{n:{sign}d}" for n in change[suites == each].sum(axis=0)) for each in columns
            ]
            if mechanism == NOTHING:
                usual, change = counts, 0 * change
            wrong = change.sum(axis=1)
            largest = [k for k in np.argsort(-np.abs(wrong), kind="stable")[: links.SHOWN] if wrong[k]]
            named = ", ".join(f"{chosen[k].name} {wrong[k]:+d}" for k in largest)
            tables.row(mechanism, *cells, f"{sum(wrong > 0)}; {sum(wrong < 0)}", *[named] * options.verbose)


if __name__ == "__main__":
    main()
