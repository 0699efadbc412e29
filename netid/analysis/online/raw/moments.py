"""The sums of a stream at one moment, as the standardised regressions that a batch fit would pose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from netid.nodes.precision import MIN_ROWS
from netid.preparation.fill import LONGEST_MEMORY
from netid.regression.lags import centred
from netid.terms.term import Term

_ROUNDING = 1e-12  # of a mean square: a variance below it is none


class Moments:
    """A copy that later rows do not change.

    Attributes
    ----------
    rows : (channels,) for each target, the count of equally weighted rows that would tell as much (Kish's)
    centers, scales : (channels,) means and standard deviations
    enough, varies : (channels,) whether a channel has rows enough for a fit, and whether it varies in them
    correlation : of all lags, then all channels
    """

    def __init__(
        self,
        total: np.ndarray,
        missed: Mapping[int, np.ndarray],
        squares: np.ndarray,
        offsets: np.ndarray,
        lags: int,
    ) -> None:
        channels, weight = len(offsets), total[-1, -1]
        self.lags, self._lagged = lags, channels * lags
        self._places = np.arange(self._lagged).reshape(channels, lags)
        weights = weight - np.array([missed[i][-1, -1] if i in missed else 0.0 for i in range(channels)])
        self.rows = np.where((weights > 1e-6) & (squares > 1e-9), weights**2 / np.maximum(squares, 1e-9), 0)
        self.enough = self.rows >= max(MIN_ROWS + 2, lags)
        now = slice(self._lagged, -1)
        means, powers = np.stack([total[-1, now], total.diagonal()[now]]) / (weight or 1)
        self.varies = powers - means**2 > _ROUNDING * powers
        self.centers, self.scales = offsets + means, np.sqrt(np.where(self.varies, powers - means**2, 1))

        def by_column(values: np.ndarray) -> np.ndarray:
            return np.concatenate([np.repeat(values, lags), values])

        units = by_column(self.usable / self.scales)

        def standardised(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            if not self.enough.any():
                return np.zeros((len(units), len(units))), units
            matrix = centred(sums)
            matrix *= units / sums[-1, -1]
            matrix *= units[:, None]
            return matrix, (sums[-1, :-1] / sums[-1, -1] - by_column(means)) * units

        self._shared = standardised(total)
        self._own = {i: standardised(total - lost) for i, lost in missed.items() if self.enough[i]}
        self.correlation = self._shared[0]
        self._work: np.ndarray | None = None

    @property
    def usable(self) -> np.ndarray:
        return self.enough & self.varies

    def of(self, target: int) -> "StreamStatistics":
        matrix, means = self._own.get(target, self._shared)
        return StreamStatistics(matrix, means, self._places, self._lagged + target, self.rows[target] - 1)

    def whole_gram(self, target: int) -> np.ndarray:
        """The Gram matrix of all channels' lags, in order, and the target. The next call may overwrite it."""
        size, matrix = self._lagged + 1, self._own.get(target, self._shared)[0]
        if target in self._own:
            work = matrix[:size, :size] * self.rows[target]
        else:
            work = self._work = matrix[:size, :size] * self.rows[target] if self._work is None else self._work
        column = matrix[self._lagged + target] * self.rows[target]
        work[-1] = work[:, -1] = column[:size]
        work[-1, -1] = column[self._lagged + target]
        return work

    def memory(self, channel: int) -> float:
        """The lag-one autocorrelation, from 0 to nearly 1."""
        return min(
            max(float(self.correlation[self._lagged + channel, channel * self.lags]), 0.0), LONGEST_MEMORY
        )


@dataclass(frozen=True, eq=False)
class StreamStatistics:
    """One target's share of the moments. Its terms are lags of channels."""

    correlation: np.ndarray
    column_means: np.ndarray
    places: np.ndarray
    """The column of each lag of each channel."""
    response: int
    rows: float

    def gram(self, terms: Sequence[Term]) -> np.ndarray:
        columns = self._columns(terms)
        return self.correlation[columns[:, None], columns] * (self.rows + 1)

    def means(self, terms: Sequence[Term]) -> np.ndarray:
        """Of the columns of `gram` in the target's rows, less the centers."""
        return self.column_means[self._columns(terms)]

    def _columns(self, terms: Sequence[Term]) -> np.ndarray:
        return np.append(self.places[[term.source for term in terms]], self.response)
