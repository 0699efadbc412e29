"""Time each output of a 100-channel network beside the fit, and the import of the library that draws it.

    python examples/benchmarks/outputs.py [--channels N] [--cpu]

An output's time is that of the first `netid.write` in a fresh process that has just fitted the network, so it
includes every import that the format needs. The target is under 3 times the fit or the library's import,
whichever is longer. Times are the best of three processes.
"""

import argparse
import tempfile
import time
from importlib import import_module
from pathlib import Path

import pandas as pd
import tables
from processes import fresh

import netid

SAMPLES = 1000
OUTPUTS = {
    "edges.csv": None,
    "model.npz": None,
    "graph.graphml": "networkx",
    "graph.gexf": "networkx",
    "graph.png": "matplotlib.pyplot",
    "graph.svg": "matplotlib.pyplot",
    "graph.pdf": "matplotlib.pyplot",
    "matrix.png": "matplotlib.pyplot",
    "report.html": "bokeh.plotting",
}


def _measure(frame: pd.DataFrame, cpu: bool, step: str) -> tuple[float, float, int]:
    """Seconds of the fit, then seconds and bytes of writing an output or importing a library."""
    clock = time.process_time if cpu else time.perf_counter
    netid.infer(frame.iloc[:, :4], jobs=1)
    with tempfile.TemporaryDirectory() as folder:
        path, start = Path(folder, step), clock()
        network = netid.infer(frame, jobs=1)
        fitted = clock()
        if step in OUTPUTS:
            netid.write(network, path, figure="matrix" if path.stem == "matrix" else "network")
        else:
            import_module(step)
        return fitted - start, clock() - fitted, path.stat().st_size if path.exists() else 0


def measure(frame: pd.DataFrame, cpu: bool, step: str) -> tuple[float, ...]:
    runs = [fresh(_measure, frame, cpu, step) for _ in range(3)]
    return tuple(map(min, zip(*runs, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--channels", type=int, default=100)
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, for a busy machine")
    options = parser.parse_args()
    # Simulated here, since the simulator would load networkx in the processes that are timed.
    frame = netid.simulate.one_lag(channels=options.channels, samples=SAMPLES).frame
    imports = {name: measure(frame, options.cpu, name)[1] for name in set(OUTPUTS.values()) if name}
    title = f"Outputs of {options.channels:,} channels x {SAMPLES:,} samples, one core"
    tables.header(title, "Output", "Size", "Write", "Fit", "Library's import", "Ratio", "Under 3")
    for output, library in OUTPUTS.items():
        fit, write, size = measure(frame, options.cpu, output)
        ratio = write / max(fit, imports.get(library, 0))
        imported = f"{library} {imports[library]:.2f} s" if library else "-"
        cells = f"{size / 1e3:,.0f} kB", f"{write:.2f} s", f"{fit:.2f} s", imported, f"{ratio:.2f}"
        tables.row(output, *cells, tables.verdict(ratio < 3))


if __name__ == "__main__":
    main()
