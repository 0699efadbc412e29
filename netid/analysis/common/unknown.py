"""What a network does not know, so that no analysis takes it for an absence."""

from collections.abc import Iterable

import numpy as np

from netid.analysis.common.names import listed
from netid.network.result import Network
from netid.nodes.model import NodeModel


def modelled(network: Network) -> np.ndarray:
    """Which channels have a predictor: not those that were set aside, or had too few usable rows."""
    return np.array([node.diagnostics.rows > 0 for node in network.nodes.values()])


def unknown_links(network: Network) -> np.ndarray:
    """The pairs [source, target] that may be a link for all that the network knows."""
    return ~(network.judged & modelled(network)) & ~np.eye(len(network), dtype=bool)


def without_model(network: Network) -> list:
    """The channels that take part, but had too few usable rows for a predictor."""
    nodes = network.nodes.items()
    return [name for name, node in nodes if not (node.diagnostics.rows or node.transforms[0].set_aside)]


def linear_notes(nodes: Iterable[NodeModel]) -> tuple[str, ...]:
    """For a result that uses the filters alone."""
    bent = [node.name for node in nodes if node.curves]
    note = f"This is linearised: it leaves out the curves and products that act on {listed(bent)}."
    return (note,) if bent else ()


def unknown_notes(network: Network, consequence: str) -> tuple[str, ...]:
    """Name the channels without a predictor, and count the other pairs that could not be judged."""
    notes, lacking = [], without_model(network)
    if lacking:
        notes.append(f"Too few usable rows for a model, so what drives them is unknown: {listed(lacking)}.")
    if pairs := [pair for pair in network.unknown if pair[1] not in lacking]:
        notes.append(
            f"Unknown for lack of overlapping measurements: {len(pairs):,} pairs, such as "
            f"{pairs[0][0]} -> {pairs[0][1]}."
        )
    return (*notes, consequence) if notes else ()
