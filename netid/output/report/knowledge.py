"""What the user told the fit: inputs, and pairs that were required or ruled out."""

import numpy as np

from netid.network.result import Network
from netid.wording import counted, first_few

MOST_NAMED = 30  # channels or pairs that a sentence names before it counts the rest


def inputs(network: Network) -> np.ndarray:
    """A mask of the channels that nothing was allowed to drive."""
    if network.ruled_out is None:
        return np.zeros(len(network), bool)
    return network.ruled_out.sum(axis=0) == len(network) - 1


def statements(network: Network) -> list[str]:
    """A sentence for each kind of knowledge. Of the pairs ruled out and those left, the fewer are named."""
    names, given, lines = [str(name) for name in network.channels], inputs(network), []

    def pairs(mask: np.ndarray) -> str:
        return first_few([f"{names[source]} → {names[to]}" for source, to in np.argwhere(mask)], MOST_NAMED)

    if given.any():
        listed = first_few([names[place] for place in np.flatnonzero(given)], MOST_NAMED)
        lines.append(f"You allowed no driver of {listed}, so none was looked for.")
    if network.required is not None:
        lines.append(f"You required {pairs(network.required)}. Such an edge is drawn whatever the data says.")
    if network.ruled_out is not None and (ruled_out := network.ruled_out & ~given).any():
        allowed = ~network.ruled_out & ~np.eye(len(names), dtype=bool)
        if allowed.sum() < network.ruled_out.sum():
            lines.append(f"You allowed only {pairs(allowed)}. No other pair was tested.")
        else:
            count = counted(ruled_out.sum(), "pair")
            lines.append(f"You ruled out {count} before any test: {pairs(ruled_out)}.")
    return lines
