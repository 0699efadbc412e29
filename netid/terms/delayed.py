"""A window of a source's past, far beyond the horizon: a conveyor, a pipe, a long lead time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from netid.regression.greedy.dictionary import low_rank
from netid.regression.kernels import Kernel
from netid.terms.lags import QUICK, SMOOTH, SWINGING, Lags
from netid.terms.term import RARE_SHARE, STARTING_LAGS, Horizon, Shape, Signals

BEFORE, WIDTH = 2, STARTING_LAGS  # the window opens so many lags before the peak of the cross-correlation
_KERNELS = (Kernel("lag", delay=BEFORE), SWINGING, SMOOTH, replace(QUICK, delay=BEFORE))
_SHARE = RARE_SHARE / 2  # small, since the window was picked from hundreds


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
