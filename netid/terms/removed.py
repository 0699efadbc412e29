"""What preparation took out of a channel: its trend, shifts and cycles.

A fitted baseline is never exact, and leaves its error in the cleaned series. A source would otherwise be
valued for that, by targets that were cleaned in another way.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.regression.kernels import Kernel
from netid.terms.term import RARE_SHARE, Horizon, Role, Shape, Signals, Term


@dataclass(frozen=True)
class Removed(Term):
    role = Role.NUISANCE

    @classmethod
    def available(cls, signals: Signals, horizon: Horizon) -> bool:
        return bool(signals.prepared.removed)

    @classmethod
    def nuisances(cls, signals: Signals, horizon: Horizon, sources: Sequence[int]) -> Sequence[Term]:
        return [cls(source, 1) for source in sources[1:] if source in signals.prepared.removed]

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        return [Shape(Kernel("removed"), np.ones((1, 1)), RARE_SHARE)]

    def series(self, signals: Signals) -> np.ndarray:
        return signals.prepared.removed[self.source]
