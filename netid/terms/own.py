"""The target's own past, which is always in its model."""

from dataclasses import dataclass

import numpy as np

from netid.terms.lags import Lags
from netid.terms.term import Horizon, Role, Signals, Term


@dataclass(frozen=True)
class OwnPast(Lags):
    role = Role.OWN

    @classmethod
    def offer(cls, signals: Signals, horizon: Horizon, source: int, target: int) -> Term | None:
        return cls(source, horizon.lags) if source == target else None

    @classmethod
    def screen(cls, signals: Signals, horizon: Horizon, targets: np.ndarray, residuals: np.ndarray) -> float:
        return -np.inf
