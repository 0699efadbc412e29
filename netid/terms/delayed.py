"""A window of a source's past, far beyond the horizon: a conveyor, a pipe, a long lead time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.regression.greedy.dictionary import low_rank
from netid.regression.kernels import Kernel
from netid.terms.lags import Lags
from netid.terms.term import Horizon, Shape, Signals, Term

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
    @classmethod
    def available(cls, signals: Signals, horizon: Horizon) -> bool:
        return bool(horizon.delays)

    @classmethod
    def offer(cls, signals: Signals, horizon: Horizon, source: int, target: int) -> Term | None:
        delay = horizon.delays_into(target).get(source)
        return cls(source, WIDTH, max(delay - BEFORE, 1)) if delay else None

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        return [Shape(kernel, low_rank(kernel.factor(WIDTH)), _SHARE) for kernel in _KERNELS]

    @classmethod
    def screen(
        cls, signals: Signals, horizon: Horizon, targets: np.ndarray, residuals: np.ndarray
    ) -> np.ndarray | float:
        """The window's peak alone."""
        values = signals.prepared.values
        scores = np.full((len(targets), len(values)), -np.inf)
        for place, target in enumerate(targets.tolist()):
            for source, delay in horizon.delays_into(target).items():
                scores[place, source] = (
                    0.5 * (residuals[place, delay:] @ values[source, :-delay]) ** 2 / values.shape[1]
                )
        return scores
