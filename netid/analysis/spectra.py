"""The strength of each edge by frequency."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.dynamics import require_network
from netid.analysis.common.names import labels
from netid.analysis.common.unknown import linear_notes, unknown_notes
from netid.network.result import Network
from netid.network.settings import whole_number
from netid.network.weights import hidden_sources, links_of, twins_of
from netid.notebook import html_view

MAX_POINTS = 4096


@dataclass(frozen=True, eq=False, repr=False)
class Spectra:
    """Frames of [frequency, (source, target)], the strongest edge first. Frequency is in cycles a sample."""

    strength: pd.DataFrame
    """Free of units; its mean is the edge's weight."""
    gain: pd.DataFrame
    """The amplitude of the target for a wave of amplitude 1 in the source, with all other channels held."""
    phase: pd.DataFrame
    """The angle by which that wave is shifted, in radians; negative for a delay."""
    step: Any
    notes: tuple[str, ...] = ()

    def table(self) -> pd.DataFrame:
        """List the spectra in one long table.

        Returns
        -------
        pandas.DataFrame
            A row for each edge and frequency: source, target, frequency, period, strength, gain and phase.
        """
        points, edges = self.strength.shape
        frequency = np.tile(self.strength.index, edges)
        table = {
            end: self.strength.columns.get_level_values(end).repeat(points) for end in ("source", "target")
        }
        parts = {name: getattr(self, name).to_numpy().T.ravel() for name in ("strength", "gain", "phase")}
        return pd.DataFrame(table | {"frequency": frequency, "period": 1 / frequency} | parts)

    def bands(self) -> pd.DataFrame:
        """Average each edge's strength over slow, middle and fast waves.

        Returns
        -------
        pandas.DataFrame
            A row for each edge. Slow waves have periods above 16 samples, and fast ones below 4.
        """
        frequency = self.strength.index
        edges = {"slow": (0, 1 / 16), "middle": (1 / 16, 1 / 4), "fast": (1 / 4, 1)}
        means = {
            name: self.strength[(frequency > a) & (frequency <= b)].mean() for name, (a, b) in edges.items()
        }
        return pd.DataFrame(means).reset_index()

    def __repr__(self) -> str:
        return f"<Spectra: {self.strength.shape[1]} edges at {len(self.strength)} frequencies>"

    def _repr_html_(self) -> str:
        return html_view(repr(self), self.bands(), self.notes)


def spectra(network: Network, points: int = 128) -> Spectra:
    """Find how strongly each edge acts on slow and on fast waves.

    The strength is Geweke's conditional spectral measure, averaged over the band around each frequency.
    Its mean over all frequencies is the edge's weight.

    Parameters
    ----------
    network
        The result of ``infer`` or ``load``.
    points
        The number of frequencies, which lie between 0 and half a cycle a sample.

    Returns
    -------
    Spectra
        The strength, gain and phase of each edge at each frequency.

    References
    ----------
    Geweke, J. (1984). Measures of conditional linear dependence and feedback between time series.
    Journal of the American Statistical Association 79(388), 907-915.

    Examples
    --------
    >>> import netid
    >>> network = netid.infer(netid.simulate.building().frame)
    >>> netid.spectra(network).strength["outdoor", "lobby"].shape
    (128,)
    """
    points, edges = whole_number("points", points, 8, MAX_POINTS), require_network(network).edges
    frequency = (np.arange(points) + 0.5) / (2 * points)  # never 0, where a unit root has no finite power
    waves = np.exp(
        -2j * np.pi * np.outer(np.arange(1, max(n.lags for n in network.nodes.values()) + 1), frequency)
    )
    transfer = {name: node.coef @ waves[: node.lags] for name, node in network.nodes.items()}
    strength, response = np.zeros((len(edges), points)), np.zeros((len(edges), points), complex)
    places, links, curves = {name: place for place, name in enumerate(network)}, links_of(network.nodes), {}
    twins = twins_of(network.nodes.values(), places)
    for driver, targets, hidden, filters in hidden_sources(
        links, network.shock_correlation, network.rows, twins
    ):
        for driven, taps in zip(targets, filters, strict=True):
            if driven != driver:
                curves[driver, driven] = hidden.spectrum(taps, points)
    for row, (source, target) in enumerate(zip(edges["source"], edges["target"], strict=True)):
        link = transfer[target][network[target].sources.index(source)]
        strength[row] = curves[places[source], places[target]]
        if (tie := network[target].instant.get(source)) and (tie.directed or not link.any()):
            link = link + tie.coef
            strength[row] += tie.weight  # what acts within a sample belongs to no frequency
        response[row] = link / (1 - transfer[target][0])
    index = pd.Index(frequency, name="frequency")
    columns = pd.MultiIndex.from_arrays([labels(list(edges[end]), end) for end in ("source", "target")])
    parts = (strength, np.abs(response), np.unwrap(np.angle(response)))
    strengths, gain, phase = (pd.DataFrame(part.T, index, columns) for part in parts)
    notes = unknown_notes(network, "Unknown links have no spectrum here.")
    return Spectra(strengths, gain, phase, network.step, notes + linear_notes(network.nodes.values()))
