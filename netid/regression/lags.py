"""Lagged regressors, formed a stretch of rows at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from netid.compiled import compiled

# Noise that standardised series are taken to have, so that exact relations stay solvable. A regressor has far
# less than the response, or a second source that says the same would help to average it out.
NUGGET, RESPONSE_NUGGET = 1e-13, 1e-9
# Of a variance that is summed in single precision; as much is added, so that none is negative.
_ROUNDING = 3e-7
_COSTLY = 2e7  # products, from which a Gram matrix takes longer than the search that it serves
_CELLS = 1 << 19  # of one stretch, which then stays in the processor's cache
_FEWEST_ROWS = 1024  # of one stretch, or the products of a wide design would be slow


@dataclass(frozen=True)
class Design:
    """A column for each lag of each series, series by series.

    Lags before the first row are 0. Rows whose lags reach into another run must have precision 0.
    """

    series: Sequence[np.ndarray]
    lags: int | tuple[range, ...]
    """The lags of each series; a number p stands for lags 1 to p of all."""

    def matrix(self) -> np.ndarray:
        """All columns at once, as (columns, rows)."""
        return np.hstack([block for _, block in self.stretches()])

    def stretches(self, spare: int = 0) -> Iterator[tuple[slice, np.ndarray]]:
        """Ranges of rows with their regressors, as (columns + spare, rows). The spare rows are not set."""
        for rows, past, places in self._pasts([]):
            block = np.empty((len(places) + spare, rows.stop - rows.start))
            _spread(past, places, np.ones(block.shape[1]), block)
            yield rows, block

    def gram(
        self,
        response: np.ndarray,
        precision: np.ndarray,
        extra: np.ndarray | None = None,
        resolution: float = 0.0,
    ) -> np.ndarray:
        """The weighted Gram matrix of the columns, the response and any extra series, about their means.

        ``resolution`` is the smallest variance that matters, over that of the largest column. Where it
        allows, a large matrix is summed in single precision, which takes half the time.
        """
        count, total = 0 if extra is None else len(extra), np.zeros(0)
        width = len(self._layout(1)[0]) + count + 1
        single = width**2 * len(response) > _COSTLY and _ROUNDING * len(response) < resolution
        roots = np.sqrt(precision, dtype=np.float32 if single else float)
        for rows, past, places in self._pasts([response], count):
            block = np.empty((width, rows.stop - rows.start), roots.dtype)
            _spread(past, places, roots[rows], block)
            if extra is not None:
                np.multiply(extra[:, rows], roots[rows], out=block[len(places) : -1])
            block[-1] = roots[rows]
            product = block @ block.T
            total = np.add(total, product, out=total) if rows.start else product.astype(float, copy=False)
        if single:
            total[np.diag_indices(width - 1)] *= 1 + _ROUNDING
        gram = centred(total, NUGGET)
        gram[-1 - count, -1 - count] += RESPONSE_NUGGET * total[-1, -1]
        return gram

    def outputs(self, coef: np.ndarray) -> np.ndarray:
        """The output of each set of coefficients (sets, columns), as (sets, rows)."""
        flat = np.ascontiguousarray(coef.reshape(len(coef), -1), np.float64)
        result = np.empty((len(coef), len(self.series[0])), np.float32 if len(coef) > 1 else np.float64)
        for rows, past, places in self._pasts([]):
            result[:, rows] = _filter(past, places, flat, rows.stop - rows.start)
        return result

    def _layout(self, unlagged: int) -> tuple[np.ndarray, int]:
        lags = self.lags if isinstance(self.lags, tuple) else (range(1, self.lags + 1),) * len(self.series)
        return _places(lags + (range(1),) * unlagged)

    def _pasts(
        self, unlagged: list[np.ndarray], further: int = 0
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Ranges of rows, all series over each with their history, and each column's (series, first row)."""
        (places, reach), series = self._layout(len(unlagged)), [*self.series, *unlagged]
        for rows in stretches(len(series[0]), len(places) + further):
            early = max(reach - rows.start, 0)
            past = np.empty((len(series), reach + rows.stop - rows.start))
            past[:, :early], part = 0, slice(rows.start + early - reach, rows.stop)
            for row, each in zip(past[:, early:], series, strict=True):
                row[:] = each[part]
            yield rows, past, places


def stretches(rows: int, columns: int, fewest: int = _FEWEST_ROWS) -> list[slice]:
    """Equal ranges of rows, each of which stays in the processor's cache."""
    count = -(-rows // max(_CELLS // columns, fewest))
    return [slice(rows * part // count, rows * (part + 1) // count) for part in range(count)]


@lru_cache(maxsize=1024)
def _places(lags: tuple[range, ...]) -> tuple[np.ndarray, int]:
    reach = max(each[-1] for each in lags)
    return np.array([(series, reach - lag) for series, each in enumerate(lags) for lag in each]), reach


@compiled
def _spread(past: np.ndarray, places: np.ndarray, roots: np.ndarray, block: np.ndarray) -> None:
    for column in range(len(places)):
        source, out = past[places[column, 0], places[column, 1] :], block[column]
        for t in range(len(roots)):
            out[t] = source[t] * roots[t]


@compiled
def _filter(past: np.ndarray, places: np.ndarray, coef: np.ndarray, rows: int) -> np.ndarray:
    outputs = np.zeros((len(coef), rows))
    for which in range(len(coef)):
        out = outputs[which]
        for column in range(len(places)):
            source, weight = past[places[column, 0], places[column, 1] :], coef[which, column]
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
