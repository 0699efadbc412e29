"""How often a lone link is found at the weight that an empty graph states. It should be four in five."""

import argparse

import numpy as np

import netid
from netid.network.pooling import detectable_weight

SIZES = [(2, 80), (3, 500), (8, 500), (30, 500)]  # channels, rows


def found(seed: int, channels: int, rows: int, weight: float) -> bool:
    """Whether a link at one lag is found among channels of white noise."""
    values = np.random.default_rng(seed).normal(size=(rows, channels))
    values[1:, 1] += np.sqrt(np.expm1(weight)) * values[:-1, 0]
    return 0 in netid.infer(values, jobs=1)[1].parents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    seeds = range(1000, 1000 + parser.parse_args().seeds)
    print("| Channels | Rows | Stated weight | Found |\n| --- | --- | --- | --- |")
    for channels, rows in SIZES:
        empty = netid.infer(np.random.default_rng(0).normal(size=(rows, channels)), jobs=1)
        weight = detectable_weight(empty[0].diagnostics.rows, channels * (channels - 1), empty.settings.fdr)
        share = np.mean([found(seed, channels, rows, weight) for seed in seeds])
        print(f"| {channels} | {rows} | {weight:.3f} | {share:.0%} |", flush=True)


if __name__ == "__main__":
    main()
