"""Impulse responses: what a shock to one channel does to all of them."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.dynamics import MAX_STEPS, Dynamics, growth_notes, impacts
from netid.analysis.common.names import labels, places
from netid.analysis.common.unknown import modelled, unknown_links, unknown_notes
from netid.errors import InputError
from netid.network.knowledge import locate
from netid.network.result import Network
from netid.network.settings import whole_number
from netid.notebook import html_view

SHOCKS = ("own", "unit", "generalized", "orthogonal")
MAX_VALUES = 30_000_000
_UNKNOWN = "A response is NaN where only unknown links could carry it, and leaves them out elsewhere."


@dataclass(frozen=True, eq=False, repr=False)
class Responses:
    """``responses[source]`` is a frame of [step, target], in the units of the prepared series."""

    values: np.ndarray
    """Of shape (steps + 1, sources, targets); step 0 is the row of the shock. NaN where it is unknown."""
    sources: tuple[Hashable, ...]
    targets: tuple[Hashable, ...]
    deviations: np.ndarray
    """Of each target's shocks, by which responses in unlike units can be compared."""
    shock: str
    cumulative: bool
    step: Any
    notes: tuple[str, ...] = ()

    def __getitem__(self, source: Hashable) -> pd.DataFrame:
        (place,) = locate(self.sources, [source], "source")
        steps = pd.RangeIndex(len(self.values), name="step")
        return pd.DataFrame(self.values[:, place], steps, labels(self.targets, "target"))

    def table(self) -> pd.DataFrame:
        """Source, target, step and response, for the pairs that respond, or may."""
        source, target = np.nonzero(self.values.any(axis=0))  # NaN counts
        steps = len(self.values)
        return pd.DataFrame(
            {
                "source": labels(self.sources)[source.repeat(steps)],
                "target": labels(self.targets)[target.repeat(steps)],
                "step": np.tile(np.arange(steps), len(source)),
                "response": self.values[:, source, target].T.ravel(),
            }
        )

    def peaks(self) -> pd.DataFrame:
        """Source, target, step, response and size at the peak of each response, the largest first.

        ``size`` is the response in deviations of the target's own shocks. A channel's response to itself
        is left out.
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
        """The sources that other channels respond to, the widest felt first; if there is none, all."""
        reach = self.peaks().groupby("source", sort=False)["size"].sum()
        return list(reach.sort_values(ascending=False, kind="stable").index) or list(self.sources)

    def __repr__(self) -> str:
        return f"<Responses: {len(self.values) - 1} steps, {len(self.sources)} sources>"

    def _repr_html_(self) -> str:
        return html_view(repr(self), self.peaks(), self.notes)


def responses(
    network: Network, steps: int = 20, sources: Any = None, shock: str = "own", cumulative: bool = False
) -> Responses:
    """Follow a shock to each channel through the network, along direct and indirect paths.

    Parameters
    ----------
    steps
        How many rows to follow it for.
    sources
        The channels to shock; by default all.
    shock
        "own": one deviation of the source's shocks, in the source alone. "unit": 1, in the source alone.
        "generalized": one deviation, with what the other shocks are then expected to be (Pesaran and Shin).
        "orthogonal": by the Cholesky factor of the shocks' covariance, which depends on column order.
    cumulative
        Sum over the steps, which gives the response of a differenced channel's level.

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
    values[:, unknown_links(network)[chosen] & ~values[1:].any(axis=0)] = np.nan
    values[1:, :, ~modelled(network)] = np.nan
    shocked = tuple(names[place] for place in chosen)
    return Responses(
        values, shocked, tuple(names), dynamics.deviations, shock, cumulative, network.step, notes
    )
