"""What a source's own model predicted for it, which is free of its sensor's noise.

Along A -> B -> C with noise on B, A helps to predict C because it tells what B really was. B's prediction
tells the same, and belongs to the link from B.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.regression.kernels import Kernel
from netid.terms.term import COMMON_SHARE, FIRST_LAGS, Horizon, Shape, Signals, Term


@dataclass(frozen=True)
class Prediction(Term):
    width: int = FIRST_LAGS

    proposed = True

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        single = [
            Shape(Kernel("prediction", delay=k), np.eye(FIRST_LAGS, 1, -k), COMMON_SHARE / (k + 1))
            for k in range(FIRST_LAGS)
        ]
        return [*single, Shape(Kernel("prediction"), np.eye(FIRST_LAGS) / np.sqrt(FIRST_LAGS), COMMON_SHARE)]

    def series(self, signals: Signals) -> np.ndarray:
        return signals.predictions[self.source]
