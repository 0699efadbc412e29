"""The past of a common factor, which competes with the channels that show it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.terms.lags import Lags
from netid.terms.term import Horizon, Role, Signals, Term


@dataclass(frozen=True)
class Factor(Term):
    """``source`` counts the factors."""

    role = Role.NUISANCE
    shapes = staticmethod(Lags.shapes)

    @classmethod
    def nuisances(cls, signals: Signals, horizon: Horizon, sources: Sequence[int]) -> Sequence[Term]:
        return [cls(number, horizon.lags) for number in range(len(signals.factors))]

    def series(self, signals: Signals) -> np.ndarray:
        return signals.factors[self.source]
