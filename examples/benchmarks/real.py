"""Score netid, with its defaults, beside its peers on public benchmarks and on placebos of real records.

    python examples/benchmarks/real.py [FOLDER] [--suites dream3 placebos] [--cases ecoli] [--methods netid]

docs/simulate.md says what the folder holds.
"""

import argparse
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
TARGETS = {  # by the start of a case's path; the first that fits counts
    "dream3/ecoli1": ("AUROC ≥ .715", lambda score, auroc: auroc >= 0.715),
    "dream3/yeast1": ("AUROC ≥ .695", lambda score, auroc: auroc >= 0.695),
    "finance/random-rels": ("F1 ≥ .75", lambda score, auroc: score.f1 >= 0.75),
    "danube/": ("F1 ≥ .35; AUROC ≥ .85", lambda score, auroc: score.f1 >= 0.35 and auroc >= 0.85),
    "pitfalls/small_dense": ("wrong ≤ 2", lambda score, auroc: score.wrong <= 2),
    "pitfalls/": ("wrong ≤ 1", lambda score, auroc: score.wrong <= 1),
    "": ("-", lambda score, auroc: None),
}


def infer(method: str, record: netid.Record, cache: Path | None) -> tuple[nx.DiGraph, pd.DataFrame]:
    if method == "netid":
        network = netid.infer(record)
        return network.graph, network.evidence
    runs = [record.frame.iloc[rows] for rows in record.runs]
    return peers.infer(method, runs, 5 if len(runs[0]) > 100 else 2, cache)


def known_graphs(suite: str, options: argparse.Namespace) -> None:
    tables.header(f"{suite}: F1 / AUROC (false + missed edges)", "Case", *options.methods, "Target", "Met")
    for case in sorted((options.folder / "benchmarks" / suite).iterdir()):
        if case.name in simulate.SCENARIOS or not links.chosen(case.name, options.cases):
            continue  # scenarios.py scores those kinds
        record, truth = links.read_case(case)
        target, check = next(TARGETS[start] for start in TARGETS if f"{suite}/{case.name}".startswith(start))
        cells, met = [], None
        for method in options.methods:
            graph, evidence = infer(method, record, options.cache)
            score, auroc = simulate.score(graph, truth), simulate.auroc(evidence, truth)
            cells.append(f"{score.f1:.2f} / {auroc:.3f} ({score.false} + {score.missed})")
            if method == "netid":
                met = check(score, auroc)
        tables.row(case.name, *cells, target, tables.verdict(met))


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
    tables.header("placebos: edges across / all edges", "Side by side", *options.methods, "Target", "Met")
    for name, left, right, sensors in unrelated(options.folder):
        if not links.chosen(name, options.cases):
            continue
        frame = side_by_side(left, right)
        least = sensors * (frame.nunique() > 1).sum() / 2
        cells, met = [], None
        for method in options.methods:
            graph, _ = infer(method, as_record(frame), options.cache)
            across = sum(source[0] != target[0] for source, target in graph.edges)
            cells.append(f"{across} / {graph.size()}")
            if method == "netid":
                met = across <= 0.05 * graph.size() and graph.size() - across >= least
        target = "≤ 5 % across" + (f"; ≥ {least:g} within" if sensors else "")
        tables.row(name, *cells, target, tables.verdict(met))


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
