"""The graph of volatility: on simulated prices, and on real ones beside a placebo.

python examples/benchmarks/volatility.py simulated --seeds 100 120
python examples/benchmarks/volatility.py real
"""

import argparse

import links
import numpy as np

import netid
from netid import simulate

CASES = {
    "8 links": {},
    "8 links, shocks correlate by .5": {"correlation": 0.5},
    "8 links, quick market": {"market_memory": 0.95},
    "2 prices, 1 link": {"channels": 2, "links": 1},
    "no link": {"links": 0},
    "no link, shocks correlate by .5": {"links": 0, "correlation": 0.5},
    "no link, quick market": {"links": 0, "market_memory": 0.95},
}
FILES = ("eustockmarkets.csv", "french_49.CSV", "sp100_wide.csv")


def simulated(seeds: range) -> None:
    for name, options in CASES.items():
        counts = []
        for seed in seeds:
            case = simulate.volatility(seed=seed, **options)
            found, true = set(netid.infer(case.frame, volatility=True).graph.edges), set(case.truth.edges)
            counts.append((len(found & true), len(found - true), len(true - found)))
        right, false, missed = np.mean(counts, axis=0)
        score = f"F1 {2 * right / (2 * right + false + missed):.2f}, " if right + missed else ""
        print(f"{name}: {score}{false:.2f} false edges a case", flush=True)


def real() -> None:
    for name in FILES:
        record = netid.read(links.FOLDER / "files" / name)
        network = netid.infer(record, volatility=True)
        print(name, network, netid.placebo(record, volatility=True), flush=True)
        print(network.edges.head(8).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["simulated", "real"])
    parser.add_argument("--seeds", nargs=2, type=int, default=[100, 120], metavar=("FIRST", "END"))
    given = parser.parse_args()
    real() if given.part == "real" else simulated(range(*given.seeds))
