"""A fitted network."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from netid.network.settings import Settings
from netid.network.summary import (
    describe_drivers,
    describe_possible,
    describe_reach,
    describe_ties,
    summarize,
)
from netid.nodes.model import NodeModel
from netid.notebook import html_view
from netid.preparation.clock import Clock
from netid.preparation.transform import Transform
from netid.records import Record
from netid.wording import as_text

if TYPE_CHECKING:
    import networkx as nx

_COLUMNS = {
    "weight": float, "probability": float, "evidence": float,
    "sign": int, "lag": int, "gain": float, "delay": int,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Usual:
    """What a network's errors were like in its record; `netid.analysis.diagnose.views` fills this in."""

    holds: np.ndarray
    """For each channel, the rows for which it keeps a reading."""
    counts: np.ndarray
    """For each channel, the errors that were seen."""
    centers: np.ndarray
    """As (views, channels)."""
    scales: np.ndarray
    swells: np.ndarray
    """For each channel, the shock and carry of its errors' GARCH model."""
    dispersions: np.ndarray
    """As (views, channels, kinds, windows): what the evidence for each kind of change is divided by."""


@dataclass(frozen=True)
class Origin:
    """The record that a network was fitted to."""

    files: tuple[str, ...] = ()
    """Their names, without folders."""
    span: str = ""
    """Its first and last date in words, if it has dates."""

    @classmethod
    def of(cls, record: Record) -> "Origin":
        index = record.frame.index
        ends = (index.min(), index.max()) if isinstance(index, pd.DatetimeIndex) else ()
        span = " to ".join(str(time).removesuffix(" 00:00:00") for time in ends)
        return cls(tuple(source.name for source in record.sources), span)


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A predictor for each channel, and the graph that their filters make. Matrices are [source, target]."""

    nodes: Mapping[Hashable, NodeModel]
    """Every channel in the record's order; one that was set aside has no parents and zero filters."""
    log_odds: np.ndarray
    """The values of :attr:`evidence`."""
    judged: np.ndarray
    """False for the pairs that overlap too little to tell, and for channels that were set aside."""
    shock_correlation: np.ndarray
    """The correlation matrix of the nodes' residuals."""
    settings: Settings
    lags: int
    """The horizon that was searched."""
    rows: int
    step: Any
    clock: Clock
    notes: tuple[str, ...] = ()
    """What was done to which channels, and whether an unmeasured driver was allowed for; a line each."""
    reading: tuple[str, ...] = ()
    """The notes of the record: what was dropped or assumed in reading it."""
    stability: Mapping[tuple[Hashable, Hashable], float] = field(default_factory=dict)
    """For each edge, the share of block resamples that keep it, if that was asked for."""
    record: Record | None = None
    """The data; a network that was loaded from a file has none."""
    showings: tuple[tuple[str, Hashable, int, float], ...] = ()
    """The rows of :attr:`drivers`."""
    doubtful: tuple[tuple[Hashable, Hashable, str], ...] = ()
    """The pairs and reasons of :attr:`possible`."""
    in_levels: tuple[NodeModel, ...] | None = None
    """From a model file, in place of the record: see `netid.analysis.common.levels`."""
    weak_links: tuple[tuple[np.ndarray, np.ndarray], ...] | None = None
    """Likewise: see `netid.analysis.common.weak`."""
    medians: np.ndarray | None = None
    """Likewise: where a response of a channel's logarithm is put in its own units."""
    usual: Usual | None = None
    """In a network that was loaded from a file: what ``diagnose`` needs to know of the record."""
    tied: tuple[tuple[Hashable, Hashable, bool, int, float, float], ...] = ()
    """The rows of :attr:`ties`, with log-odds for probabilities."""
    delayed: "Network | None" = None
    """With ``instant=True``, the network that the same fit gives without it."""
    origin: Origin | None = None
    """From a model file, in place of the record: its files and dates."""
    ruled_out: np.ndarray | None = None
    """True for the pairs that ``inputs``, ``forbid`` or ``allow`` excluded; None if there are none."""
    required: np.ndarray | None = None
    """True for the pairs that ``require`` made edges; None if there are none."""

    def __post_init__(self) -> None:
        if isinstance(self.nodes, dict):  # a raw stream builds its nodes on demand, and has no totals
            object.__setattr__(self, "nodes", {name: self._with_parts(name) for name in self.nodes})

    def _with_parts(self, name: Hashable) -> NodeModel:
        identity = (node := self.nodes[name]).transforms[0].equals
        node = node if self.delayed is None else replace(node, predictor=self.delayed[name])
        return replace(node, parts=tuple(map(self._with_parts, identity.parts))) if identity else node

    def __getitem__(self, name: Hashable) -> NodeModel:
        return self.nodes[name]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.nodes)

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def channels(self) -> list[Hashable]:
        return list(self.nodes)

    @property
    def transforms(self) -> dict[Hashable, Transform]:
        """What preparation did to each channel."""
        return {name: node.transforms[0] for name, node in self.nodes.items()}

    @property
    def differenced(self) -> set[Hashable]:
        """The channels whose change, and not whose level, the edges speak of."""
        return {name for name, transform in self.transforms.items() if transform.differenced}

    @property
    def evidence(self) -> pd.DataFrame:
        """The log-odds of a link for every pair, as [source, target].

        NaN on the diagonal, for pairs that could not be judged, and for methods without probabilities.
        """
        names = pd.Index(self.channels, tupleize_cols=False)
        return pd.DataFrame(self.log_odds, names.rename("source"), names.rename("target"))

    @cached_property
    def unknown(self) -> list[tuple[Hashable, Hashable]]:
        """The (source, target) pairs with too little overlap to judge: unknown, not absent."""
        used = np.array([transform.set_aside is None for transform in self.transforms.values()])
        names = self.channels
        pairs = np.argwhere(~self.judged & np.outer(used, used))
        return [(names[source], names[target]) for source, target in pairs if source != target]

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A row for each edge, the strongest first. docs/python.md explains the columns."""
        kinds = {
            k: v for k, v in _COLUMNS.items() if self.settings.pooled or k not in ("probability", "evidence")
        }
        kinds, links = kinds | ({"stability": float} if self.stability else {}), self._links()
        ends = {end: pd.Series([link[end] for link in links]) for end in ("source", "target")}
        figures: dict[str, np.ndarray] = {
            k: np.array([link[k] for link in links], kind) for k, kind in kinds.items()
        }
        others = pd.Series([link["alternatives"] for link in links], dtype=object)
        words = {name: pd.Series([link[name] for link in links], dtype=str) for name in ("kind", "form")}
        return pd.DataFrame(ends | figures | {"alternatives": others} | words)

    @cached_property
    def drivers(self) -> pd.DataFrame:
        """Unmeasured drivers: driver, channel, lag and weight. The channels at lag 0 show one first."""
        table = pd.DataFrame(list(self.showings), columns=["driver", "channel", "lag", "weight"])
        return table.astype({"lag": int, "weight": float})

    @cached_property
    def ties(self) -> pd.DataFrame:
        """Links within one sample: source, target, directed, sign, weight and probability; strongest first.

        A tie that is not ``directed`` has one row, with its ends in the order of their names.
        """
        kinds = {"directed": bool, "sign": int, "weight": float, "probability": float}
        rows = [(*(row[:2] if row[2] else sorted(row[:2], key=str)), *row[2:]) for row in self.tied]
        table = pd.DataFrame(rows, columns=["source", "target", *kinds]).astype(kinds)
        return table.assign(probability=np.exp(-np.logaddexp(0, -table["probability"])))

    @property
    def granger(self) -> "Network":
        """The network of delayed links alone, which forecasts use: itself, unless ``instant`` was given."""
        return self if self.delayed is None else self.delayed

    @cached_property
    def possible(self) -> pd.DataFrame:
        """What may be a link but is no edge: source, target, probability and reason; the likeliest first."""
        places = {name: place for place, name in enumerate(self.nodes)}
        table = pd.DataFrame(list(self.doubtful), columns=["source", "target", "reason"])
        odds = np.array(
            [self.log_odds[places[source], places[target]] for source, target, _ in self.doubtful]
        )
        table.insert(2, "probability", np.exp(-np.logaddexp(0, -np.nan_to_num(odds, nan=-np.inf))))
        return table.sort_values("probability", ascending=False, kind="stable", ignore_index=True)

    def _links(self) -> list[dict[str, Any]]:
        links = [link for node in self.nodes.values() for link in node.links()]
        for link in links if self.stability else ():
            link["stability"] = self.stability[link["source"], link["target"]]
        return sorted(links, key=lambda link: -link["weight"])

    @cached_property
    def graph(self) -> "nx.DiGraph":
        """Every channel as a node, and an edge from each driver to what it drives."""
        import networkx as nx

        graph = nx.DiGraph()
        for name, transform in self.transforms.items():
            facts = {"set_aside": transform.set_aside, "equals": transform.equals}
            graph.add_node(name, **{key: str(fact) for key, fact in facts.items() if fact})
        for link in self._links():
            if others := link.pop("alternatives"):  # as text, which every graph format can hold
                link["alternatives"] = as_text(others)
            graph.add_edge(link.pop("source"), link.pop("target"), **link)
        return graph

    @property
    def reach(self) -> str:
        """In words, how strong a link must be to be found in this record."""
        rows = [node.diagnostics.rows for node in self.nodes.values() if node.diagnostics.rows]
        pairs = ~np.isnan(self.log_odds) if self.settings.pooled else self.judged
        return describe_reach(float(np.median(rows or [0])), int(pairs.sum()), self.settings)

    def summary(self, strongest: int = 10) -> str:
        """In words: the size, what was done to the data, the strongest edges, drivers and possible links."""
        start = summarize(
            self.edges,
            len(self),
            self.rows,
            self.lags,
            self.step,
            self.settings,
            self.notes,
            self.differenced,
            strongest,
            self.reach,
        )
        ties = [] if self.settings.instant else describe_ties(self.ties, self.differenced, self.edges.empty)
        further = [*ties, *describe_drivers(self.drivers, self.step), *describe_possible(self.possible)]
        return "\n".join([start, *(further if strongest else ())])

    def __repr__(self) -> str:
        return f"<Network: {len(self)} channels, {len(self.edges)} edges>"

    def _repr_html_(self) -> str:
        return html_view(self.summary(0).partition("\n")[0], self.edges, self.notes)
