"""``step_response``: what becomes of one channel when another is raised and held there."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from netid.analysis.common.draws import NO_INSTANT_BAND, NO_POSTERIOR, band, deviations, have_posterior
from netid.analysis.common.dynamics import MAX_STEPS, Dynamics, have_instant, network_from, spread_within_row
from netid.analysis.common.levels import in_levels, level_notes, medians
from netid.analysis.common.unknown import linear_notes, modelled, unknown_links
from netid.errors import InputError
from netid.network.knowledge import only_match
from netid.network.result import Network
from netid.network.settings import check_share, whole_number
from netid.nodes.model import NodeModel
from netid.notebook import html_view
from netid.records.steps import describe_span

_FIRST_TRY = 200  # steps; doubled until the response has settled
_AT_REST = 1e-4  # of its peak: a response that moves less in the later half of a run has settled
_SETTLED = 0.02  # of its peak: the usual tolerance of a settling time, to which the curve is shown
_FEWEST_STEPS = 10
_EARLY, _LATE = -np.expm1([-1 / 3, -1])  # what a first-order lag has done at a third of tau, and at tau


@dataclass(frozen=True, eq=False, repr=False)
class StepResponse:
    """The change in the target after the source rises by 1 at step 0, both in their own units."""

    source: Hashable
    target: Hashable
    gain: float
    """Where the curve settles. Infinite if it goes on at a ``rate``; NaN if unknown or unstable."""
    interval: tuple[float, float]
    """The band of the gain; of the rate, if the gain is infinite."""
    dead_time: float
    """The samples that pass before the target starts to move."""
    time_constant: float
    """In samples. It is that of the first-order lag which reaches 28 % and 63 % when the curve does."""
    rate: float
    """What the target goes on gaining in each sample; 0 if it settles."""
    curve: pd.Series
    """The change in the target at each step."""
    lower: pd.Series
    upper: pd.Series
    level: float
    """The probability that the true curve lies between ``lower`` and ``upper`` at a step."""
    step: Any
    notes: tuple[str, ...] = ()

    def table(self) -> pd.DataFrame:
        """List step, response, lower and upper.

        Returns
        -------
        pandas.DataFrame
            A row for each step.
        """
        return pd.concat([self.curve, self.lower, self.upper], axis=1).reset_index()

    def summary(self) -> str:
        """Give the gain and the times in words.

        Returns
        -------
        str
            The text, ready to print.
        """
        start = f"When {self.source} rises by 1 and stays there, {self.target}"
        if self.curve.isna().all():
            return f"What {self.source} does to {self.target} is unknown."
        if not self.curve.any() and self.gain == 0:
            return f"{start} does not respond: no path of edges leads to it."
        if np.isnan(self.gain):
            return f"{start} does not settle."
        if self.gain == 0:
            peak = self.curve.iloc[self.curve.abs().argmax()]
            return f"{start} {'rises' if peak > 0 else 'falls'} by up to {abs(peak):.3g}, and then returns."
        size, way = self.rate or self.gain, "rises" if self.gain > 0 else "falls"
        low, high = sorted(np.sign(size) * np.array(self.interval))
        within = "" if np.isnan(low) else f" ({100 * self.level:.4g} % band {low:.3g} to {high:.3g})"
        dead, lag = self._span(self.dead_time), self._span(self.time_constant)
        return (
            f"{start} {way} by {abs(size):.3g}{' a sample, without end' if self.rate else ''}{within}. "
            f"The dead time is {dead}; the time constant is {lag}."
        )

    def _span(self, samples: float) -> str:
        """A time that rounds to nothing may still be anything shorter than a row."""
        samples = round(samples, 1)
        return describe_span(samples, self.step) if samples else f"under {describe_span(1, self.step)}"

    def __repr__(self) -> str:
        return f"<StepResponse: {self.summary()}>"

    def _repr_html_(self) -> str:
        return html_view(self.summary(), self.table(), self.notes)


def step_response(
    network: Any, source: Hashable, target: Hashable, steps: int | None = None, level: float = 0.9
) -> StepResponse:
    """Find what happens to one channel when another is raised by 1 and held there.

    The response takes all paths of edges, and both channels are in their own units. Whatever drove the source
    no longer does, as when a controller is put in manual. Other loops stay closed.

    Parameters
    ----------
    network
        The result of ``infer`` or ``load``. A record will do too, and is fitted with the defaults of
        ``infer``.
    source
        The channel that is raised: a name, or a pattern that fits one channel.
    target
        The channel whose response is followed, in the same forms.
    steps
        How many rows the curve covers. By default it runs until it has settled. The gain and the times do not
        depend on it.
    level
        The probability that the band holds the true response at any one step.

    Returns
    -------
    StepResponse
        The ``gain``, ``dead_time`` and ``time_constant``, and the ``curve`` with its band.

    References
    ----------
    Smith, C. L. (1972). Digital Computer Process Control. Intext Educational Publishers.

    Examples
    --------
    >>> import netid
    >>> frame = netid.simulate.scenario("repeated_excitation").frame
    >>> round(netid.step_response(frame, "u", "y").gain, 1)
    1.0
    """
    check_share("level", level, 0.9)
    steps = None if steps is None else whole_number("steps", steps, 1, MAX_STEPS)
    network, restated = in_levels(network_from(network))
    start, end = _channel(network, source, "source"), _channel(network, target, "target")
    if start is end:
        raise InputError(f"source and target are both {start.name!r}. Name two channels.")
    nodes = _between(network, start, end)
    if not nodes:
        return _without_path(network, start, end, steps or _FEWEST_STEPS, float(level))

    scale, notes = _own_units(network, start, end)
    notes += level_notes([name for name in restated if network[name] in nodes])
    notes += linear_notes(nodes[1:])
    integrates = end.transforms[0].differenced and not start.transforms[0].differenced
    response, settled = _until_settled(_follow(nodes, [node.coef[None] for node in nodes]))
    response, final = scale * response, scale * response[-1] if settled else np.nan
    if start.transforms[0].differenced and not end.transforms[0].differenced:
        final = 0.0 if settled else final
        notes.append(f"The model knows only what changes in {start.name!r} do, and no lasting effect of it.")
    elif integrates:
        notes.append(
            f"The model is of the changes in {end.name!r}. If it is known to settle, fit with transform set "
            "to 'level' for it."
        )
    if not settled:
        notes.append(f"With {start.name!r} held, the network is unstable, or all but so.")
    away = np.flatnonzero(np.abs(response - final) > _SETTLED * np.abs(response).max())
    steps = steps or min(
        max(int(away.max(initial=0)) + 1, _FEWEST_STEPS) if settled else _FIRST_TRY, MAX_STEPS
    )

    drawn = np.full((max(len(response), steps + 1), 1), np.nan)
    if have_instant(nodes[1:]):
        notes.append(NO_INSTANT_BAND)
    elif have_posterior(nodes[1:]):
        with np.errstate(over="ignore", invalid="ignore"):
            rows = _follow(nodes, [node.coef + deviations(network, node) for node in nodes])
            drawn = np.nan_to_num(scale * np.array(list(islice(rows, len(drawn)))))
    else:
        notes.append(NO_POSTERIOR)
    interval = band(drawn[len(response) - 1], level) if settled else np.full(2, np.nan)
    shown = np.column_stack([np.pad(response, (0, len(drawn) - len(response)), constant_values=final), drawn])
    with np.errstate(over="ignore", invalid="ignore"):
        shown = shown[: steps + 1].cumsum(axis=0) if integrates else shown[: steps + 1]
    return StepResponse(
        start.name,
        end.name,
        float(final * np.inf if integrates and final else final),
        (float(interval[0]), float(interval[1])),
        *_first_order(response, final),
        float(final) if integrates else 0.0,
        *_curves(shown[:, 0], *band(shown[:, 1:], level, axis=1)),
        float(level),
        network.step,
        tuple(notes),
    )


def _channel(network: Network, name: Hashable, option: str) -> NodeModel:
    node = network[network.channels[only_match(network.channels, name, option)]]
    if (transform := node.transforms[0]).set_aside:
        raise InputError(
            f"The {option} {node.name!r} has no part in the network: {transform}. Choose another."
        )
    return node


def _between(network: Network, start: NodeModel, end: NodeModel) -> list[NodeModel]:
    """The source, the target, and then the other nodes that carry the response; none if there is no path."""
    graph = nx.DiGraph(
        (parent, name)
        for name, node in network.nodes.items()
        if node is not start
        for parent, taps in zip(node.sources, node.coef, strict=True)
        if taps.any() or parent not in node.instant or node.instant[parent].directed
    )
    graph.add_node(start.name)
    if end.name not in (reached := nx.descendants(graph, start.name)):
        return []
    carriers = (reached & nx.ancestors(graph, end.name)) - {end.name}
    return [start, end, *(node for name, node in network.nodes.items() if name in carriers)]


def _follow(nodes: Sequence[NodeModel], filters: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """Yield the target's response in each version: of its level, or of its change if it integrates."""
    dynamics, (source, target) = Dynamics.side_by_side(nodes, filters), (n.transforms[0] for n in nodes[:2])
    past, total = np.zeros((dynamics.lags, dynamics.matrix.shape[0], 1)), np.zeros(len(filters[0]))
    spread = spread_within_row(nodes, held=0) if have_instant(nodes[1:]) else None
    for step, row in enumerate(dynamics.run(past)):
        row[:: len(nodes)] = step == 0 or not source.differenced
        if spread is not None:
            row[:, 0] = (spread @ row.reshape(-1, len(nodes)).T).T.ravel()
        total = row[1 :: len(nodes), 0] + (total if source.differenced and target.differenced else 0)
        yield total


