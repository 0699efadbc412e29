"""The lagged regressors of one target, formed a stretch of rows at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided

_CELLS = 1 << 18  # of one stretch, which should stay in cache


@dataclass(frozen=True)
class Design:
    """A group of columns for each series: lags 1 to ``lags`` and, if ``level``, its lagged level or 0.

    Lags before the first row are 0. Rows whose lags reach into another run must have weight 0.
    """

    series: Sequence[np.ndarray]
    lags: int
    level: bool = False
    levels: Mapping[int, np.ndarray] | None = None
    """By place in ``series``."""

    @property
    def width(self) -> int:
        return self.lags + self.level

    def stretches(self, spare: int = 0, dtype: type = np.float64) -> Iterator[tuple[slice, np.ndarray]]:
        """Ranges of rows with their regressors, as (columns + spare, rows). The spare rows are not set."""
        rows, columns, lags = len(self.series[0]), len(self.series) * self.width, self.lags
        step = max(_CELLS // columns, 1024)
        for start in range(0, rows, step):
            stop, early = min(start + step, rows), max(lags - start, 0)
            past = np.zeros((len(self.series), lags + stop - start), dtype)
            for place, series in enumerate(self.series):
                past[place, early:] = series[start + early - lags : stop]
            block = np.empty((columns + spare, stop - start), dtype)
            groups = block[:columns].reshape(len(past), self.width, -1)
            strides = (past.strides[0], past.itemsize, past.itemsize)
            groups[:, :lags] = as_strided(past, (len(past), lags, stop - start), strides)[:, ::-1]
            groups[:, lags:] = 0
            for place, level in (self.levels or {}).items() if self.level else ():
                groups[place, lags, start == 0 :] = level[max(start - 1, 0) : stop - 1]
            yield slice(start, stop), block

    def gram(self, target: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weighted Gram matrix of the columns and the target, about their weighted means."""
        size = len(self.series) * self.width + 2
        total = np.zeros((size, size))
        for rows, block in self.stretches(spare=2):
            block[-2], block[-1] = target[rows], 1
            block *= np.sqrt(weights[rows])
            total += block @ block.T
        return centred(total)

    def outputs(self, coef: np.ndarray) -> np.ndarray:
        """The output of each set of coefficients (sets, groups, width), as (sets, rows)."""
        result = np.empty((len(coef), len(self.series[0])), np.float32 if len(coef) > 1 else np.float64)
        for rows, block in self.stretches():
            result[:, rows] = coef.reshape(len(coef), -1) @ block
        return result

    def subset(self, places: Sequence[int] | np.ndarray) -> "Design":
        levels = {
            new: self.levels[old] for new, old in enumerate(places) if self.levels and old in self.levels
        }
        return Design([self.series[place] for place in places], self.lags, self.level, levels)


def centred(gram: np.ndarray) -> np.ndarray:
    """Take the last column, a constant, out of a Gram matrix."""
    means = gram[-1, :-1] / np.sqrt(gram[-1, -1])
    return gram[:-1, :-1] - np.outer(means, means)
