"""Score netid on the scenarios of `netid.simulate`: steps, events, twins, short records and no links.

python examples/benchmarks/scenarios.py
python examples/benchmarks/scenarios.py twin step_test --seeds 5 -v --methods netid var
python examples/benchmarks/scenarios.py --files
"""

import argparse
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import links
import networkx as nx
import numpy as np
import pandas as pd
import tables

import netid
from netid import simulate

SEEDS, SHORT_SEEDS = 20, 200  # a short pair gives one yes or no, so its rates need many
HORIZONS = {"late_events": 45, "short_pair": 4, "short_pair_unlinked": 4, "short_runs_own_levels": 2}
LAGS = 6  # the peers' horizon in the other kinds
NO_PEERS = {"short_rounded_wide"}  # it has fewer rows than channels
Case = tuple[str, pd.DataFrame | netid.Record, nx.DiGraph]


def cases(
    names: Collection[str] = (), seeds: Iterable[int] = range(SEEDS), folder: Path | None = None
) -> Iterator[Case]:
    """Each kind at each seed, named as `step_test/0`; or, with a `folder`, the fixed cases in it."""
    seeds = list(seeds)
    for kind in kinds(names):
        yield from of_kind(kind, seeds, folder)


def kinds(names: Collection[str]) -> list[str]:
    return [kind for kind in simulate.SCENARIOS if links.chosen(kind, names)]


def of_kind(kind: str, seeds: Iterable[int], folder: Path | None) -> Iterator[Case]:
    if folder is None:
        for seed in seeds:
            case = simulate.scenario(kind, seed=seed)
            yield f"{kind}/{seed}", case.frame, case.truth
    elif not kind.startswith("short_pair"):  # a single short pair would say nothing
        yield f"{kind}/file", *links.read_case(folder / "benchmarks/pitfalls" / kind)


def score(network: netid.Network | nx.DiGraph, truth: nx.DiGraph) -> simulate.Score:
    return simulate.score(links.stated(network), truth)


def share_found(scores: list[simulate.Score]) -> float:
    """NaN where there is no link to find."""
    total = sum(each.found + each.missed for each in scores)
    return sum(each.found for each in scores) / total if total else np.nan


def report(kind: str, options: argparse.Namespace) -> list[str]:
    """Print the kind's row, and return a line for each case in which the first method has a pair wrong."""
    count = options.seeds or (SHORT_SEEDS if kind.startswith("short_pair") else SEEDS)
    seeds = range(options.first_seed, options.first_seed + count)
    if not (chosen := list(of_kind(kind, seeds, options.folder if options.files else None))):
        return []
    scores = {method: [] for method in options.methods if method == "netid" or kind not in NO_PEERS}
    lags, lines = HORIZONS.get(kind, LAGS), []
    for name, data, truth in chosen:
        for method in scores:
            graph = links.stated(links.fit(method, data, lags, options.cache, kind == "administered_price"))
            scores[method].append(score(graph, truth))
            if method == options.methods[0] and scores[method][-1].wrong:
                lines.append(f"{name}: {links.wrong_pairs(graph, truth)}")
    cells = {
        method: f"{share_found(column):.2f}; {np.mean([each.false for each in column]):.2f}"
        for method, column in scores.items()
    }
    row = [cells.get(method, "-").replace("nan", "-") for method in options.methods]
    tables.row(kind, len(chosen), *row)
    return lines


def main() -> None:
    parser = links.parser(__doc__, seeds=f"{SEEDS}, and {SHORT_SEEDS} for the short pairs")
    parser.add_argument("--files", action="store_true", help="use the fixed cases in benchmarks/pitfalls")
    options = parser.parse_args()
    if not (chosen := kinds(options.cases)):
        parser.error(f"choose from: {', '.join(simulate.SCENARIOS)}")
    title = "Scenarios: share of the links found; false edges a case"
    tables.header(title, "Kind", "Cases", *options.methods)
    lines = [line for kind in chosen for line in report(kind, options)]
    if options.verbose:
        print("", *lines, sep="\n")


if __name__ == "__main__":
    main()
