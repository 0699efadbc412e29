"""A network that changes over time."""

from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.simulate.linear import WARM_UP, System, sparse_system
from netid.simulate.simulation import labelled, require


@dataclass(frozen=True, eq=False)
class Switching:
    """A record whose true graph is ``before`` up to row ``switch``, and ``after`` from that row on."""

    frame: pd.DataFrame
    switch: int
    before: nx.DiGraph
    after: nx.DiGraph


def switching(*, seed: int = 0, channels: int = 10, samples: int = 8000, size: float = 0.4) -> Switching:
    """Simulate a network in which, half way through, c0 -> c1 switches on and c2 -> c3 off.

    Both act at lag 2, with ``size``.
    The links that stay are 1.5 a channel, at one lag from 1 to 3; none ends in c0 or c2.

    Returns
    -------
    Switching
        The record, and its true graphs before and after the switch.
    """
    require(channels=(channels, 4), samples=(samples, 2))
    if not np.isfinite(size) or size == 0:
        raise InputError(f"size must be a number other than 0, such as 0.4; got {size!r}.")
    rng = np.random.default_rng(seed)
    base = sparse_system(rng, channels)
    kept = [
        target not in (0, 2) and (source, target) not in ((0, 1), (2, 3)) for source, target in base.pairs
    ]
    base = replace(base, pairs=base.pairs[kept], filters=base.filters[kept]).stabilised()
    first, second = (
        System(base.poles, np.vstack([base.pairs, pair]), np.vstack([base.filters, [0, size, 0]]))
        for pair in ([2, 3], [0, 1])
    )
    values, switch = base.noise(rng, samples), samples // 2
    first.respond(values[: WARM_UP + switch])
    values = second.respond(values, start=WARM_UP + switch)[WARM_UP:]
    early = labelled(values, first.pairs)
    return Switching(early.frame, switch, early.truth, labelled(values, second.pairs).truth)
