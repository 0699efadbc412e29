"""Impulse responses: what a shock to one channel does to all of them."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.draws import (
    DRAWS,
    NO_INSTANT_BAND,
    NO_POSTERIOR,
    band,
    deviations,
    have_posterior,
    normal_draws,
)
from netid.analysis.common.dynamics import (
    MAX_STEPS,
    Dynamics,
    growth_notes,
    have_instant,
    impacts,
    network_from,
)
from netid.analysis.common.names import labels, listed, places
from netid.analysis.common.unknown import linear_notes, modelled, unknown_links, unknown_notes
from netid.errors import InputError
from netid.network.knowledge import only_match
from netid.network.result import Network
from netid.network.settings import check_share, whole_number
from netid.nodes.model import NodeModel
from netid.notebook import html_view

SHOCKS = ("own", "unit", "generalized", "orthogonal")
MAX_VALUES = 30_000_000
_MOST_PRODUCTS = 2e9  # multiplications that bands may take: a few seconds
_UNKNOWN = "A response is NaN where only unknown links could carry it, and leaves them out elsewhere."


@dataclass(frozen=True, eq=False, repr=False)
class Responses:
    """``responses[source]`` is a frame of [step, target], in the units of the prepared series."""

    values: np.ndarray
    """The responses as (steps + 1, sources, targets), NaN where unknown. Step 0 is the row of the shock."""
    sources: tuple[Hashable, ...]
    targets: tuple[Hashable, ...]
    deviations: np.ndarray
    """The standard deviation of each target's shocks, by which responses in unlike units can be compared."""
    shock: str
    cumulative: bool
    step: Any
    lower: np.ndarray
    """The lower end of the band, shaped like ``values``. If it is NaN, the notes say why."""
    upper: np.ndarray
    """The upper end of the band."""
    level: float
    """The probability that a true response lies between ``lower`` and ``upper``."""
    notes: tuple[str, ...] = ()

    def __getitem__(self, source: Hashable) -> pd.DataFrame:
        return self._frame(self.values, source)

    def band(self, source: Hashable) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give the lower and the upper end of the band of ``responses[source]``, as two frames.

        Returns
        -------
        tuple of pandas.DataFrame
            The lower ends and the upper ends, each shaped like the response.
        """
        return self._frame(self.lower, source), self._frame(self.upper, source)

    def _frame(self, values: np.ndarray, source: Hashable) -> pd.DataFrame:
        place = only_match(self.sources, source, "source")
        steps = pd.RangeIndex(len(values), name="step")
        return pd.DataFrame(values[:, place], steps, labels(self.targets, "target"))

    def summary(self) -> str:
        """Name the largest response in a sentence.

        Returns
        -------
        str
            The text, ready to print.
        """
        if (peaks := self.peaks()).empty:
            return "No other channel responds."
        top = peaks.astype(object).iloc[0]
        return (
            f"The largest response is that of {top['target']} to {top['source']}: {top['response']:+.3g}, "
            f"at step {top['step']}."
        )

    def table(self) -> pd.DataFrame:
        """List source, target, step, response, lower and upper for the pairs that respond, or may.

        Returns
        -------
        pandas.DataFrame
            A row for each such pair and step.
        """
        source, target = np.nonzero(self.values.any(axis=0))  # NaN counts
        steps = len(self.values)
        return pd.DataFrame(
            {
                "source": labels(self.sources)[source.repeat(steps)],
                "target": labels(self.targets)[target.repeat(steps)],
                "step": np.tile(np.arange(steps), len(source)),
                "response": self.values[:, source, target].T.ravel(),
                "lower": self.lower[:, source, target].T.ravel(),
                "upper": self.upper[:, source, target].T.ravel(),
            }
        )

    def peaks(self) -> pd.DataFrame:
        """List the peak of each response to another channel, the largest first.

        Returns
        -------
        pandas.DataFrame
            The columns are source, target, step, response and size. The size is the response in standard
            deviations of the target's shocks.
        """
        known = np.nan_to_num(self.values)
        step = np.abs(known).argmax(axis=0)
        peak = np.take_along_axis(known, step[None], axis=0)[0]
        peak[np.arange(len(peak)), labels(self.targets).get_indexer(labels(self.sources))] = 0
        source, target = np.nonzero(peak)
        table = {
            "source": labels(self.sources)[source],
            "target": labels(self.targets)[target],
            "step": step[source, target],
            "response": peak[source, target],
            "size": np.abs(peak[source, target]) / self.deviations[target],
        }
        return pd.DataFrame(table).sort_values("size", ascending=False, kind="stable", ignore_index=True)

    def by_reach(self) -> list[Hashable]:
        """List the sources that others respond to, the most widely felt first. If there is none, list all.

        Returns
        -------
        list
            The names of the sources.
        """
        reach = self.peaks().groupby("source", sort=False)["size"].sum()
        return list(reach.sort_values(ascending=False, kind="stable").index) or list(self.sources)

    def __repr__(self) -> str:
        return f"<Responses: {len(self.values) - 1} steps, {len(self.sources)} sources>"

    def _repr_html_(self) -> str:
        return html_view(self.summary(), self.peaks(), self.notes)


def responses(
    network: Any,
    steps: int = 20,
    sources: Any = None,
    shock: str = "own",
    cumulative: bool = False,
    level: float = 0.9,
) -> Responses:
    """Follow a shock to each channel through the network, along direct and indirect paths.

    The responses are those of the prepared series, such as returns where the record has prices. They leave
    out curves and products, and their bands take the edges as given.

    Parameters
    ----------
    network
        The result of ``infer`` or ``load``. A record will do too, and is fitted with the defaults of
        ``infer``.
    steps
        How many rows to follow a shock for.
    sources
        The names or patterns of the channels to shock. By default each channel is shocked in turn.
    shock
        "own" moves the source alone by one standard deviation of its shocks, and "unit" moves it by 1.
        "generalized" also moves the other channels by what their shocks are then expected to be. "orthogonal"
        uses the Cholesky factor of the shocks' covariance, which depends on the order of the columns.
    cumulative
        Sum over the steps, which gives the response of a differenced channel's level.
    level
        The probability that the band holds the true response at any one step.

    Returns
    -------
    Responses
        Index it by a source to get a frame of [step, target]. ``band`` gives the band.

    References
    ----------
    Sims, C. A. (1980). Macroeconomics and reality. Econometrica 48(1), 1-48.

    Pesaran, M. H. and Shin, Y. (1998). Generalized impulse response analysis in linear multivariate models.
    Economics Letters 58(1), 17-29.

    Examples
    --------
    >>> import netid
    >>> network = netid.infer(netid.simulate.building().frame)
    >>> netid.responses(network, steps=8)["outdoor"].shape
    (9, 15)
    """
    steps = whole_number("steps", steps, 1, MAX_STEPS)
    if shock not in SHOCKS:
        raise InputError(f"shock must be one of {', '.join(SHOCKS)}; got {shock!r}.")
    check_share("level", level, 0.9)
    network = network_from(network)
    dynamics, names = Dynamics.of(network), network.channels
    chosen = list(range(len(names))) if sources is None else places(names, sources, "sources")
    if (steps + 1) * len(chosen) * len(names) > MAX_VALUES:
        raise InputError(
            f"{steps:,} steps from {len(chosen):,} sources to {len(names):,} channels are over "
            f"{MAX_VALUES:,} values. Name a few sources, or take fewer steps."
        )
    with np.errstate(over="ignore", invalid="ignore"):
        batches = dynamics.batches(impacts(dynamics, shock)[:, chosen])
        values = np.concatenate([list(dynamics.respond(part, steps + 1)) for part in batches], axis=2)
        values = (values.cumsum(axis=0) if cumulative else values).transpose(0, 2, 1)
    notes = growth_notes(dynamics, values) + unknown_notes(network, _UNKNOWN)
    notes += linear_notes(network.nodes.values()) + _unit_notes(network, cumulative)
    values[:, unknown_links(network)[chosen] & ~values[1:].any(axis=0)] = np.nan
    values[1:, :, ~modelled(network)] = np.nan
    bounds = np.broadcast_to(np.nan, (2, *values.shape))
    if not have_posterior(network.nodes.values()):
        notes += (NO_POSTERIOR,)
    elif have_instant(network.nodes.values()):
        notes += (NO_INSTANT_BAND,)
    elif (
        DRAWS * dynamics.matrix.nnz * steps * len(chosen) > _MOST_PRODUCTS
        or DRAWS * values[:, 0].size > MAX_VALUES
    ):
        notes += (
            "There are no bands, since so many would take long. Name fewer sources, or take fewer steps.",
        )
    else:
        bounds = _bounds(network, dynamics, chosen, shock, steps, cumulative, level)
        bounds[:, np.isnan(values)] = np.nan
    shocked = tuple(names[place] for place in chosen)
    (lower, upper), sizes, step = bounds, dynamics.deviations, network.step
    return Responses(
        values, shocked, tuple(names), sizes, shock, cumulative, step, lower, upper, level, notes
    )


def _unit_notes(network: Network, cumulative: bool) -> tuple[str, ...]:
    """Name the channels whose response is not in the units of their column."""
    transforms, notes = network.transforms.items(), []
    if logged := [name for name, each in transforms if each.log]:
        notes.append(f"Responses of the logarithm, so 0.01 is about 1 %: {listed(logged)}.")
    if not cumulative and (changes := [name for name, each in transforms if each.differenced]):
        notes.append(f"Responses of the change in a step (cumulative gives the level's): {listed(changes)}.")
    return tuple(notes)


def _bounds(
    network: Network,
    dynamics: Dynamics,
    chosen: list[int],
    shock: str,
    steps: int,
    cumulative: bool,
    level: float,
) -> np.ndarray:
    """The band as (2, steps + 1, sources, targets), from draws of the filters and the shocks' sizes."""
    nodes = list(network.nodes.values())
    filters = [np.repeat(node.equation.coef[None], DRAWS, axis=0) for node in nodes]
    for node, each in zip(nodes, filters, strict=True):
        each[:, : len(node.sources)] += deviations(network, node)
    drawn, sizes, bounds = Dynamics.side_by_side(nodes, filters), impacts(dynamics, shock), []
    factor = dynamics.shock_factor()
    with np.errstate(over="ignore", invalid="ignore"):
        for source in chosen:
            first = _drawn_impacts(sizes[:, source], factor, source, shock, nodes[source])
            paths = np.reshape(list(drawn.respond(first.reshape(-1, 1), steps + 1)), (steps + 1, DRAWS, -1))
            moving, ends = paths.any(axis=(0, 1)), np.zeros((2, steps + 1, len(nodes)))
            paths = paths[:, :, moving]
            ends[:, :, moving] = band(paths.cumsum(axis=0) if cumulative else paths, level, axis=1)
            bounds.append(ends)
    return np.stack(bounds, axis=2)


def _drawn_impacts(
    impact: np.ndarray, factor: np.ndarray, source: int, shock: str, node: NodeModel
) -> np.ndarray:
    """A shock's own row as (DRAWS, channels), by Bartlett's decomposition of a sample covariance."""
    if shock == "unit" or not impact.any():
        return np.tile(impact, (DRAWS, 1))
    noise = normal_draws(("shock", str(node.name)), 1 + len(impact) * (shock != "own"))
    errors, others = noise[:, :1] * impact / np.sqrt(2), noise[:, 1:]
    if shock == "orthogonal":
        errors += others[:, source + 1 :] @ factor[:, source + 1 :].T
    elif shock == "generalized":
        others = others @ factor.T
        errors += others - others[:, [source]] * impact / impact[source]
    return impact + errors / np.sqrt(max(node.diagnostics.rows, 1))
