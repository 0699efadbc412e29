"""Plant links from one real sensor record into an unrelated one, and count those that come back.

python examples/benchmarks/planted.py
python examples/benchmarks/planted.py air-to to-river --seeds 3 -v --methods netid var
"""

import zlib
from collections.abc import Collection, Iterable, Iterator
from itertools import permutations
from pathlib import Path

import links
import networkx as nx
import numpy as np
import pandas as pd
import tables

import netid
from netid import simulate
from netid.analysis.placebo.planting import LAGS, plant

ROWS, CHANNELS, LINKS = 2500, 6, 3
TWINS = 0.8  # a channel that correlates more with one already taken could stand in for it, and is left out;
COMPLETE = 0.8  # so is one with a smaller share of its values,
DISTINCT = 20  # or with fewer distinct ones, such as a flag or the day of the week


def excerpt(rng: np.random.Generator, frame: pd.DataFrame) -> pd.DataFrame:
    """A random stretch of random channels: fewer than `CHANNELS` if the record has no more to give."""
    start = rng.integers(len(frame) - ROWS + 1)
    frame = frame.iloc[start : start + ROWS]
    frame = frame.loc[:, (frame.notna().mean() >= COMPLETE) & (frame.nunique() >= DISTINCT)]
    close, taken = frame.corr().abs() > TWINS, []
    for name in frame.columns[rng.permutation(frame.shape[1])]:
        if not close.loc[name, taken].any():
            taken.append(name)
    return frame[taken[:CHANNELS]]


def planted(
    rng: np.random.Generator, first: pd.DataFrame, second: pd.DataFrame
) -> tuple[pd.DataFrame, nx.DiGraph]:
    """Excerpts of both records on the second's clock, and the links planted from the first into it."""
    sources, targets = excerpt(rng, first).add_prefix("A "), excerpt(rng, second).add_prefix("B ")
    frame = sources.set_axis(targets.index).join(targets)
    day = pd.Timedelta(days=1) / targets.index.diff().median()
    periods = [day, 7 * day] if day > 1 else [365.25 * day]
    truth = nx.DiGraph()
    truth.add_nodes_from(sources, half="A")
    truth.add_nodes_from(targets, half="B")
    for target in targets:
        for source in sorted(sources, key=truth.out_degree) if truth.size() < LINKS else ():
            values = plant(rng, frame[source].to_numpy(), frame[target].to_numpy(), periods)
            if values is not None:
                frame[target] = values
                truth.add_edge(source, target)
                break
    return frame, truth


def cases(
    names: Collection[str] = (), seeds: Iterable[int] = (0,), folder: Path = links.FOLDER
) -> Iterator[tuple[str, pd.DataFrame, nx.DiGraph]]:
    """Every ordered pair of the sensor records, named as `air-to-house/0` with its seed."""
    records = {name: netid.read(folder / path).frame for name, path in links.SENSORS.items()}
    for seed in seeds:
        for first, second in permutations(records, 2):
            if links.chosen(name := f"{first}-to-{second}/{seed}", names):
                rng = np.random.default_rng(zlib.crc32(name.encode()))
                yield name, *planted(rng, records[first], records[second])


def across(network: netid.Network | nx.DiGraph, truth: nx.DiGraph) -> nx.DiGraph:
    """The stated pairs that join the two records. The truth within each is not known."""
    half = truth.nodes(data="half")
    return nx.subgraph_view(links.stated(network), filter_edge=lambda a, b: half[a] != half[b])


def score(network: netid.Network | nx.DiGraph, truth: nx.DiGraph) -> simulate.Score:
    return simulate.score(across(network, truth), truth)


def main() -> None:
    parser = links.parser(__doc__, seeds="1")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + (options.seeds or 1))
    counts = {method: np.zeros(3, int) for method in options.methods}
    title = "Planted links: found / planted; other edges across"
    tables.header(title, "Records", *counts, *["Wrong pairs"] * options.verbose)
    for name, frame, truth in cases(options.cases, seeds, options.folder):
        graphs = [across(links.fit(method, frame, LAGS, options.cache), truth) for method in counts]
        cells = []
        for method, graph in zip(counts, graphs, strict=True):
            each = score(graph, truth)
            counts[method] += each.found, truth.size(), each.false
            cells.append(f"{each.found} / {truth.size()}; {each.false}")
        tables.row(name, *cells, *[links.wrong_pairs(graphs[0], truth)] * options.verbose)
    if not np.any(list(counts.values())):
        parser.error(f"no pair's name holds any of: {', '.join(options.cases)}")
    tables.row("All", *(f"{a} / {n} ({a / n:.1%}); {false}" for a, n, false in counts.values()))


if __name__ == "__main__":
    main()
