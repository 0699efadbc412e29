"""The target's own past, which is always in its model."""

from dataclasses import dataclass

import numpy as np

from netid.regression.kernels import Kernel
from netid.terms.lags import Lags
from netid.terms.term import Horizon, Role, Signals, Term

# While parents are chosen, the own past also holds this atom. It lets the own filter change when a source
# joins, as in least squares; without it, a link that shows only beside the right own lags is missed.
LOOSE_KERNEL, LOOSENESS = Kernel("diagonal", 0.5), 0.5


@dataclass(frozen=True)
class OwnPast(Lags):
    role = Role.OWN

    @classmethod
    def offer(cls, signals: Signals, horizon: Horizon, source: int, target: int) -> Term | None:
        return cls(source, horizon.lags) if source == target else None

    @classmethod
    def screen(cls, signals: Signals, horizon: Horizon, targets: np.ndarray, residuals: np.ndarray) -> float:
        return -np.inf
