"""A source's value in the target's own row: a link that is faster than a sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.regression.kernels import Kernel
from netid.terms.term import COMMON_SHARE, Horizon, Role, Shape, Signals, Term


@dataclass(frozen=True)
class Present(Term):
    """To the search for delayed links it is a nuisance."""

    role = Role.NUISANCE
    forced = True

    @classmethod
    def available(cls, signals: Signals, horizon: Horizon) -> bool:
        return bool(horizon.instant)

    @classmethod
    def nuisances(cls, signals: Signals, horizon: Horizon, sources: Sequence[int]) -> Sequence[Term]:
        return [cls(source, 1, 0) for source, target in horizon.instant if target == sources[0]]

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        return [Shape(Kernel("present"), np.ones((1, 1)), COMMON_SHARE)]

    def series(self, signals: Signals) -> np.ndarray:
        return signals.prepared.values[self.source]
