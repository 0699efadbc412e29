"""The product of two channels, of which one may be the target: a flow times a temperature."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.regression.kernels import Kernel
from netid.terms.curve import REACH
from netid.terms.term import RARE_SHARE, Horizon, Role, Shape, Signals, Term

LAGS = (1, 2)


def multiplied(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The product of two standardised series, and that of their saturations, as (2, ...)."""
    plain = np.clip(first, -REACH, REACH) * np.clip(second, -REACH, REACH)
    return np.array([plain, np.tanh(first) * np.tanh(second)])


@dataclass(frozen=True)
class Product(Term):
    """``first`` is the lag of both."""

    width: int = 2
    other: int = 0

    role = Role.JOINT
    proposed = True

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        factors = {"product": np.eye(2, 1), "saturating product": np.eye(2) / np.sqrt(2)}
        return [Shape(Kernel(name), factor, RARE_SHARE) for name, factor in factors.items()]

    @property
    def sources(self) -> tuple[int, ...]:
        return self.source, self.other

    @property
    def lags(self) -> range:
        return range(self.first, self.first + 1)

    def columns(self, signals: Signals) -> list[tuple[np.ndarray, range]]:
        values = signals.prepared.values
        return [(each, self.lags) for each in multiplied(values[self.source], values[self.other])]
