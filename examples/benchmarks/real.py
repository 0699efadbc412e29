"""Score netid, with its defaults, beside its peers on public benchmarks and on placebos of real records.

    python examples/benchmarks/real.py [FOLDER] [--suites dream3 placebos] [--cases ecoli] [--methods netid]

docs/benchmarks.md says what the folder holds.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import links
import networkx as nx
import pandas as pd
import peers
import tables

import netid
from netid import simulate
from netid.records import as_record

SUITES = ["dream3", "dream4", "finance", "danube", "pitfalls", "placebos"]
COURSES = ["the next gauge downstream", "further downstream", "upstream", "on another branch"]


def infer(method: str, record: netid.Record, cache: Path | None) -> tuple[nx.DiGraph, pd.DataFrame]:
    if method == "netid":
        network = netid.infer(record)
        return network.graph, network.evidence
    runs = [record.frame.iloc[rows] for rows in record.runs]
    return peers.infer(method, runs, 5 if len(runs[0]) > 100 else 2, cache)


def known_graphs(suite: str, options: argparse.Namespace) -> None:
    tables.header(f"{suite}: F1 / AUROC (false + missed edges)", "Case", *options.methods)
    courses = {}
    for case in sorted((options.folder / "benchmarks" / suite).iterdir()):
        if case.name in simulate.SCENARIOS or not links.chosen(case.name, options.cases):
            continue  # scenarios.py scores those kinds
        record, truth = links.read_case(case)
        cells = []
        for method in options.methods:
            graph, evidence = infer(method, record, options.cache)
            score, auroc = simulate.score(graph, truth), simulate.auroc(evidence, truth)
            cells.append(f"{score.f1:.2f} / {auroc:.3f} ({score.false} + {score.missed})")
            if suite == "danube":
                courses[method] = Counter(course(truth, *edge) for edge in graph.edges)
        tables.row(case.name, *cells)
    if courses:
        tables.header("danube: where the edges lead", "The target is", *courses)
        for kind in COURSES:
            tables.row(kind, *(counts[kind] for counts in courses.values()))


def course(river: nx.DiGraph, source: str, target: str) -> str:
    """Where on the river an edge's target lies, seen from its source."""
    ways = (
        river.has_edge(source, target),
        nx.has_path(river, source, target),
        nx.has_path(river, target, source),
    )
    return COURSES[[*ways, True].index(True)]


def unrelated(folder: Path) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame, bool]]:
    """Pairs of records that cannot drive one another, and whether they come from sensors."""
    air, power, house, river, danube = (netid.read(folder / path).frame for path in links.SENSORS.values())
    stocks = netid.read(folder / "files/sp100_wide.csv").frame
    yield "air quality, ETTh1", air, power, True
    yield "SML house, Kentucky river", house, river, True
    for name, frame, shift, sensors in [
        ("Danube, five years later", danube, 1827, True),
        ("SML house, 14 days later", house, 14 * 96, True),
        ("ETTh1, 52 weeks later", power, 52 * 168, True),
        ("air quality, 27 weeks later", air, 27 * 168, True),
        ("20 stocks, five years later", stocks.dropna(axis=1).iloc[:, :20], 1260, False),
    ]:
        yield name, frame.iloc[:shift], frame.iloc[shift:], sensors


def side_by_side(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    """Both on the clock of the left one, whose names start with A; the others start with B."""
    rows = min(len(left), len(right))
    left, right = left.iloc[:rows].add_prefix("A "), right.iloc[:rows].add_prefix("B ")
    return left.join(right.set_axis(left.index))


def placebos(options: argparse.Namespace) -> None:
    tables.header("placebos: edges across / all edges", "Side by side", *options.methods)
    missed = []
    for name, left, right, sensors in unrelated(options.folder):
        if not links.chosen(name, options.cases):
            continue
        frame = side_by_side(left, right)
        least = sensors * (frame.nunique() > 1).sum() / 2
        cells = []
        for method in options.methods:
            graph, _ = infer(method, as_record(frame), options.cache)
            across = sum(source[0] != target[0] for source, target in graph.edges)
            cells.append(f"{across} / {graph.size()}")
            if method == "netid" and (across > 0.05 * graph.size() or graph.size() - across < least):
                missed.append(name)
        tables.row(name, *cells)
    if missed:
        print(f"\nMissed, with over 5 % of the edges across or too few within: {'; '.join(missed)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=links.FOLDER)
    parser.add_argument("--cases", nargs="+", default=(), help="only the rows whose name holds one of these")
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument(
        "--methods", nargs="+", choices=["netid", *peers.PEERS], default=["netid", "pcmci", "var"]
    )
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep the peers' graphs here")
    options = parser.parse_args()
    if not (options.folder / "benchmarks").is_dir():
        parser.error(f"{options.folder} has no benchmarks/ folder; name the folder that holds the data")
    for suite in options.suites:
        if suite == "placebos":
            placebos(options)
        else:
            known_graphs(suite, options)


if __name__ == "__main__":
    main()
