"""What the benchmarks of known links share: cases on disk, the pairs that a result states, and options."""

import argparse
from collections.abc import Collection
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import peers

import netid
from netid.records import as_record
from netid.simulate.scoring import true_links

FOLDER = Path(__file__).resolve().parents[3] / "shared"
SHOWN = 8  # wrong pairs of each sort that a line names
SENSORS = {
    "air": "files/air_quality_uci.csv",
    "power": "files/etth1.csv",
    "house": "files/sml2010.txt",
    "river": "files/usgs_kentucky_river.txt",
    "danube": "benchmarks/danube/2000-2009/data.csv",
}


def read_case(folder: Path) -> tuple[netid.Record, nx.DiGraph]:
    """A case's record and truth. A source `a|b` becomes an edge from a with the alternative b.

    Where the table knows only some pairs, an edge has a `sign` (0 if unknown), and
    `truth.graph["unlinked"]` lists the pairs where no edge can be.
    """
    record, truth = netid.read(folder / "data.csv"), nx.DiGraph(unlinked=[])
    truth.add_nodes_from(record.frame.columns)
    for row in pd.read_csv(folder / "truth.csv").fillna(0).to_dict("records"):
        sources = str(row["source"]).split("|")
        if row.get("linked", 1):
            truth.add_edge(sources[0], row["target"], alternatives=(*sources[1:],), sign=row.get("sign", 0))
        else:
            truth.graph["unlinked"] += [(source, row["target"]) for source in sources]
    return record, truth


def stated(network: netid.Network | nx.DiGraph) -> nx.DiGraph:
    """Every pair that a result states; a peer's graph states its edges.

    A network also states the alternatives to each edge's source, and each pair in which one channel shows
    an unmeasured driver at once and the other later. `by` tells these apart. Only edges have a `sign`.
    """
    if isinstance(network, nx.DiGraph):
        return network
    graph, edges = nx.DiGraph(), network.edges.to_dict("records")
    for _, rows in network.drivers.groupby("driver"):
        first, later = rows["channel"][rows["lag"] == 0], rows["channel"][rows["lag"] > 0]
        graph.add_edges_from(((a, b) for a in first for b in later if a != b), by="driver")
    for edge in edges:
        graph.add_edges_from(((a, edge["target"]) for a in edge["alternatives"]), by="alternative")
    for edge in edges:
        graph.add_edge(edge["source"], edge["target"], by="edge", sign=edge["sign"])
    return graph


def fit(
    method: str, data: object, lags: int, cache: Path | None = None, growing: bool = False
) -> netid.Network | nx.DiGraph:
    """netid's network with its defaults, or the graph of a peer that looks `lags` rows back.

    If the channels are `growing`, as prices are, a peer gets their log differences.
    """
    if method == "netid":
        return netid.infer(data)
    record = as_record(data)
    runs = [record.frame.iloc[rows] for rows in record.runs]
    if growing:
        runs = [np.log(run).ffill().diff().iloc[1:] for run in runs]
    return peers.infer(method, runs, lags, cache)[0]


def listed(graph: nx.DiGraph, **groups: list[tuple]) -> str:
    """The first few pairs of each group, each with the way in which `graph` states it, if not as an edge."""
    ways = {pair: f"({by})" for pair, by in nx.get_edge_attributes(graph, "by").items() if by != "edge"}
    return "; ".join(
        f"{label} "
        + ", ".join(f"{a}>{b}{ways.get((a, b), '')}" for a, b in pairs[:SHOWN])
        + ", ..." * (len(pairs) > SHOWN)
        for label, pairs in groups.items()
        if pairs
    )


def missed(graph: nx.DiGraph, truth: nx.DiGraph) -> list[tuple]:
    return [link[0] for link in true_links(truth) if not any(graph.has_edge(*pair) for pair in link)]


def wrong_pairs(graph: nx.DiGraph, truth: nx.DiGraph) -> str:
    """The missed and the false pairs, in words, where the whole truth is known."""
    true = {pair for link in true_links(truth) for pair in link}
    return listed(
        graph, missed=missed(graph, truth), false=[pair for pair in graph.edges if pair not in true]
    )


def chosen(name: str, parts: Collection[str]) -> bool:
    """Whether the name holds one of the parts. With no parts, every name is chosen."""
    return not parts or any(part.lower() in name.lower() for part in parts)


def parser(description: str, seeds: str | None = None) -> argparse.ArgumentParser:
    """The options of every script; those for seeds too, if `seeds` describes their default number."""
    new = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    new.add_argument("cases", nargs="*", help="only the cases whose name holds one of these; default: all")
    new.add_argument("--methods", nargs="+", choices=["netid", *peers.PEERS], default=["netid"])
    new.add_argument("--folder", type=Path, default=FOLDER, help="the public data")
    new.add_argument("--cache", type=Path, metavar="DIR", help="keep the peers' graphs here")
    new.add_argument("-v", "--verbose", action="store_true", help="name the first method's wrong pairs")
    if seeds:
        new.add_argument("--seeds", type=int, help=f"default: {seeds}")
        new.add_argument("--first-seed", type=int, default=0)
    return new
