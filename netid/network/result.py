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
from netid.wording import as_text, when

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
    tails: np.ndarray | None = None
    """As (views, channels, 2): the degrees of freedom and the scale of errors with heavy tails."""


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
        span = " to ".join(map(when, ends))
        return cls(tuple(source.name for source in record.sources), span)


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """The result of ``infer``: the edges between channels, and a fitted predictor for each channel.

    ``network[name]`` is the ``NodeModel`` of one channel. In every matrix, a row is a source and a column
    is a target.
    """

    nodes: Mapping[Hashable, NodeModel]
    """The predictor of every channel, in the record's order. A channel that was set aside has no parents."""
    log_odds: np.ndarray
    """The values of ``evidence``, as an array."""
    judged: np.ndarray
    """False for the pairs that overlap too little to tell, and for channels that were set aside."""
    shock_correlation: np.ndarray
    """The correlation matrix of the channels' one-step prediction errors."""
    settings: Settings
    """The options that the network was fitted with."""
    lags: int
    """The longest delay that was searched, in samples."""
    rows: int
    """The number of rows in the record."""
    step: Any
    """The time between two rows."""
    clock: Clock
    notes: tuple[str, ...] = ()
    """Sentences on what was done to which channels, and whether an unmeasured driver was allowed for."""
    reading: tuple[str, ...] = ()
    """Sentences on what was dropped or assumed in reading the record."""
    stability: Mapping[tuple[Hashable, Hashable], float] = field(default_factory=dict)
    """For each edge, the share of block resamples that keep it, if that was asked for."""
    record: Record | None = None
    """The data; a network that was loaded from a file has none."""
    showings: tuple[tuple[str, Hashable, int, float], ...] = ()
    """The rows of ``drivers``."""
    doubtful: tuple[tuple[Hashable, Hashable, str], ...] = ()
    """The pairs and reasons of ``possible``."""
    in_levels: tuple[NodeModel, ...] | None = None
    """From a model file, in place of the record: see `netid.analysis.common.levels`."""
    weak_links: tuple[tuple[np.ndarray, np.ndarray], ...] | None = None
    """Likewise: see `netid.analysis.common.weak`."""
    medians: np.ndarray | None = None
    """Likewise: where a response of a channel's logarithm is put in its own units."""
    usual: Usual | None = None
    """In a network that was loaded from a file: what ``diagnose`` needs to know of the record."""
    tied: tuple[tuple[Hashable, Hashable, bool, int, float, float], ...] = ()
    """The rows of ``ties``, with log-odds in place of probabilities."""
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
        """The names of all channels, in the record's order."""
        return list(self.nodes)

    @property
    def transforms(self) -> dict[Hashable, Transform]:
        """What preparation did to each channel."""
        return {name: node.transforms[0] for name, node in self.nodes.items()}

    @property
    def differenced(self) -> set[Hashable]:
        """The channels that were differenced. Their edges are about their change, and not their level."""
        return {name for name, transform in self.transforms.items() if transform.differenced}

    @property
    def evidence(self) -> pd.DataFrame:
        """A score for a link between every pair of channels, with sources as rows and targets as columns.

        It is on the scale of log-odds, so 0 means even odds and 3 about 95 %. It is tempered, and not an
        exact posterior: netid lowers it where it rests on few events, comes and goes, or may reflect an
        unmeasured driver, and only roughly scores the pairs that are clearly unlinked. It is NaN on the
        diagonal, for pairs that could not be judged, and for methods without probabilities.
        """
        names = pd.Index(self.channels, tupleize_cols=False)
        return pd.DataFrame(self.log_odds, names.rename("source"), names.rename("target"))

    @cached_property
    def unknown(self) -> list[tuple[Hashable, Hashable]]:
        """The (source, target) pairs that overlap too little to judge. They may or may not be linked."""
        used = np.array([transform.set_aside is None for transform in self.transforms.values()])
        names = self.channels
        pairs = np.argwhere(~self.judged & np.outer(used, used))
        return [(names[source], names[target]) for source, target in pairs if source != target]

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A table with a row for each edge, the strongest first.

        - ``source``, ``target``: the channel that drives, and the one that follows.
        - ``weight``: ln(the target's error variance without the source / with it).
        - ``probability``, ``evidence``: how sure the link is under netid's model, and the log-odds of that.
        - ``lag``, ``sign``: after how many samples the response to a pulse peaks, and its sign there.
        - ``gain``: the sum of the filter's coefficients.
        - ``delay``: after how many samples the response first stands out from noise.
        - ``stability``: the share of resamples that keep the edge, if that was asked for.
        - ``alternatives``: the channels that could each be the source instead.
        - ``kind``, ``form``: "linear", "nonlinear", "instant" or "tie", and a nonlinear shape in words.
        """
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
        """A table of the unmeasured drivers, with the columns driver, channel, lag and weight.

        The channels at lag 0 show a driver first, and the others follow it that many samples later.
        """
        table = pd.DataFrame(list(self.showings), columns=["driver", "channel", "lag", "weight"])
        return table.astype({"lag": int, "weight": float})

    @cached_property
    def ties(self) -> pd.DataFrame:
        """A table of the links within one sample, the strongest first.

        Its columns are source, target, directed, sign, weight and probability. A tie that is not
        ``directed`` has one row, with its ends in the order of their names.
        """
        kinds = {"directed": bool, "sign": int, "weight": float, "probability": float}
        rows = [(*(row[:2] if row[2] else sorted(row[:2], key=str)), *row[2:]) for row in self.tied]
        table = pd.DataFrame(rows, columns=["source", "target", *kinds]).astype(kinds)
        return table.assign(probability=np.exp(-np.logaddexp(0, -table["probability"])))

    @property
    def granger(self) -> "Network":
        """The network of delayed links alone, which forecasts use. Without ``instant``, it is this one."""
        return self if self.delayed is None else self.delayed

    @cached_property
    def possible(self) -> pd.DataFrame:
        """A table of the pairs that may be linked but got no edge, the likeliest first.

        Its columns are source, target, probability and reason.
        """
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
        """A networkx graph with every channel as a node, and the columns of ``edges`` as attributes."""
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
        """A sentence on how strong a link must be to be found in this record."""
        rows = [node.diagnostics.rows for node in self.nodes.values() if node.diagnostics.rows]
        pairs = ~np.isnan(self.log_odds) if self.settings.pooled else self.judged
        return describe_reach(float(np.median(rows or [0])), int(pairs.sum()), self.settings)

    def summary(self, strongest: int = 10) -> str:
        """Describe the network in words, as ``netid infer`` prints it.

        Parameters
        ----------
        strongest
            How many edges to spell out.

        Returns
        -------
        str
            The size of the graph, what was done to the data, the strongest edges, and any ties, unmeasured
            drivers and possible links.
        """
        names, told = self.channels, () if self.required is None else np.argwhere(self.required)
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
            {(names[source], names[target]) for source, target in told},
        )
        ties = [] if self.settings.instant else describe_ties(self.ties, self.differenced, self.edges.empty)
        further = [*ties, *describe_drivers(self.drivers, self.step), *describe_possible(self.possible)]
        return "\n".join([start, *(further if strongest else ())])

    def __repr__(self) -> str:
        return f"<Network: {len(self)} channels, {len(self.edges)} edges>"

    def _repr_html_(self) -> str:
        return html_view(self.summary(0).partition("\n")[0], self.edges, self.notes)
