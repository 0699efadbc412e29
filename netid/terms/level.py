"""The level of a differenced source: links between tanks, or between cointegrated prices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.preparation.standards import ORDER
from netid.regression.kernels import Kernel
from netid.terms.term import COMMON_SHARE, Horizon, Shape, Signals, Term

SPURIOUS = 3.5  # nats by which regressions of one random walk on the level of another look too good
_SCREEN_PRICE = 2 * SPURIOUS  # nats: that of one column, and of a spurious regression
ANCHOR = 0.05  # the prior variance of a differenced target's pull toward its own level
LAST_LEVEL = Kernel("level")


@dataclass(frozen=True)
class Level(Term):
    @classmethod
    def available(cls, signals: Signals, horizon: Horizon) -> bool:
        return bool(signals.levels)

    @classmethod
    def offer(cls, signals: Signals, horizon: Horizon, source: int, target: int) -> Term | None:
        return cls(source, _width(horizon)) if source in signals.levels else None

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        width = _width(horizon)
        return [
            Shape(Kernel("level", delay=k), np.eye(width, 1, -k), COMMON_SHARE / (k + 1))
            for k in range(width)
        ]

    @classmethod
    def screen(
        cls, signals: Signals, horizon: Horizon, targets: np.ndarray, residuals: np.ndarray
    ) -> np.ndarray | float:
        """The last level of each source, beside the target's own."""
        channels, levels = signals.prepared.unit_levels
        along = residuals[:, 1:] @ levels[:, :-1].T
        own = np.minimum(np.searchsorted(channels, targets), len(channels) - 1)
        shared = (levels[own] @ levels.T) * (channels[own] == targets)[:, None]
        along -= shared * along[np.arange(len(targets)), own, None]
        scores = np.full((len(targets), len(signals.prepared.values)), -np.inf)
        scores[:, channels] = 0.5 * along**2 / np.maximum(1 - shared**2, 1e-4) - _SCREEN_PRICE
        return scores

    def series(self, signals: Signals) -> np.ndarray:
        return signals.levels[self.source]


def _width(horizon: Horizon) -> int:
    return min(ORDER, horizon.lags + 1)
