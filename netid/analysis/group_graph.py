"""Which group of channels leads which.

A group can lead through what its members have in common, which no single noisy member may show, or through
one of its members. So the record is studied twice: as it is, and as the common factors of the groups.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit, logsumexp

from netid.analysis.common.names import labels, listed, places
from netid.analysis.common.questions import given_the_rest, record_and_options, settings_of, study_of
from netid.errors import InputError
from netid.network.decision.edges import choose
from netid.network.pooling import choose_edges, starting_share
from netid.network.study import Study
from netid.network.unmeasured.components import leading, shared_directions, unit_rows
from netid.notebook import html_view
from netid.preparation.notes import describe_preparation
from netid.preparation.persistence import own_innovations
from netid.preparation.prepared import Prepared
from netid.records import Record
from netid.wording import counted, first_few

if TYPE_CHECKING:
    import networkx as nx

_COLUMNS = ["source", "target", "weight", "probability", "through"]


@dataclass(frozen=True, eq=False, repr=False)
class GroupGraph:
    """The result of `group_graph`."""

    edges: pd.DataFrame
    """A row for each lead: source, target, weight, probability, and what it acts ``through``."""
    probabilities: pd.DataFrame
    """The probability of every lead, as [source, target]. It is NaN where no pair could be judged."""
    members: Mapping[Hashable, tuple[Hashable, ...]]
    """The channels of each group."""
    notes: tuple[str, ...] = ()

    @cached_property
    def graph(self) -> "nx.DiGraph":
        """Every group as a node, with the number of its ``members``."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from((group, {"members": len(names)}) for group, names in self.members.items())
        for source, target, weight, probability, through in self.edges.itertuples(index=False):
            graph.add_edge(source, target, weight=weight, probability=probability, through=through)
        return graph

    @property
    def answer(self) -> str:
        """The leads in one sentence."""
        leads = [f"{source} leads {target}" for source, target in self.edges[["source", "target"]].to_numpy()]
        return f"Among {len(self.members)} groups, {first_few(leads, 4) or 'none is seen to lead another'}."

    def summary(self, strongest: int = 10) -> str:
        """Give the answer, and a line for each of the ``strongest`` edges.

        Returns
        -------
        str
            The text, ready to print.
        """
        lines = [
            f"  {source} -> {target}: weight {weight:.3g}, probability {probability:.2f}, through {through}"
            for source, target, weight, probability, through in self.edges.head(strongest).to_numpy()
        ]
        return "\n".join([self.answer, *lines])

    def __repr__(self) -> str:
        return f"<GroupGraph: {counted(len(self.members), 'group')}, {counted(len(self.edges), 'edge')}>"

    def _repr_html_(self) -> str:
        return html_view(self.answer, self.edges, self.notes)


@dataclass(frozen=True, eq=False)
class _View:
    """A study of members or of factors, and the series in it that belong to each group."""

    study: Study
    parts: Sequence[Sequence[int]]
    fdr: float

    @cached_property
    def factors(self) -> np.ndarray:
        """Log Bayes factors of its pairs, as [source, target]."""
        return choose(self.study, self.fdr).odds - self.study.hyper.odds

    def between(self, source: int, target: int) -> float:
        """The log Bayes factor that one of the pairs from one group to another is a link."""
        block = self.factors[np.ix_(self.parts[source], self.parts[target])]
        judged = block[~np.isnan(block)]
        return float(logsumexp(judged) - np.log(len(judged))) if len(judged) else np.nan

    def likeliest(self, source: int, target: int) -> tuple[int, int]:
        """Of the pairs from one group to another."""
        block = self.factors[np.ix_(self.parts[source], self.parts[target])]
        row, column = divmod(int(np.nanargmax(block)), block.shape[1])
        return self.parts[source][row], self.parts[target][column]

    def weight(self, group: int, series: int) -> float:
        """Of a whole group in the prediction of one series."""
        return given_the_rest(self.study, self.parts[group], series).addition().weight()


