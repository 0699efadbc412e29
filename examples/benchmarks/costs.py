"""Processor time and peak memory of netid.infer by size, and what they imply for 20,000 channels.

    python examples/benchmarks/costs.py [CHANNELSxROWS ...]

Each size runs in a fresh process, on one thread, with 10 lags. Needs Linux or macOS.
"""

import sys
import time

import numpy as np
import psutil
import tables
from processes import fresh, peak_memory
from scipy.optimize import nnls

import netid
from netid.network.parallel.memory import memory_needed
from netid.network.parallel.workers import Workers

SIZES = ["250x2000", "250x8000", "1000x2000", "1000x5000", "2000x1000", "3000x2000"]
LARGE = (20_000, 5_000)


def record(channels: int, rows: int) -> np.ndarray:
    """Each channel follows its own past and two others."""
    rng = np.random.default_rng(0)
    values, parents = rng.standard_normal((rows, channels)), rng.integers(channels, size=(2, channels))
    for row in range(2, rows):
        values[row] += 0.4 * values[row - 1] + 0.2 * (
            values[row - 1, parents[0]] - values[row - 2, parents[1]]
        )
    return values


def measure(channels: int, rows: int) -> tuple[float, float, float]:
    """Seconds in the batches that a cluster can take, seconds in the rest, and bytes beyond the record."""
    netid.infer(record(40, 500), lags=10, jobs=1)
    values, batches, run = record(channels, rows), [], Workers.run

    def timed(*arguments):
        start = time.process_time()
        results = run(*arguments)
        batches.append(time.process_time() - start)
        return results

    Workers.run = timed
    before, start = psutil.Process().memory_info().rss, time.process_time()
    netid.infer(values, lags=10, jobs=1)
    seconds = time.process_time() - start
    return sum(batches), seconds - sum(batches), peak_memory() - before


def terms(channels: int, rows: int) -> list[float]:
    return [channels, channels * rows, channels**2, channels**2 * rows]


def main() -> None:
    sizes, costs = [tuple(map(int, size.split("x"))) for size in sys.argv[1:] or SIZES], []
    columns = "Channels x rows", "Batches, s", "The rest, s", "Peak, GB", "netid's estimate, GB"
    tables.header("Processor time and memory, one thread", *columns)

    def show(size: tuple[int, int], batches: float, rest: float, peak: str) -> None:
        estimate = memory_needed(size[1], size[0], size[0]) / 1e9
        tables.row(f"{size[0]:,} x {size[1]:,}", f"{batches:.1f}", f"{rest:.1f}", peak, f"{estimate:.2f}")

    for size in sizes:
        costs.append(fresh(measure, *size))
        show(size, *costs[-1][:2], f"{costs[-1][2] / 1e9:.2f}")
    if len(sizes) > len(terms(*LARGE)):
        design = np.array([terms(*size) for size in sizes], float) / terms(*LARGE)
        show(LARGE, *(nnls(design, seconds)[0].sum() for seconds in np.array(costs).T[:2]), "extrapolated")


if __name__ == "__main__":
    main()
