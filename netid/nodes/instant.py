"""The edges into one channel that act within a sample."""

from typing import Any, NamedTuple

import numpy as np

from netid.nodes.response import gain, timing


class Instant(NamedTuple):
    """A tie, as an edge from one source."""

    directed: bool
    sign: int
    weight: float
    coef: float = 0.0
    """The tap at lag 0. A tie without a direction has none: it stays in the correlation of the shocks."""
    std: float = 0.0

    def facts(self, own: np.ndarray, link: np.ndarray, delayed_weight: float) -> dict[str, Any]:
        """What it changes in the edge's row, given the target's own filter and the source's delayed one."""
        if not self.directed and link.any():
            return {}  # the delayed edge says more, and the edge back shows the tie
        facts = {"weight": delayed_weight + self.weight, "sign": self.sign, "lag": 0, "delay": 0}
        if not self.directed:
            return facts | {"kind": "tie"}
        taps = np.append(self.coef, link)
        peak = timing(own, taps, np.zeros(len(taps)), 0.0)
        return facts | {"kind": "instant", "sign": peak.sign, "lag": peak.lag - 1, "gain": gain(taps)}
