"""A window of a source's past, far beyond the horizon: a conveyor, a pipe, a long lead time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.regression.greedy.dictionary import low_rank
from netid.regression.kernels import Kernel
from netid.terms.lags import Lags
from netid.terms.term import Horizon, Shape, Signals

BEFORE, WIDTH = 2, 10  # the window opens so many lags before the peak of the cross-correlation
_KERNELS = (
    Kernel("lag", delay=BEFORE),
    Kernel("diagonal", 0.75),
    Kernel("tc", 0.8),
    Kernel("tc", 0.6, delay=BEFORE),
)
_SHARE = 0.005  # of the prior, for each: small, since the window was picked from hundreds


@dataclass(frozen=True)
class Delayed(Lags):
    proposed = True

    @classmethod
    def around(cls, source: int, peak: int) -> "Delayed":
        return cls(source, WIDTH, max(peak - BEFORE, 1))

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        return [Shape(kernel, low_rank(kernel.factor(WIDTH)), _SHARE) for kernel in _KERNELS]

    @classmethod
    def screen(cls, signals: Signals, horizon: Horizon, targets: np.ndarray, residuals: np.ndarray) -> float:
        return -np.inf
