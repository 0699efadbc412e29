"""Time and memory of netid.read beside pandas.read_csv, on a clean file.

    python examples/benchmarks/reading.py [--rows 1000000] [--channels 20]

Each reading runs in a fresh process. Memory is the rise of its peak resident size during the reading, as a
multiple of the table's size in float64. Prints a Markdown table. Needs Linux or macOS.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
import tables
from processes import fresh, peak_memory

from netid.records import read

READERS = {
    "pandas.read_csv": lambda path: pd.read_csv(path, index_col="time", parse_dates=["time"]),
    "netid.read": lambda path: read(path).frame,
}


def write_file(path: Path, rows: int, channels: int, decimals: int) -> None:
    random = np.random.default_rng(0)
    columns = {f"c{k}": random.normal(20, 5, rows).round(decimals) for k in range(channels)}
    times = pd.date_range("2020-01-01", periods=rows, freq="min", unit="s")
    pyarrow.csv.write_csv(pa.table({"time": times, **columns}), path)


def measure(reader: str, path: Path) -> tuple[float, float, float]:
    """Return the seconds of wall-clock and of processor time, and the memory in tables."""
    resident = psutil.Process().memory_info().rss
    wall, processor = time.perf_counter(), time.process_time()
    frame = READERS[reader](path)
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    return wall, processor, (peak_memory() - resident) / (8 * frame.size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--channels", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    title = f"{args.rows:,} rows x {args.channels} channels, median of {args.repeats}"
    tables.header(title, "File", "Reader", "Seconds", "CPU seconds", "Time / pandas", "Peak memory / table")
    with TemporaryDirectory() as folder:
        path = Path(folder, "clean.csv")
        for decimals in (3, 15):
            fresh(write_file, path, args.rows, args.channels, decimals)
            file = f"{decimals} decimals, {path.stat().st_size / 1e6:.0f} MB"
            results = {
                reader: np.median([fresh(measure, reader, path) for _ in range(args.repeats)], 0)
                for reader in READERS
            }
            for reader, (wall, processor, memory) in results.items():
                ratio = wall / results["pandas.read_csv"][0]
                tables.row(
                    file, f"`{reader}`", f"{wall:.2f}", f"{processor:.2f}", f"{ratio:.2f}", f"{memory:.1f}"
                )


if __name__ == "__main__":
    main()
