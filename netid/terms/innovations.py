"""What is new in a source.

Under an unmeasured driver a link may carry just that, and no grandparent is needed to cancel the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.regression.kernels import Kernel
from netid.terms.term import COMMON_SHARE, FIRST_LAGS, Horizon, Shape, Signals, Term


@dataclass(frozen=True)
class Innovations(Term):
    @classmethod
    def available(cls, signals: Signals, horizon: Horizon) -> bool:
        return signals.innovations is not None

    @classmethod
    def offer(cls, signals: Signals, horizon: Horizon, source: int, target: int) -> Term | None:
        return None if source == target else cls(source, min(FIRST_LAGS, horizon.lags))

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        width = min(FIRST_LAGS, horizon.lags)
        return [
            Shape(Kernel("innovation", delay=k), np.eye(width, 1, -k), COMMON_SHARE) for k in range(width)
        ]

    def series(self, signals: Signals) -> np.ndarray:
        assert signals.innovations is not None
        return signals.innovations[self.source]
