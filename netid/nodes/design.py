"""The lagged regressors of one target, formed a stretch of rows at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import as_strided

NUGGET = 1e-8  # noise that every standardised series is taken to have, so that exact relations stay solvable
_CELLS = 1 << 18  # of one stretch, which should stay in cache


@dataclass(frozen=True)
class Design:
    """A group of columns for each series: ``lags`` lags, ``news_lags`` of its news, and its lagged level.

    A column that a series lacks is 0, as are lags before the first row.
    Rows whose lags reach into another run must have weight 0.
    """

    series: Sequence[np.ndarray]
    lags: int
    level: bool = False
    levels: Mapping[int, np.ndarray] | None = None
    """By place in ``series``, like ``news``."""
    news_lags: int = 0
    news: Mapping[int, np.ndarray] | None = None

    @property
    def width(self) -> int:
        return self.lags + self.news_lags + self.level

    def stretches(self, spare: int = 0, dtype: type = np.float64) -> Iterator[tuple[slice, np.ndarray]]:
        """Ranges of rows with their regressors, as (columns + spare, rows). The spare rows are not set."""
        rows, columns, lags = len(self.series[0]), len(self.series) * self.width, self.lags
        step = max(_CELLS // columns, 1024)
        for start in range(0, rows, step):
            stop, early = min(start + step, rows), max(lags - start, 0)
            past: np.ndarray = np.zeros((len(self.series), lags + stop - start), dtype)
            for place, series in enumerate(self.series):
                past[place, early:] = series[start + early - lags : stop]
            block: np.ndarray = np.empty((columns + spare, stop - start), dtype)
            groups = block[:columns].reshape(len(past), self.width, -1)
            strides = (past.strides[0], past.itemsize, past.itemsize)
            groups[:, :lags] = as_strided(past, (len(past), lags, stop - start), strides)[:, ::-1]
            groups[:, lags:] = 0
            for place, level in (self.levels or {}).items() if self.level else ():
                groups[place, -1, start == 0 :] = level[max(start - 1, 0) : stop - 1]
            for place, news in (self.news or {}).items():
                for lag in range(1, self.news_lags + 1):
                    groups[place, lags + lag - 1, max(lag - start, 0) :] = news[
                        max(start - lag, 0) : stop - lag
                    ]
            yield slice(start, stop), block

    def gram(self, target: np.ndarray, weights: np.ndarray, extra: np.ndarray | None = None) -> np.ndarray:
        """The weighted Gram matrix of the columns, the target and any extra series, about their means."""
        columns, spare = len(self.series) * self.width, 2 if extra is None else 2 + len(extra)
        total = np.zeros((columns + spare, columns + spare))
        for rows, block in self.stretches(spare):
            block[columns], block[-1] = target[rows], 1
            if extra is not None:
                block[columns + 1 : -1] = extra[:, rows]
            block *= np.sqrt(weights[rows])
            total += block @ block.T
        gram = centred(total)
        gram.flat[:: len(gram) + 1] += NUGGET * total[-1, -1]
        return gram

    def outputs(self, coef: np.ndarray) -> np.ndarray:
        """The output of each set of coefficients (sets, groups, width), as (sets, rows)."""
        result = np.empty((len(coef), len(self.series[0])), np.float32 if len(coef) > 1 else np.float64)
        for rows, block in self.stretches():
            result[:, rows] = coef.reshape(len(coef), -1) @ block
        return result

    def subset(self, places: Sequence[int] | np.ndarray) -> "Design":
        def moved(series: Mapping[int, np.ndarray] | None) -> dict[int, np.ndarray]:
            return {new: series[old] for new, old in enumerate(places) if series and old in series}

        kept = [self.series[place] for place in places]
        return replace(self, series=kept, levels=moved(self.levels), news=moved(self.news))


def centred(gram: np.ndarray) -> np.ndarray:
    """Take the last column, a constant, out of a Gram matrix."""
    means = gram[-1, :-1] / np.sqrt(gram[-1, -1])
    return gram[:-1, :-1] - np.outer(means, means)
