"""A curve of one source: saturation, a threshold, a square, a wave. It may be the target's own past."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from netid.preparation.standards import SURE
from netid.regression.kernels import Kernel
from netid.terms.term import FIRST_LAGS, RARE_SHARE, Horizon, Shape, Signals, Term

LAGS = FIRST_LAGS
REACH = SURE  # deviations, beyond which a curve stays level, so that no glitch is squared
_BEND = 0.7  # deviations from the mean at which hinges turn and steps rise: about the quartiles
CURVES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "square": np.square,
    "size": np.abs,
    "saturation": lambda z: np.tanh(2 * z),
    "wave": lambda z: np.cos(2 * z),
    "upper hinge": lambda z: np.maximum(z, _BEND),
    "lower hinge": lambda z: np.minimum(z, -_BEND),
    "upper step": lambda z: np.tanh(REACH * (z - _BEND)),
    "lower step": lambda z: np.tanh(REACH * (z + _BEND)),
}


def bends(series: np.ndarray, at: np.ndarray | None = None, count: int = len(CURVES)) -> np.ndarray:
    """The first curves of a standardised series, less their lines and with variance 1, as (curves, rows).

    A link's linear part is thus all in its filter. With ``at``, the same curves at these values.
    """
    inputs = np.clip(series if at is None else np.append(series, at), -REACH, REACH)
    curves = np.array([curve(inputs) for curve in list(CURVES.values())[:count]])
    rows = len(series)
    inputs = inputs - inputs[:rows].mean()
    curves -= curves[:, :rows].mean(axis=1, keepdims=True)
    curves -= np.outer(curves[:, :rows] @ inputs[:rows] / (inputs[:rows] @ inputs[:rows] + 1e-30), inputs)
    sizes = np.sqrt(np.vecdot(curves[:, :rows], curves[:, :rows]) / rows)[:, None]
    curves *= (sizes > 1e-4) / np.maximum(sizes, 1e-4)  # on two values, every curve is a line
    return curves if at is None else curves[:, rows:]


@dataclass(frozen=True)
class Curve(Term):
    """The columns are each curve's lags in turn."""

    width: int = len(CURVES) * LAGS

    proposed = True

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        """At each lag, every curve alone and all together."""
        columns, shapes = np.eye(len(CURVES) * LAGS), []
        for lag in range(min(LAGS, horizon.lags)):
            alike, share = columns[:, lag::LAGS], RARE_SHARE / (lag + 1)
            shapes += [Shape(Kernel(name, delay=lag), alike[:, [k]], share) for k, name in enumerate(CURVES)]
            shapes.append(Shape(Kernel("curve", delay=lag), alike / np.sqrt(len(CURVES)), 2 * share))
        return shapes

    @property
    def lags(self) -> range:
        return range(1, LAGS + 1)

    def columns(self, signals: Signals) -> list[tuple[np.ndarray, range]]:
        return [(curve, self.lags) for curve in bends(signals.prepared.values[self.source])]

    def to_filter(self, length: int, undifferenced: bool) -> np.ndarray:
        return np.zeros((length, self.width))
