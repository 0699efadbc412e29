"""The network in the channels' own levels, where the data prefers those. Lasting effects need it.

Seen alone, a slow plant that is moved in steps looks like a price, and gets differences or a logarithm. That
does the graph no harm, but it hides where a response settles. Beside a channel's parents, the likelihood can
tell. Where it speaks for levels, that part of the graph is fitted again, on the same edges.
"""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from weakref import WeakKeyDictionary

import networkx as nx
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from netid.analysis.common.names import listed
from netid.errors import InputError
from netid.network.api import infer
from netid.network.knowledge import matching
from netid.network.result import Network
from netid.nodes.model import NodeModel
from netid.preparation.transform import Transform
from netid.records import Record
from netid.terms.level import SPURIOUS

_LAGS = 10  # of each source, about its peak; more would cost the comparison rows and power
_ROWS_PER_COLUMN = 5  # the fewest with which least squares can compare two models
_MARGIN = 3.0  # nats by which levels must win, beyond the price of their further columns
_CHOICES = {(False, False): "level", (True, False): "log", (False, True): "diff", (True, True): "log-diff"}
_REFITTED: WeakKeyDictionary[Network, tuple[NodeModel, ...]] = WeakKeyDictionary()


def in_levels(network: Network) -> tuple[Network, list[Hashable]]:
    """The network with its :func:`level_nodes` in place, and the channels whose preparation they change."""
    shared = {"channels": tuple(network), "step": network.step}
    nodes = {node.name: replace(node, **shared) for node in level_nodes(network) or ()}
    changed = [
        name
        for name, node in nodes.items()
        if _choice(node.transforms[0]) != _choice(network[name].transforms[0])
    ]
    return (replace(network, nodes={**network.nodes, **nodes}), changed) if changed else (network, [])


def level_notes(changed: list[Hashable]) -> list[str]:
    text = f"Fitted again in levels, which show lasting effects and suit the data better: {listed(changed)}."
    return [text] if changed else []


def level_nodes(network: Network) -> tuple[NodeModel, ...] | None:
    """What a model file keeps as ``Network.in_levels``. None if there is neither that nor a record."""
    if network.record is None:
        return network.in_levels
    if network not in _REFITTED:
        delayed = network.settings.pooled and not network.settings.instant  # a tie cannot be required
        _REFITTED[network] = _refit(network, network.record) if delayed else ()
    return _REFITTED[network]


def medians(network: Network) -> np.ndarray | None:
    """Of each channel that has a logarithm, and NaN for the others. A model file keeps them."""
    if network.record is None:
        return network.medians
    found = np.full(len(network), np.nan)
    for place, transform in enumerate(network.transforms.values()):
        if transform.log:
            values = network.record.frame.iloc[:, place].to_numpy()
            found[place] = np.nanmedian(values[~np.isin(values, transform.codes)])
    return found


def _refit(network: Network, record: Record) -> tuple[NodeModel, ...]:
    names, positions, transforms = network.channels, network.clock.positions(record), network.transforms
    fixed = {names[place] for place in matching(names, network.settings.transform or (), "transform")}
    free = {name for name, each in transforms.items() if each.log or each.differenced} - fixed
    choices: dict[Hashable, str] = {}
    for node in network.nodes.values():
        if node.parents and free.intersection(node.sources):
            levels = {
                name: transforms[name].level(record.frame[name].to_numpy(), positions)
                for name in node.sources
            }
            for name, choice in _preferred(node, levels, free, record).items():
                choices[name] = min(choice, choices.get(name, choice))  # "level" goes before "log"
    if not choices:
        return ()
    parts = nx.weakly_connected_components(network.graph)
    touched = set().union(*(part for part in parts if not part.isdisjoint(choices)))
    kept, edges = [name for name in names if name in touched], list(network.graph.subgraph(touched).edges)
    try:
        again = infer(
            replace(record, frame=record.frame[kept]),
            lags=network.settings.lags,
            kernel=network.settings.kernel,
            linear=network.settings.linear,
            transform={name: choices.get(name) or _choice(transforms[name]) for name in kept},
            allow=edges,
            require=edges,
        )
    except InputError:  # in levels, an edge cannot be judged or a channel is set aside: the first fit stands
        return ()
    return tuple(replace(node, channels=(), step=None) for node in again.nodes.values())


def _preferred(
    node: NodeModel, levels: Mapping[Hashable, np.ndarray], free: set[Hashable], record: Record
) -> dict[Hashable, str]:
    """New choices for a node's ``free`` channels, if least squares on their levels is the likelier."""
    now = {
        name: (each.log, each.differenced) for name, each in zip(node.sources, node.transforms, strict=True)
    }
    options = [now] + [
        {name: (log and logged, False) if name in free else (log, diff) for name, (log, diff) in now.items()}
        for logged in (False, True)
    ]
    lags = min(_LAGS, node.lags, len(record.frame) // (_ROWS_PER_COLUMN * len(now)) - 1)
    peaks = np.abs(node.coef).argmax(axis=1)
    delays = dict(zip(node.sources, np.where(peaks < lags, 0, peaks - lags // 2), strict=True)) | {
        node.name: 0
    }
    known, reach = np.isfinite(np.sum(list(levels.values()), axis=0)), max(lags, 0) + max(delays.values()) + 2
    for run in record.runs:
        known[run.start] = False
    rows = np.flatnonzero(np.convolve(known, np.ones(reach))[: len(known)] == reach)
    if lags < 1 or len(rows) < _ROWS_PER_COLUMN * len(now) * lags / 2:
        return {}
    costs = []
    for option in options:
        windows = []
        for name, (log, differenced) in option.items():
            series = np.exp(levels[name]) if now[name][0] and not log else levels[name]
            window = sliding_window_view(series, lags + 2)[rows - delays[name] - lags - 1]
            windows.append(np.diff(window) if differenced else window[:, 0 if now[name][1] else 1 :])
        design, response = np.hstack([each[:, :-1] for each in windows]), windows[0][:, -1]
        design, response = design - design.mean(axis=0), response - response.mean()
        design /= np.linalg.norm(design, axis=0) + 1e-300
        errors = response - design @ np.linalg.lstsq(design, response)[0]
        # Laplace's likelihood, which a glitch sways less than Gauss's; of the values, not their logarithms.
        cost = len(rows) * np.log(np.abs(errors).mean() + 1e-300)
        cost += levels[node.name][rows].sum() * option[node.name][0]
        # A logarithm that hardly matters only bends the gain, so beside plain levels it must win too.
        undoes = any(now[name][1] > differenced for name, (_, differenced) in option.items())
        bends = any(option[name] == (True, False) for name in free.intersection(option))
        costs.append(cost + design.shape[1] * SPURIOUS + _MARGIN * (undoes + bends))
    best = options[int(np.argmin(costs))]
    return {name: _CHOICES[form] for name, form in best.items() if form != now[name]}


def _choice(transform: Transform) -> str:
    return _CHOICES[transform.log, transform.differenced]
