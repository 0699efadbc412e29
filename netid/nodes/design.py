"""The lagged regressors of one target, formed a stretch of rows at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from netid.compiled import compiled

NUGGET = 1e-8  # noise that every standardised series is taken to have, so that exact relations stay solvable
_CELLS = 1 << 19  # of one stretch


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
        for rows, past, places in self._pasts([], dtype):
            block: np.ndarray = np.empty((len(places) + spare, rows.stop - rows.start), dtype)
            _spread(past, places, np.ones(block.shape[1], dtype), block)
            yield rows, block

    def gram(self, target: np.ndarray, weights: np.ndarray, extra: np.ndarray | None = None) -> np.ndarray:
        """The weighted Gram matrix of the columns, the target and any extra series, about their means."""
        total: np.ndarray | float = 0.0
        ones = np.ones(len(target), bool)
        for rows, past, places in self._pasts([target, *(() if extra is None else extra), ones], np.float64):
            block = np.empty((len(places), rows.stop - rows.start))
            _spread(past, places, np.asarray(weights[rows], np.float64), block)
            total = total + block @ block.T
        return centred(np.asarray(total), NUGGET)

    def outputs(self, coef: np.ndarray) -> np.ndarray:
        """The output of each set of coefficients (sets, groups, width), as (sets, rows)."""
        flat = np.ascontiguousarray(coef.reshape(len(coef), -1), np.float64)
        result = np.empty((len(coef), len(self.series[0])), np.float32 if len(coef) > 1 else np.float64)
        for rows, past, places in self._pasts([], np.float64):
            result[:, rows] = _filter(past, places, flat, rows.stop - rows.start)
        return result

    def _pasts(
        self, unlagged: list[np.ndarray], dtype: type
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Ranges of rows, all series over each (from ``lags`` rows earlier), and each column's place.

        A place is (series, first row), and series 0 is all zeros. The ``unlagged`` columns come last.
        """
        levels, news, lags = self.levels if self.level and self.levels else {}, self.news or {}, self.lags
        series = [*self.series, *news.values(), *levels.values(), *unlagged]
        places = _places(
            len(self.series), lags, self.news_lags, self.level, tuple(news), tuple(levels), len(unlagged)
        )
        rows, step = len(series[0]), max(_CELLS // len(places), 1024)
        for start in range(0, rows, step):
            stop, early = min(start + step, rows), max(lags - start, 0)
            past: np.ndarray = np.empty((1 + len(series), lags + stop - start), dtype)
            past[0] = past[:, :early] = 0
            np.stack([each[start + early - lags : stop] for each in series], out=past[1:, early:])
            yield slice(start, stop), past, places

    def subset(self, places: Sequence[int] | np.ndarray) -> "Design":
        def moved(series: Mapping[int, np.ndarray] | None) -> dict[int, np.ndarray]:
            return {new: series[old] for new, old in enumerate(places) if series and old in series}

        kept = [self.series[place] for place in places]
        return replace(self, series=kept, levels=moved(self.levels), news=moved(self.news))


@lru_cache(maxsize=256)
def _places(
    groups: int,
    lags: int,
    news_lags: int,
    level: bool,
    news: tuple[int, ...],
    levels: tuple[int, ...],
    unlagged: int,
) -> np.ndarray:
    places = np.zeros((groups, lags + news_lags + level, 2), np.int64)
    places[:, :lags, 0], places[:, :lags, 1] = np.arange(1, groups + 1)[:, None], np.arange(lags)[::-1]
    for row, group in enumerate(news, 1 + groups):
        places[group, lags : lags + news_lags] = [(row, lags - 1 - lag) for lag in range(news_lags)]
    for row, group in enumerate(levels, 1 + groups + len(news)):
        places[group, -1] = row, lags - 1
    first = 1 + groups + len(news) + len(levels)
    return np.array([*places.reshape(-1, 2), *((first + row, lags) for row in range(unlagged))])


@compiled
def _spread(past: np.ndarray, places: np.ndarray, weights: np.ndarray, block: np.ndarray) -> None:
    roots = np.sqrt(weights)
    for column in range(len(places)):
        source, out = past[places[column, 0], places[column, 1] :], block[column]
        for t in range(len(roots)):
            out[t] = source[t] * roots[t]


@compiled
def _filter(past: np.ndarray, places: np.ndarray, coef: np.ndarray, rows: int) -> np.ndarray:
    outputs = np.zeros((len(coef), rows))
    for which in range(len(coef)):
        for column in range(len(places)):
            source, out, weight = (
                past[places[column, 0], places[column, 1] :],
                outputs[which],
                coef[which, column],
            )
            if weight != 0:
                for t in range(rows):
                    out[t] += weight * source[t]
    return outputs


@compiled
def centred(gram: np.ndarray, nugget: float = 0.0) -> np.ndarray:
    """Take the last column, a constant, out of a Gram matrix, and add ``nugget`` to every variance."""
    size = len(gram) - 1
    result = np.empty((size, size))
    for i in range(size):
        for j in range(size):
            result[i, j] = gram[i, j] - gram[size, i] * gram[size, j] / gram[size, size]
        result[i, i] += nugget * gram[size, size]
    return result
