"""The past values of a source: the plain linear link."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from netid.compiled import compiled
from netid.preparation.persistence import WANDERING, agreement, own_innovations
from netid.preparation.prepared import Prepared
from netid.preparation.standards import CLEAR
from netid.regression.greedy.dictionary import low_rank
from netid.regression.greedy.likelihood import screening_score
from netid.regression.kernels import Kernel
from netid.regression.lags import stretches
from netid.terms.term import FIRST_LAGS, STARTING_LAGS, Horizon, Shape, Signals, Term

_DECAYS = {  # from a response that is over in two samples to one that lasts twenty
    "diagonal": (0.2, 0.5, 0.75, 0.9),
    "tc": (0.6, 0.8, 0.9),
}
_DECAYS |= {"dc": _DECAYS["diagonal"][1:], "ss2": tuple(rho**0.5 for rho in _DECAYS["diagonal"][1:])}
# Middling kernels, for the kinds of term that try only a few.
SWINGING = Kernel("diagonal", _DECAYS["diagonal"][2])
QUICK, SMOOTH = (Kernel("tc", rho) for rho in _DECAYS["tc"][:2])
_DELAY_STEP = 5  # a smooth response after a dead time spans about so many lags
BROAD_KERNEL = Kernel("diagonal", _DECAYS["diagonal"][-1])
BROADNESS = 0.1  # an atom of that kernel lets a filter bend, by a third of its size
_SINGLE_LAG_SHARE = 0.4  # of the prior, for echoes and pure delays


@dataclass(frozen=True)
class Lags(Term):
    @classmethod
    def offer(cls, signals: Signals, horizon: Horizon, source: int, target: int) -> Term | None:
        if source == target:
            return None
        prepared = signals.prepared
        blind = target in prepared.intervals and prepared.once(_reveals, source, target)
        return cls(source, horizon.lags, prepared.intervals[target] if blind else 1)

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        """By default diagonal, TC and delayed DC kernels, and single lags in proportion to 1 / lag."""
        lags, families = horizon.lags, horizon.families
        smooth = {
            Kernel(family, rho): 1.0
            for family in families or ("diagonal", "tc")
            if family != "lag"
            for rho in _DECAYS[family] + (WANDERING,) * (lags > 2 * STARTING_LAGS)
        }
        for delay in (1, *range(FIRST_LAGS, lags, _DELAY_STEP)):
            if families is None and delay + 2 < lags:
                smooth[Kernel("dc", SWINGING.rho, SMOOTH.rho, delay)] = min(1.0, FIRST_LAGS / delay)
        single = {Kernel("lag", delay=k): 1 / (k + 1) for k in range(lags) if "lag" in (families or ["lag"])}
        return [
            Shape(kernel, low_rank(kernel.factor(lags)), share * weight / sum(kernels.values()))
            for kernels, share in ((smooth, 1 - _SINGLE_LAG_SHARE), (single, _SINGLE_LAG_SHARE))
            for kernel, weight in kernels.items()
        ]

    @classmethod
    def screen(
        cls, signals: Signals, horizon: Horizon, targets: np.ndarray, residuals: np.ndarray
    ) -> np.ndarray | float:
        return lag_scores(signals.prepared, slice(None), residuals, horizon.lags)

    def series(self, signals: Signals) -> np.ndarray:
        return signals.prepared.values[self.source]

    def to_filter(self, length: int, undifferenced: bool) -> np.ndarray:
        placed = super().to_filter(length, undifferenced)
        return placed - np.eye(length, self.width, -self.first) if undifferenced else placed


def lag_scores(
    prepared: Prepared, sources: Sequence[int] | slice, residuals: np.ndarray, lags: int
) -> np.ndarray:
    """Screening scores as (residuals, sources). One matrix product serves all pairs."""
    values, rows = prepared.single_precision[sources], residuals.shape[1]
    padded = np.zeros((len(residuals), rows + lags - 1), np.float32)
    padded[:, : rows - 1] = residuals[:, 1:]
    leads, cross = sliding_window_view(padded, rows, axis=1), np.zeros((len(residuals) * lags, len(values)))
    for part in stretches(rows, len(cross)):
        cross += np.ascontiguousarray(leads[:, :, part]).reshape(len(cross), -1) @ values[:, part].T
    autocovariance = np.ascontiguousarray(prepared.once(Prepared.autocovariance, lags)[sources])
    return _scores(cross.reshape(len(residuals), lags, -1), autocovariance, float(rows))


def _reveals(prepared: Prepared, source: int, target: int) -> bool:
    """Whether a source shares a slowly polled target's shocks, or follows them.

    Between two readings it then tells what the target did unseen, which would pass for a link. Only its
    values from before the last reading can show one.
    """
    interval, shocks = prepared.intervals[target], prepared.innovations[source]
    readings = np.flatnonzero(prepared.measured(target)[: -2 * interval])
    surprises = own_innovations(prepared.values[target, readings])
    products = surprises * shocks[readings + np.arange(2 * interval)[:, None]]
    # Most ties are in the same row, so there a deviation less will do.
    return any(abs(agreement(each)) > CLEAR - (not delay) for delay, each in enumerate(products))


@compiled
def _scores(cross: np.ndarray, autocovariance: np.ndarray, rows: float) -> np.ndarray:
    targets, lags, channels = cross.shape
    scores, block, work = np.empty((targets, channels)), np.empty((lags + 1, lags + 1)), np.empty(lags)
    block[lags, lags] = rows
    for source in range(channels):
        for i in range(lags):
            for j in range(lags):
                block[i, j] = autocovariance[source, abs(i - j)]
        for target in range(targets):
            for i in range(lags):
                block[lags, i] = cross[target, i, source]
            scores[target, source] = screening_score(block, rows, work)
    return scores
