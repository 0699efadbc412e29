"""The target's own distant past, as means over blocks of rows.

A follower is a smoothed, delayed copy of its driver, and any slow channel resembles a slow target. Without
this term, either could stand in for what the target did before the horizon.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.regression.kernels import Kernel
from netid.terms.term import Horizon, Role, Shape, Signals, Term, longest_lag

_BLOCKS = 8
_SPANS = (4, 24)  # rows in a block: these reach about 40 and 200 rows back
_KERNELS = (Kernel("diagonal", 0.75), Kernel("tc", 0.6))
_SHARE = 0.01  # of the prior; as a nuisance it competes with no other kind


@dataclass(frozen=True)
class Memory(Term):
    span: int = 1

    role = Role.NUISANCE

    @classmethod
    def nuisances(cls, signals: Signals, horizon: Horizon, sources: Sequence[int]) -> Sequence[Term]:
        longest = longest_lag(signals.prepared.runs)
        return [cls(sources[0], _BLOCKS, horizon.lags + 1, span) for span in _SPANS if 2 * span <= longest]

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        factors = [kernel.factor(_BLOCKS) for kernel in _KERNELS]
        return [
            Shape(k, factor / np.linalg.norm(factor), _SHARE)
            for k, factor in zip(_KERNELS, factors, strict=True)
        ]

    @property
    def lags(self) -> range:
        return range(self.first, self.first + self.width * self.span, self.span)

    def series(self, signals: Signals) -> np.ndarray:
        sums = np.cumsum(signals.prepared.values[self.source]) / self.span
        return np.append(sums[: self.span], sums[self.span :] - sums[: -self.span])

    def describe(self, name: str) -> str:
        return f"means of {name} over {self.span} rows, up to {self.lags[-1] + self.span - 1} rows back"
