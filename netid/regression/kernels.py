"""Prior covariances of a filter, each given by a factor L with K = L L'.

The factors are written down, never computed from K, whose entries span many decades.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netid.errors import InputError

DECAYING = ("diagonal", "tc", "ss2", "dc")
FAMILIES = (*DECAYING, "lag")


@dataclass(frozen=True)
class Kernel:
    """One prior shape. With lags i, j = 1, 2, ... counted after ``delay``:

    ========  =========================================================
    diagonal  ``rho**i`` on the diagonal; ``rho=1`` is the identity
    tc        ``rho**max(i, j)``, the first-order stable spline
    ss2       ``rho**(i + j + max(i, j)) / 2 - rho**(3 max(i, j)) / 6``
    dc        ``rho**((i + j) / 2) * correlation**|i - j|``
    lag       1 at i = j = 1: the single lag ``delay + 1``
    ========  =========================================================
    """

    family: str
    rho: float = 1.0
    correlation: float = 0.7
    delay: int = 0

    def factor(self, size: int) -> np.ndarray:
        """L, of shape (size, rank)."""
        body = self._undelayed(size - self.delay)
        return np.vstack([np.zeros((self.delay, body.shape[1])), body])

    def matrix(self, size: int) -> np.ndarray:
        """K, of shape (size, size)."""
        factor = self.factor(size)
        return factor @ factor.T

    def _undelayed(self, size: int) -> np.ndarray:
        lag = np.arange(1, size + 1)
        decay = self.rho ** lag.astype(float)
        following = np.append(decay[1:], 0.0)
        fall = decay - following
        if self.family == "lag":
            return np.eye(size, 1)
        if self.family == "diagonal":
            return np.diag(np.sqrt(decay))
        if self.family == "tc":
            return np.triu(np.tile(np.sqrt(fall), (size, 1)))
        if self.family == "ss2":
            slopes = np.triu(np.sqrt(fall) * (decay[:, None] - (decay + following) / 2))
            bends = np.triu(np.tile(np.sqrt(fall**3 / 12), (size, 1)))
            return np.transpose(np.linalg.qr(np.hstack([slopes, bends]).T, mode="r"))
        fresh = np.where(lag == 1, 1.0, np.sqrt(1 - self.correlation**2))
        return np.tril(np.sqrt(decay)[:, None] * self.correlation ** np.abs(lag[:, None] - lag) * fresh)


def families(kernel: str | Sequence[str]) -> tuple[str, ...]:
    """The families that a ``kernel=`` option names, checked and in a fixed order."""
    asked = [kernel] if isinstance(kernel, str) or not isinstance(kernel, Sequence) else kernel
    names = {str(name).strip().lower() for name in asked}
    if not names or not names <= set(FAMILIES):
        raise InputError(f"kernel must be one or more of {', '.join(FAMILIES)}; got {kernel!r}.")
    return tuple(name for name in FAMILIES if name in names)
