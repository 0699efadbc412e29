"""How close an inferred graph, or a ranking of pairs, is to the truth."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from netid.errors import InputError


@dataclass(frozen=True)
class Score:
    """Counts of ordered pairs: true edges found, false edges reported and true edges missed."""

    found: int
    false: int
    missed: int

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
    """Compare the directed edges of two graphs. Self-loops do not count."""
    reported, true = ({(a, b) for a, b in each.edges if a != b} for each in (graph, truth))
    return Score(found=len(reported & true), false=len(reported - true), missed=len(true - reported))


def auroc(evidence: pd.DataFrame, truth: nx.DiGraph) -> float:
    """The chance that a linked pair has more evidence than an unlinked one, with ties counted as half.

    `evidence` is indexed [source, target]. Its diagonal is ignored, and a pair that it lacks or leaves NaN
    ranks last.
    """
    names = list(truth)
    pairs = ~np.eye(len(names), dtype=bool)
    linked = nx.to_numpy_array(truth, names, weight=None)[pairs] > 0
    links, others = linked.sum(), (~linked).sum()
    if not links or not others:
        raise InputError("AUROC needs a truth with both linked and unlinked pairs. Use score() instead.")
    values = evidence.reindex(index=names, columns=names).to_numpy(float)[pairs]
    ranks = pd.Series(values).rank(na_option="top").to_numpy()
    return float((ranks[linked].sum() - links * (links + 1) / 2) / (links * others))
