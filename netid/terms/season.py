"""What the target did at the same time on recent days.

A cycle's profile changes with the weather and the season, and alike in unrelated channels. Without this term,
any of them could stand in for what the fitted profile misses.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.preparation.prepared import Prepared
from netid.preparation.standards import ORDER
from netid.regression.kernels import Kernel
from netid.terms.term import RARE_SHARE, Horizon, Role, Shape, Signals, Term

_WIDTH = ORDER  # the phases from one row later to two rows earlier, so that the own filter can be undone
_FORGETTING = 0.75  # from one period to the one before: about a week of days counts


@dataclass(frozen=True)
class Season(Term):
    role = Role.NUISANCE

    @classmethod
    def available(cls, signals: Signals, horizon: Horizon) -> bool:
        return bool(signals.prepared.removed)

    @classmethod
    def nuisances(cls, signals: Signals, horizon: Horizon, sources: Sequence[int]) -> Sequence[Term]:
        period = round(signals.prepared.once(Prepared.period, sources[0]))
        return [cls(sources[0], _WIDTH, period - 1)] if period > 2 else []

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        return [Shape(Kernel("season"), np.eye(_WIDTH) / np.sqrt(_WIDTH), RARE_SHARE)]

    def series(self, signals: Signals) -> np.ndarray:
        return signals.prepared.once(_usual, self.source, self.first + 1)


def _usual(prepared: Prepared, channel: int, period: int) -> np.ndarray:
    values = prepared.values[channel]
    turns = np.append(values, np.zeros(-len(values) % period)).reshape(-1, period)
    for earlier, turn in zip(turns, turns[1:], strict=False):
        turn += _FORGETTING * earlier
    return ((1 - _FORGETTING) * turns.ravel()[: len(values)]).astype(np.float32)
