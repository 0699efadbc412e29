"""What a source's own model predicted for it, which is free of its sensor's noise.

Along A -> B -> C with noise on B, A helps to predict C because it tells what B really was. B's prediction
tells the same, and belongs to the link from B.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.regression.kernels import Kernel
from netid.terms.term import Horizon, Shape, Signals, Term

_LAGS = 3
_SHARE = 0.05  # of the prior, at lag 1


@dataclass(frozen=True)
class Prediction(Term):
    width: int = _LAGS

    proposed = True

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        single = [
            Shape(Kernel("prediction", delay=k), np.eye(_LAGS, 1, -k), _SHARE / (k + 1)) for k in range(_LAGS)
        ]
        return [*single, Shape(Kernel("prediction"), np.eye(_LAGS) / np.sqrt(_LAGS), _SHARE)]

    def series(self, signals: Signals) -> np.ndarray:
        return signals.predictions[self.source]
