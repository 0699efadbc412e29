"""How well a channel is explained once some of the channels that it is tied to come before it.

An earlier channel offers its present value, as a cause would, and its present shock, as a partner under a
shared cause would. The true account needs the fewest lagged terms, and leaves the least Gaussian noise.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from netid.network.ties.noise import NoisePrior
from netid.regression.stepwise import stepwise

_SHOCK_PRICE = 1.0  # nats; where a value and a shock are one series, the value is taken
_MOST_SOURCES = 32  # whose lags one channel is offered: its parents, its partners, then their parents
_NUGGET = 1e-8  # of each variance, so that exact relations stay solvable


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the equations of all channels share."""

    values: Sequence[np.ndarray]
    """The prepared series."""
    shocks: np.ndarray
    """The residuals of the delayed fit in the rows that are compared, 0 where unknown."""
    rows: np.ndarray
    """The rows that are compared."""
    lags: int
    parents: Mapping[int, Sequence[int]]
    """In the delayed fit, the strongest first."""
    link_price: float
    tie_price: float
    noise: NoisePrior

    def past(self, sources: Sequence[int]) -> np.ndarray:
        """Their lags in the rows that are compared, as (sources * lags, rows)."""
        earlier = self.rows - np.arange(1, self.lags + 1)[:, None]
        return np.concatenate([self.values[source][earlier] for source in sources])

    def present(self, channel: int) -> np.ndarray:
        """A channel, less the part of its prediction that the first few lags of its sources cannot give."""
        if channel not in self._presents:
            shock, past = self.shocks[channel], self.past([channel, *self.parents[channel]])
            known = past * (shock != 0)
            gram = known @ known.T + _NUGGET * len(shock) * np.eye(len(past))
            coef = np.linalg.solve(gram, known @ (self.values[channel][self.rows] - shock))
            self._presents[channel] = shock + coef @ past
        return self._presents[channel]

    @cached_property
    def _presents(self) -> dict[int, np.ndarray]:
        return {}


class Account(NamedTuple):
    """The best equation of one channel. Bit k of a mask stands for its k-th partner."""

    score: float
    values: int
    """The partners whose present value is in it."""
    shocks: int
    """Those whose shock is."""


class Equations:
    """Those of one channel. ``permitted`` masks the partners that may drive it."""

    def __init__(self, evidence: Evidence, channel: int, partners: Sequence[int], permitted: int) -> None:
        self.evidence, self.channel, self.partners, self.permitted = evidence, channel, partners, permitted
        further = [parent for partner in partners for parent in evidence.parents[partner]]
        sources = list(dict.fromkeys([channel, *partners, *evidence.parents[channel], *further]))
        own = {channel, *evidence.parents[channel]}
        sources = [each for k, each in enumerate(sources) if k <= _MOST_SOURCES or each in own]
        presents = [evidence.present(each) for each in (*partners, channel)]
        columns = np.vstack([*presents[:-1], self._shocks(partners), evidence.past(sources), presents[-1]])
        columns -= columns.mean(axis=1, keepdims=True)
        self.gram = columns @ columns.T
        self.gram[np.diag_indices(len(columns))] *= 1 + _NUGGET
        count, rows = len(partners), len(evidence.rows)
        lagged = np.repeat(np.arange(len(sources)), evidence.lags)
        self.groups = np.concatenate([1 + np.arange(count), len(sources) + np.arange(count), lagged])
        self.prices = np.full(len(self.groups), 0.5 * np.log(rows))
        self.prices[: 2 * count] = evidence.tie_price - evidence.link_price
        self.prices[count : 2 * count] += _SHOCK_PRICE
        self._accounts: dict[int, Account] = {}
        self._negentropies: dict[int, float] = {}
        self._delayed = self._select(0, 0, np.zeros(len(self.groups), bool))[1]

    def best(self, earlier: int) -> Account:
        """Given the mask of the partners that come first."""
        if earlier not in self._accounts:
            # A search that holds a shock seldom reaches the value, nor the other way round, so try both.
            values, count = earlier & self.permitted, len(self.partners)
            starts = [self._marks(values, earlier & ~values), self._marks(0, earlier)]
            score, chosen = max(
                (
                    self._select(values, earlier, start | self._delayed)
                    for start in starts[: 1 + bool(values)]
                ),
                key=lambda found: found[0],
            )
            by_value, by_shock = _mask(chosen[:count]), _mask(chosen[count : 2 * count])
            self._accounts[earlier] = Account(
                score + self._negentropy(by_value | by_shock), by_value, by_shock
            )
        return self._accounts[earlier]

    def _negentropy(self, tied: int) -> float:
        if tied not in self._negentropies:
            shocks = self._shocks(
                [*(each for k, each in enumerate(self.partners) if tied >> k & 1), self.channel]
            )
            self._negentropies[tied] = self.evidence.noise.log_factor(unexplained(shocks))
        return self._negentropies[tied]

    def _shocks(self, channels: Sequence[int]) -> np.ndarray:
        return self.evidence.shocks[list(channels)]

    def _marks(self, values: int, shocks: int) -> np.ndarray:
        marks, count = np.zeros(len(self.groups), bool), len(self.partners)
        marks[: 2 * count] = (values | shocks << count) >> np.arange(2 * count) & 1
        return marks

    def _select(self, values: int, shocks: int, start: np.ndarray) -> tuple[float, np.ndarray]:
        offered, rows = self._marks(values, shocks), float(len(self.evidence.rows))
        offered[2 * len(self.partners) :] = True
        return stepwise(self.gram, rows, self.prices, self.groups, self.evidence.link_price, offered, start)


def unexplained(shocks: np.ndarray) -> np.ndarray:
    """The last shock, less what the others tell of it; 0 in the rows where one of them is unknown."""
    shocks = np.multiply(shocks, (shocks != 0).all(axis=0), dtype=float)
    gram = shocks @ shocks.T + _NUGGET * np.eye(len(shocks))
    return np.append(-np.linalg.solve(gram[:-1, :-1], gram[:-1, -1]), 1) @ shocks


def _mask(marks: np.ndarray) -> int:
    return sum(1 << k for k in np.flatnonzero(marks).tolist())
