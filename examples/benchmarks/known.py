"""Score netid on real records whose links physics or a paper gives.

python examples/benchmarks/known.py
python examples/benchmarks/known.py heater furnace -v --methods netid var
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import links
import networkx as nx
import numpy as np
import tables

import netid
from netid.simulate.scoring import true_links

GROWING = {  # prices and growing aggregates, which the peers get as log differences
    "futures_spot",
    "german_consumption",
    "oil_gdp",
    "us_consumption",
    "us_germany_japan",
    "us_india",
    "us_stocks_japan",
}


@dataclass(frozen=True)
class Score:
    """The number of known links, and the pairs that a result has wrong."""

    links: int
    missed: list[tuple]
    false: list[tuple]
    wrong_signs: list[tuple]

    @property
    def found(self) -> int:
        return self.links - len(self.missed)


def cases(
    names: Collection[str] = (), folder: Path = links.FOLDER
) -> Iterator[tuple[str, netid.Record, nx.DiGraph]]:
    for case in sorted((folder / "benchmarks/known").iterdir()):
        if links.chosen(case.name, names):
            yield case.name, *links.read_case(case)


def score(network: netid.Network | nx.DiGraph, truth: nx.DiGraph) -> Score:
    """Only the pairs that are known count, whether as links or as pairs where no edge can be."""
    graph, known = links.stated(network), true_links(truth)
    signs = nx.get_edge_attributes(graph, "sign")
    return Score(
        links=len(known),
        missed=links.missed(graph, truth),
        false=[pair for pair in truth.graph["unlinked"] if graph.has_edge(*pair)],
        wrong_signs=[
            pair for link in known for pair in link if signs.get(pair, 0) * truth.edges[link[0]]["sign"] < 0
        ],
    )


def fit(method: str, name: str, record: netid.Record, cache: Path | None) -> netid.Network | nx.DiGraph:
    """A peer's horizon is a twentieth of the rows, but from 4, which is a year of quarters, to 10."""
    return links.fit(method, record, min(max(len(record.frame) // 20, 4), 10), cache, name in GROWING)


def main() -> None:
    parser = links.parser(__doc__)
    options = parser.parse_args()
    scores = {method: [] for method in options.methods}
    title = "Known links: found / links; edges where none can be; netid's wrong signs"
    tables.header(title, "Record", *scores, *["Wrong pairs"] * options.verbose)

    def cell(method: str, found: str, false: int, signs: int) -> str:
        return f"{found}; {false}" + (f"; {signs}" if method == "netid" else "")

    for name, record, truth in cases(options.cases, options.folder):
        graphs = [links.stated(fit(method, name, record, options.cache)) for method in scores]
        cells = []
        for method, graph in zip(scores, graphs, strict=True):
            scores[method].append(each := score(graph, truth))
            cells.append(cell(method, f"{each.found} / {each.links}", len(each.false), len(each.wrong_signs)))
        if options.verbose:
            first = scores[options.methods[0]][-1]
            cells.append(
                links.listed(graphs[0], missed=first.missed, false=first.false, sign=first.wrong_signs)
            )
        tables.row(name, *cells)
    if not any(scores.values()):
        parser.error(f"no record's name holds any of: {', '.join(options.cases)}")
    totals = {
        method: (
            np.mean([each.found / each.links for each in column if each.links] or np.nan),
            sum(len(each.false) for each in column),
            sum(len(each.wrong_signs) for each in column),
        )
        for method, column in scores.items()
    }
    tables.row("Mean share; sums", *(cell(m, f"{share:.3f}", *rest) for m, (share, *rest) in totals.items()))


if __name__ == "__main__":
    main()
