"""The target's own distant past, as means over blocks of rows.

A follower is a smoothed, delayed copy of its driver, and any slow channel resembles a slow target. Without
this term, either could stand in for what the target did before the horizon.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.preparation.persistence import WANDERING
from netid.preparation.prepared import Prepared
from netid.regression.lags import stretches
from netid.terms.lags import QUICK, SWINGING
from netid.terms.term import RARE_SHARE, Horizon, Role, Shape, Signals, Term, longest_lag

_BLOCKS = 8
_SPANS = (4, 24)  # rows in a block: these reach about 40 and 200 rows back
_KERNELS = (SWINGING, QUICK)
_SHOWN = _BLOCKS + 2 * np.sqrt(2 * _BLOCKS)  # two deviations above the mean of a chi-square


@dataclass(frozen=True)
class Memory(Term):
    span: int = 1

    role = Role.NUISANCE

    @classmethod
    def nuisances(cls, signals: Signals, horizon: Horizon, sources: Sequence[int]) -> Sequence[Term]:
        return [
            cls(sources[0], _BLOCKS, horizon.lags + 1, span)
            for span in _SPANS
            if signals.prepared.once(_remembering, span)[sources[0]]
        ]

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        factors = [kernel.factor(_BLOCKS) for kernel in _KERNELS]
        return [
            Shape(k, factor / np.linalg.norm(factor), RARE_SHARE)
            for k, factor in zip(_KERNELS, factors, strict=True)
        ]

    @property
    def lags(self) -> range:
        return range(self.first, self.first + self.width * self.span, self.span)

    def series(self, signals: Signals) -> np.ndarray:
        return _block_means(signals.prepared.values[self.source], self.span)


def _block_means(series: np.ndarray, span: int) -> np.ndarray:
    """Along the last axis."""
    sums = np.cumsum(series, axis=-1, dtype=float) / span
    sums[..., span:] -= sums[..., :-span].copy()
    return sums


def _remembering(prepared: Prepared, span: int) -> np.ndarray:
    """The channels that are slow, or whose innovations show a memory at this length of block."""
    channels, rows = prepared.values.shape
    if 2 * span > longest_lag(prepared.runs):
        return np.zeros(channels, bool)
    found = np.array([each.differenced or each.memory > WANDERING for each in prepared.transforms])
    for part in stretches(channels, rows, 1):
        shocks = prepared.innovations[part]
        means = _block_means(shocks, span).astype(np.float32)
        products = [
            np.vecdot(shocks[:, lag:], means[:, :-lag]) for lag in range(span + 1, (_BLOCKS + 1) * span, span)
        ]
        chance = _SHOWN * np.vecdot(shocks, shocks) * np.vecdot(means, means)
        found[part] |= np.sum(np.square(products), axis=0) * rows > chance
    return found