def group_graph(data: Any, groups: Any, **options: Any) -> GroupGraph:
    """Find which groups of channels help to predict which others.

    A group can lead through what its members have in common, or through a single member.

    Parameters
    ----------
    data
        The record, in any form that ``infer`` takes, or a network that still has its record. A network brings
        its settings and known pairs.
    groups
        A mapping or a Series from a channel's name, or a pattern, to its group. A mapping from each group to
        a list of names will do too. Channels in no group are allowed for, but not reported.
    **options
        Options of ``infer`` that belong to its default method, such as ``lags``, ``transform`` and
        ``inputs``. Here ``fdr`` counts the edges between groups.

    Returns
    -------
    GroupGraph
        The ``answer`` in a sentence, and the ``edges`` and ``graph`` of the groups.

    References
    ----------
    Granger, C. W. J. (1969). Investigating causal relations by econometric models and cross-spectral methods.
    Econometrica 37(3), 424-438.

    Examples
    --------
    >>> import netid
    >>> frame = netid.simulate.leading_group(samples=500).frame
    >>> netid.group_graph(frame, {"a?": "A", "b?": "B", "c?": "C", "d?": "D"}).answer
    'Among 4 groups, A leads B.'
    """
    record, options = record_and_options(data, options, "group_graph")
    names, fdr = list(record.frame.columns), settings_of(options).fdr
    members = _members(names, groups)
    with study_of(record, options) as study:
        prepared = study.task.prepared
        notes = describe_preparation(prepared.names, prepared.transforms, record)
        parts = [[each for each in part if prepared.usable[each]] for part in members.values()]
        if empty := [group for group, part in zip(members, parts, strict=True) if not part]:
            notes.append(f"Not judged, since all their channels were set aside: {listed(empty)}.")
        if len(parts) - len(empty) < 2:
            raise InputError(f"A graph needs two groups with channels that vary. {' '.join(notes)}")
        rest = sorted(set(np.flatnonzero(prepared.usable).tolist()).difference(*parts))
        if rest:
            notes.append(f"In no group, but allowed for: {listed([names[each] for each in rest])}.")
        views = [_View(study, parts, fdr), _factor_view(record, study, parts, rest, options)]
        count = len(parts)
        factors = np.array([[view.between(*pair) for pair in np.ndindex(count, count)] for view in views])
        odds, edges = _decide(factors.reshape(-1, count, count), study, parts, fdr)
        titles, rows = list(members), []
        for source, target in np.argwhere(edges).tolist():
            shown = int(np.nanargmax(factors[:, source * count + target]))
            common = shown == 1 and len(parts[source] + parts[target]) > 2
            start, end = views[shown if common else 0].likeliest(source, target)
            weight = views[shown if common else 0].weight(source, end)
            through = "their common factors" if common else f"{names[start]} -> {names[end]}"
            rows.append((titles[source], titles[target], weight, expit(odds[source, target]), through))
    table = pd.DataFrame(rows, columns=_COLUMNS).astype({"weight": float, "probability": float})
    return GroupGraph(
        table.sort_values("weight", ascending=False, kind="stable", ignore_index=True),
        pd.DataFrame(expit(odds), labels(titles, "source"), labels(titles, "target")),
        {group: tuple(names[each] for each in part) for group, part in members.items()},
        tuple(notes),
    )


def _members(names: Sequence[Hashable], groups: Any) -> dict[Hashable, list[int]]:
    if not isinstance(groups, Mapping | pd.Series):
        raise InputError(
            f"groups must map channels to groups, such as {{'temp*': 'rooms'}}; got {type(groups).__name__}."
        )
    owners: dict[int, Hashable] = {}
    for key, value in groups.items():
        several = isinstance(value, Iterable) and not isinstance(value, str)
        wanted, group = (list(value), key) if several else ([key], value)
        if pd.isna(group) is True or group == "":
            continue
        for place in places(names, wanted, "groups"):
            if owners.setdefault(place, group) != group:
                raise InputError(
                    f"{names[place]!r} is in two groups, {owners[place]!r} and {group!r}. Put it in one."
                )
    members: dict[Hashable, list[int]] = {}
    for place, group in owners.items():
        members.setdefault(group, []).append(place)
    if len(members) < 2:
        raise InputError(f"groups names {counted(len(members), 'group')}; a graph needs at least two.")
    return members


def _factor_view(
    record: Record,
    study: Study,
    parts: Sequence[Sequence[int]],
    rest: Sequence[int],
    options: Mapping[str, Any],
) -> _View:
    """The study of each group's factors, beside the channels that are in no group."""
    prepared, sets = study.task.prepared, [*parts, *([each] for each in rest)]
    series = [_common_series(prepared, part) if part else [] for part in sets]
    owners = np.repeat(np.arange(len(sets)), list(map(len, series)))
    # A factor holds every member, so it may lead only where the user has ruled out none of them.
    known = study.task.allowed
    forbid = [
        (source, target)
        for source, target in np.ndindex(len(owners), len(owners))
        if owners[source] != owners[target]
        and not known[np.ix_(sets[owners[source]], sets[owners[target]])].any(axis=1).all()
    ]
    frame = pd.DataFrame(np.array([each for some in series for each in some]).T, record.frame.index)
    kept = {name: value for name, value in options.items() if name not in ("inputs", "require", "allow")}
    kept |= {"forbid": forbid, "transform": None if options.get("raw") else {"*": "level"}}
    with study_of(replace(record, frame=frame), kept) as factors:
        places = [np.flatnonzero(owners == group).tolist() for group in range(len(parts))]
        return _View(factors, places, settings_of(options).fdr)


def _common_series(prepared: Prepared, part: Sequence[int]) -> list[np.ndarray]:
    """The leading principal component of some channels, and as many more as their innovations share."""
    measured = np.array([prepared.measured(each) for each in part])
    innovations = [
        own_innovations(prepared.values[each]) * known for each, known in zip(part, measured, strict=True)
    ]
    count = max(len(shared_directions(unit_rows(innovations))[0]), 1)
    values = prepared.values[part]
    vectors = leading(unit_rows(list(values)), count)[1][:, -count:]
    return list(np.where((vectors**2).T @ measured >= 0.5, vectors.T @ values, np.nan))


def _decide(
    factors: np.ndarray, study: Study, parts: Sequence[Sequence[int]], fdr: float
) -> tuple[np.ndarray, np.ndarray]:
    """The log-odds of each pair of groups and the edges, from log Bayes factors as [view, source, target]."""
    prior, own = float(logit(starting_share(len(parts)))), np.eye(len(parts), dtype=bool)
    views = np.count_nonzero(~np.isnan(factors), axis=0)
    total = np.logaddexp.reduce(np.nan_to_num(factors, nan=-np.inf), axis=0)
    odds = np.where(own | (views == 0), np.nan, prior + total - np.log(np.maximum(views, 1)))
    required = (
        np.array([[study.task.required[np.ix_(one, other)].any() for other in parts] for one in parts]) & ~own
    )
    return odds, choose_edges(np.where(required, np.nan, odds), fdr) | required