def _until_settled(rows: Iterator[np.ndarray]) -> tuple[np.ndarray, bool]:
    """A response for at least twice as long as it moves, and whether it did come to rest."""
    response = np.zeros(0)
    with np.errstate(over="ignore", invalid="ignore"):
        while len(response) <= MAX_STEPS:
            response = np.append(response, list(islice(rows, len(response) or _FIRST_TRY)))
            if np.ptp(response[len(response) // 2 :]) < _AT_REST * np.abs(response).max() < np.inf:
                return response, True
    return np.where(np.isfinite(response), response, np.nan), False


def _first_order(response: np.ndarray, final: float) -> tuple[float, float]:
    """Dead time and time constant by two points of the curve (Smith's method)."""
    if not final or np.isnan(final):
        return np.nan, np.nan
    done, times = response / final, []
    for share in (_EARLY, _LATE):
        after = int(np.argmax(done >= share))
        times.append(after and after - (done[after] - share) / (done[after] - done[after - 1]))
    dead_time = max(times[1] - 1.5 * (times[1] - times[0]), 0)
    return float(dead_time), float(times[1] - dead_time)


def _own_units(network: Network, start: NodeModel, end: NodeModel) -> tuple[float, list[str]]:
    """The factor from prepared units to the channels' own. A logarithm is linearised at the median."""
    slopes, notes, usual = [], [], medians(network)
    for node in (start, end):
        transform = node.transforms[0]
        if not transform.log:
            slopes.append(transform.unit)
        elif usual is None:
            slopes.append(100.0)
            notes.append(f"{node.name!r} is counted in per cent: this model file lacks its median.")
        else:
            slopes.append(float(usual[network.channels.index(node.name)]))
            notes.append(
                f"{node.name!r} moves in proportion; the figures hold where it is near {slopes[-1]:.4g}."
            )
    return slopes[1] / slopes[0], notes


def _without_path(
    network: Network, start: NodeModel, end: NodeModel, steps: int, level: float
) -> StepResponse:
    source, target = map(network.channels.index, (start.name, end.name))
    known = modelled(network)[target] and not unknown_links(network)[source, target]
    note = (
        "A link too weak to be an edge is not ruled out, so there is no band."
        if known
        else "The two have too few measurements in common to tell."
    )
    gain, nan = 0.0 if known else np.nan, np.nan
    curves = _curves(*np.outer([gain, nan, nan], np.ones(steps + 1)))
    return StepResponse(
        start.name, end.name, gain, (nan, nan), nan, nan, 0.0, *curves, level, network.step, (note,)
    )


def _curves(
    curve: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> tuple[pd.Series, pd.Series, pd.Series]:
    steps = pd.RangeIndex(len(curve), name="step")
    return (
        pd.Series(curve, steps, name="response"),
        pd.Series(lower, steps, name="lower"),
        pd.Series(upper, steps, name="upper"),
    )
