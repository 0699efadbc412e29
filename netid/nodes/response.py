"""The response of a target to a pulse in one source: through the link, then the target's own dynamics."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from netid.compiled import compiled
from netid.preparation.standards import FEW

_FOLLOWED = 500  # samples beyond the filter for which a response is followed; slow plants peak within them
_FALSE_ONSET = FEW  # the chance that noise stands out from the band at some lag before the peak
_TIED = 1 - 1e-9  # of the peak: on a plateau, rounding must not choose the lag


class Timing(NamedTuple):
    sign: int
    """Of the response at its peak."""
    lag: int
    """Where it peaks, in samples."""
    delay: int
    """Where it first stands out from its band; ``lag`` if it does not before."""


@compiled
def through(own: np.ndarray, drive: np.ndarray, length: int) -> np.ndarray:
    """``y[t] = drive[t] + sum_k own[k] y[t - 1 - k]``, from rest; ``drive`` is 0 after its end."""
    y = np.zeros(length)
    for t in range(length):
        if t < len(drive):
            y[t] = drive[t]
        for k in range(min(len(own), t)):
            y[t] += own[k] * y[t - 1 - k]
        if abs(y[t]) < 1e-290:  # subnormal numbers are slow
            y[t] = 0.0
    return y


def gain(taps: np.ndarray) -> float:
    """The sum of a filter; exactly 0 where its taps cancel but for rounding."""
    total = float(taps.sum())
    return total if abs(total) > 1e-9 * np.abs(taps).sum() else 0.0


def response_std(own: np.ndarray, std: np.ndarray, memory: float, length: int) -> np.ndarray:
    """The deviations of a response at lags 1 to ``length``, from those of the link's taps.

    Neighbouring taps of a source with the lag-one autocorrelation ``memory`` make up for each other: their
    errors are ``w[k] - memory * w[k - 1]`` for independent w. The own filter is taken as exact.
    """
    unit = std.max() or 1.0
    variances = (std / unit) ** 2
    variances[1:] -= np.minimum(variances[1:], variances[:-1]) * memory**2 / (1 + memory**2)
    return unit * np.sqrt(
        np.convolve(through(own, np.array([1.0, -memory]), length) ** 2, variances)[:length]
    )


def timing(own: np.ndarray, link: np.ndarray, std: np.ndarray, memory: float) -> Timing:
    """Describe the response through a ``link`` whose taps, from lag 1, have the deviations ``std``.

    A response that never turns back, as that of a target that integrates, is judged within the link's lags.
    """
    response = through(own, link, len(link) + _FOLLOWED)
    size = np.abs(response)
    if not size[-_FOLLOWED // 2 :].max() < _TIED * size[: -_FOLLOWED // 2].max():
        size = size[: len(link)]
    lag = int(np.argmax(size >= _TIED * size.max())) + 1
    band = NormalDist().inv_cdf(1 - _FALSE_ONSET / (2 * lag)) * response_std(own, std, memory, lag)
    outside = size[:lag] > band
    return Timing(int(np.sign(response[lag - 1])), lag, int(outside.argmax()) + 1 if outside.any() else lag)
