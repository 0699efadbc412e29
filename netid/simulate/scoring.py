"""How close an inferred graph, or a ranking of pairs, is to the truth."""

from collections.abc import Hashable
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from netid.errors import InputError


@dataclass(frozen=True)
class Score:
    """Counts of ordered pairs: true edges found, false edges reported and true edges missed."""

    found: int
    """The true edges that were found."""
    false: int
    """The edges that were reported but are not true."""
    missed: int
    """The true edges that were not found."""

    @property
    def wrong(self) -> int:
        """False edges plus missed ones."""
        return self.false + self.missed

    @property
    def f1(self) -> float:
        """Harmonic mean of precision and recall; 1 for a graph that is rightly empty."""
        return 2 * self.found / (2 * self.found + self.wrong) if self.wrong else 1.0

    @property
    def false_share(self) -> float:
        """Share of the reported edges that are false; 0 when there are none."""
        return self.false / max(self.found + self.false, 1)


def score(graph: nx.DiGraph, truth: nx.DiGraph) -> Score:
    """Compare the directed edges of two graphs. Self-loops do not count.

    A true edge with ``alternatives`` is found, once, by an edge from any of its sources.

    Returns
    -------
    Score
        The counts of found, false and missed edges.
    """
    reported, links = {(a, b) for a, b in graph.edges if a != b}, true_links(truth)
    found = sum(not reported.isdisjoint(link) for link in links)
    return Score(found=found, false=len(reported.difference(*links)), missed=len(links) - found)


def true_links(truth: nx.DiGraph) -> list[list[tuple[Hashable, Hashable]]]:
    """For each link, the (source, target) pairs of which any one will do."""
    return [
        [(each, target) for each in (source, *others)]
        for source, target, others in truth.edges(data="alternatives", default=())
        if source != target
    ]


def auroc(evidence: pd.DataFrame, truth: nx.DiGraph) -> float:
    """Score how well the evidence ranks linked pairs above unlinked ones.

    `evidence` is indexed [source, target]. Its diagonal is ignored, and a pair that it lacks or leaves NaN
    ranks last. A link with ``alternatives`` counts once, with the best evidence among its sources.

    Returns
    -------
    float
        The chance that a linked pair has more evidence than an unlinked one, with ties counted as half.

    References
    ----------
    Hanley, J. A. and McNeil, B. J. (1982). The meaning and use of the area under a receiver operating
    characteristic (ROC) curve. Radiology 143(1), 29-36.
    """
    names = {name: position for position, name in enumerate(truth)}
    values = evidence.reindex(index=list(names), columns=list(names)).to_numpy(float)
    unlinked, linked = ~np.eye(len(names), dtype=bool), []
    for link in true_links(truth):
        cells = tuple(np.transpose([(names[source], names[target]) for source, target in link]))
        unlinked[cells] = False
        linked.append(np.fmax.reduce(values[cells]))
    links, others = len(linked), unlinked.sum()
    if not links or not others:
        raise InputError("AUROC needs a truth with both linked and unlinked pairs. Use score() instead.")
    ranks = pd.Series(np.r_[linked, values[unlinked]]).rank(na_option="top").to_numpy()
    return float((ranks[:links].sum() - links * (links + 1) / 2) / (links * others))
