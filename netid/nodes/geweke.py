"""Geweke's conditional measure of the links from one source, under a fitted vector autoregression.

Without the source's measurements, its last ``lags`` values are the only hidden state: the rest of every
equation is known. A Kalman filter estimates them from the channels that the source drives, and from those
whose shocks are correlated with theirs or its own. If P is the filter's steady error covariance, a target
with the filter h and shocks of variance 1 has the reduced error variance ``1 + h'Ph``. That is the variance
of the best predictor without the source, with lags of any length.

Several sources can be hidden together. The state then holds, for each lag, a value of each.

All series here are in units of their shocks' deviations.
"""

from dataclasses import dataclass

import numpy as np

from netid.compiled import compiled

_SETTLED = 1e-10  # the relative change of the precision at which the filter is steady
_ROUNDING = 1e-13  # of a diagonal: keeps a precision positive where nothing observes a unit root
_FINE = 4096  # frequencies, at least, over which a spectrum is averaged into bands


@dataclass(frozen=True)
class HiddenSource:
    """The steady Kalman filter of a source's last ``lags`` values, the newest first."""

    before: np.ndarray
    """The precision of the state, (lags, lags)."""
    after: np.ndarray
    """The precision of the next value and the state, once the next row of the others is known."""

    @classmethod
    def of(cls, filters: np.ndarray, precision: np.ndarray, rows: int, count: int = 1) -> "HiddenSource":
        """``filters`` (channels, lags) lead from the source to itself, then to other channels.

        ``precision`` is that of their shocks. A filter that is not steady after ``rows`` rows stops there.
        With ``count`` sources, those are the first channels, and ``filters`` is (channels, lags * count).
        """
        equations = np.hstack([np.eye(len(filters), count), -filters])
        row = equations.T @ precision @ equations
        before, after = _steady_precision(row, rows, count)
        return cls(before, after)

    def measures(self, filters: np.ndarray) -> np.ndarray:
        """ln(error variance without the source / with it), for the targets of ``filters`` (targets, lags)."""
        return np.log1p(np.maximum(np.sum(filters.T * np.linalg.solve(self.before, filters.T), axis=0), 0))

    def spectrum(self, link: np.ndarray, points: int) -> np.ndarray:
        """Geweke's (1984) conditional spectral measure, averaged over ``points`` equal bands up to Nyquist.

        It is ``measure - ln |Q|**2``, where Q leads from the target's shock to the error of its reduced
        predictor. If Q is not of minimum phase, as happens when shocks are strongly correlated, Geweke's
        curve falls short of the measure. The rest belongs to no frequency, and is spread evenly.
        """
        lags, count = len(link), len(self.after) - len(link)
        update = np.linalg.solve(
            self.after, np.pad(np.column_stack([self.before, link]), ((count, 0), (0, 0)))
        )
        error, impulse = -update[:lags, lags], np.ones(lags + 1)
        for lag in range(1, lags + 1):
            impulse[lag], error = link @ error, update[:lags, :lags] @ error
        # The filter's characteristic polynomial is the determinant of the one in the last block row.
        blocks = self.after[lags:].reshape(count, -1, count).swapaxes(0, 1)[::-1]
        poles = np.fft.ifft(
            np.linalg.det(np.fft.fft(np.linalg.solve(blocks[0], blocks), lags + 1, axis=0))
        ).real
        fine = points * -(-max(_FINE, lags) // points)
        zeros = np.convolve(impulse, poles)[: lags + 1]
        midway = np.exp(-0.5j * np.pi * np.arange(lags + 1) / fine)  # a unit root has a pole at 0
        above, below = np.abs(np.fft.fft(np.stack([zeros, poles]) * midway, 2 * fine)[:, :fine])
        gain, measure = 2 * np.log(above / below), self.measures(link[None])[0]
        return np.maximum(measure - gain + gain.mean(), 0).reshape(points, -1).mean(axis=1)


@compiled
def _steady_precision(row: np.ndarray, rows: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Add the information of one ``row`` and let the ``count`` oldest values go, until nothing changes."""
    lags = len(row) - count
    before, after, left = np.eye(lags) * np.trace(row), row.copy(), row.copy()
    for step in range(rows + lags):
        for i in range(lags):
            for j in range(lags):
                after[i + count, j + count] = row[i + count, j + count] + before[i, j]
        known = after
        for oldest in range(len(row) - 1, lags, -1):
            for i in range(oldest):
                share = known[oldest, i] / known[oldest, oldest]
                for j in range(oldest):
                    left[i, j] = known[i, j] - share * known[oldest, j]
            known = left
        change = size = 0.0
        for i in range(lags):
            share = known[lags, i] / known[lags, lags]
            for j in range(lags):
                value = known[i, j] - share * known[lags, j] + (i == j) * _ROUNDING * after[i, i]
                change += abs(value - before[i, j])
                size += abs(value)
                before[i, j] = value
        if step >= lags // count and change < _SETTLED * size:
            break
    return before, after
