"""Links within one sample: `instant=True` beside PCMCI+, VARLiNGAM and a VAR.

    python examples/benchmarks/instant.py --seeds 8 --peers var pcmci+ lingam --cache .cache

A tie without a direction is an edge each way, so it counts as one wrong pair where the truth has one.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import links
import networkx as nx
import numpy as np
import pandas as pd
import peers
import tables

import netid
from netid import simulate

FIRST_SEED = 100  # the constants were chosen on seeds below it
LAGS = 3  # the peers' horizon: the longest true delay
SUITES = {
    "within a sample, Gaussian": simulate.within_sample,
    "within a sample, Laplace": partial(simulate.within_sample, noise="laplace"),
    "every third sample": simulate.subsampled,
    "the mean of four": simulate.averaged,
}


def graph_of(method: str, frame: pd.DataFrame, cache: Path | None) -> nx.DiGraph:
    if method in ("netid", "instant"):
        return netid.infer(frame, instant=method == "instant", jobs=1).graph
    return peers.infer(method, [frame], LAGS, cache)[0]


def simulated(methods: list[str], seeds: int, cache: Path | None) -> None:
    tables.header("Simulated", "Record", "Method", "False", "Missed", "Wrong pairs", "CPU seconds")
    for name, make in SUITES.items():
        cases = [make(seed=FIRST_SEED + seed) for seed in range(seeds)]
        for method in methods:
            figures = []
            for case in cases:
                start = time.process_time()
                found = simulate.score(graph_of(method, case.frame, cache), case.truth)
                figures.append((found.false, found.missed, found.wrong, time.process_time() - start))
            seconds = "-" if cache and method in peers.LIBRARIES else f"{np.median(figures, axis=0)[3]:.2f}"
            tables.row(name, method, *(f"{each:.1f}" for each in np.mean(figures, axis=0)[:3]), seconds)


def netsim(methods: list[str], cache: Path | None) -> None:
    folders = sorted((links.FOLDER / "benchmarks" / "netsim").glob("sim*"))
    if not folders:
        return
    tables.header(f"NetSim, {len(folders)} simulations", "Method", "F1", "F1 without direction")
    for method in methods:
        scores = []
        for folder in folders:
            truth = nx.from_pandas_edgelist(pd.read_csv(folder / "truth.csv"), create_using=nx.DiGraph)
            graphs = graph_of(method, pd.read_csv(folder / "data.csv"), cache), truth
            both_ways = [nx.compose(each, each.reverse()) for each in graphs]
            scores.append((simulate.score(*graphs).f1, simulate.score(*both_ways).f1))
        tables.row(method, *(f"{each:.2f}" for each in np.mean(scores, axis=0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--peers", nargs="*", choices=list(peers.LIBRARIES), default=["var"])
    parser.add_argument("--only-peers", action="store_true", help="leave netid out")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peers' results")
    given = parser.parse_args()
    chosen = ([] if given.only_peers else ["netid", "instant"]) + given.peers
    simulated(chosen, given.seeds, given.cache)
    netsim(chosen, given.cache)
