"""Choosing the few series whose present and past best reconstruct a set of targets. Arrays only."""

from collections.abc import Sequence

import numpy as np

from netid.regression.kernels import Kernel
from netid.regression.lags import Design

FOLDS = 5
SEARCH_RIDGE = 1e-4  # per row, on series of variance 1
# Each fold is held out against all the others, and the last three also against the past alone, as in use.
SPLITS = [([other for other in range(FOLDS) if other != fold], fold) for fold in range(FOLDS)]
SPLITS += [(list(range(fold)), fold) for fold in range(2, FOLDS)]
_STARTS = 4
_MOST_SWAPPED = 12  # a larger set is left as the greedy search found it


def regressors(series: np.ndarray, lags: int) -> np.ndarray:
    """A constant, then lags 0 to ``lags`` of each series (series, rows), as (columns, rows)."""
    present_and_past = Design(list(series), (range(lags + 1),) * len(series))
    return np.vstack([np.ones(series.shape[1]), present_and_past.matrix()])


def penalty(count: int, lags: int) -> np.ndarray:
    """The precision of each column of :func:`regressors`: none for the constant, more for later lags."""
    variances = Kernel("diagonal", 0.1 ** (1 / (lags + 1))).matrix(lags + 1).diagonal()
    return np.append(0, np.tile(variances[0] / variances, count))


def shortlist(series: np.ndarray, targets: np.ndarray, size: int) -> list[int]:
    """The first picks of a greedy search on the present values alone, which needs only their covariance."""
    among, cross = series @ series.T, series @ targets.T
    floor, picked = 1e-3 * series.shape[1], list[int]()
    for _ in range(size):
        gains = np.einsum("ij,ij->i", cross, cross) / (among.diagonal() + floor)
        gains[picked] = -1
        picked.append(best := int(gains.argmax()))
        slope = among[best] / (among[best, best] + floor)
        cross -= np.outer(slope, cross[best])
        among -= np.outer(slope, among[best])
    return picked


class SubsetSearch:
    """Cross-validated errors of sets of series, from the Gram matrices of each fold of rows."""

    def __init__(
        self, series: np.ndarray, targets: np.ndarray, folds: Sequence[np.ndarray], lags: int
    ) -> None:
        self.count, self.width = len(series), lags + 1
        size = 1 + self.count * self.width
        self.held, self.held_cross = np.zeros((FOLDS, size, size)), np.zeros((FOLDS, size, len(targets)))
        self.energy = sum(float(np.square(targets[:, folds[fold]]).sum()) for _, fold in SPLITS)
        for fold, rows in enumerate(folds):
            for part in np.array_split(rows, len(rows) * size // (1 << 22) + 1):
                start = part[0] - lags
                columns = regressors(series[:, start : part[-1] + 1], lags)[:, part - start]
                self.held[fold] += columns @ columns.T
                self.held_cross[fold] += columns @ targets[:, part].T
        self.fit = np.array([self.held[fitted].sum(axis=0) for fitted, _ in SPLITS])
        self.fit[:, range(size), range(size)] += SEARCH_RIDGE * self.fit[:, :1, 0] * penalty(self.count, lags)
        self.fit_cross = np.array([self.held_cross[fitted].sum(axis=0) for fitted, _ in SPLITS])
        self._known: dict[frozenset[int], np.ndarray] = {}

    def errors(self, chosen: Sequence[int]) -> np.ndarray:
        """The held-out error, as a share of the targets' variance, with each other series added to these."""
        if frozenset(chosen) not in self._known:
            total = self.energy + np.sum(
                [self._changes(split, chosen) for split in range(len(SPLITS))], axis=0
            )
            total[list(chosen)] = np.inf
            self._known[frozenset(chosen)] = total / self.energy
        return self._known[frozenset(chosen)]

    def _changes(self, split: int, chosen: Sequence[int]) -> np.ndarray:
        """What one split's sum of squares gains. The chosen columns are first taken out of all others."""
        base = np.append(0, np.add.outer(1 + self.width * np.array(chosen, int), np.arange(self.width)))
        fit, held, held_cross = (
            self.fit[split],
            self.held[SPLITS[split][1]],
            self.held_cross[SPLITS[split][1]],
        )
        inverse, inner = np.linalg.inv(fit[np.ix_(base, base)]), held[np.ix_(base, base)]
        coef, slopes = inverse @ self.fit_cross[split, base], fit[1:, base] @ inverse
        missed = held_cross[base] - inner @ coef
        beyond = held[1:, base] - slopes @ inner

        def grouped(matrix: np.ndarray) -> np.ndarray:
            return matrix.reshape(self.count, self.width, -1)

        def diagonal(matrix: np.ndarray) -> np.ndarray:
            return np.einsum("aiaj->aij", matrix[1:, 1:].reshape(self.count, self.width, self.count, -1))

        across = grouped(slopes).transpose(0, 2, 1)
        spread = diagonal(fit) - grouped(fit[1:, base]) @ across + 1e-9 * fit[0, 0] * np.eye(self.width)
        weights = np.linalg.inv(spread) @ grouped(self.fit_cross[split, 1:] - fit[1:, base] @ coef)
        held_spread = diagonal(held) - (grouped(held[1:, base]) @ across).transpose(0, 2, 1)
        held_spread -= grouped(beyond) @ across
        reach = grouped(held_cross[1:] - held[1:, base] @ coef - slopes @ missed)
        added = np.einsum("aij,aij->a", weights, held_spread @ weights - 2 * reach)
        return added - np.sum(coef * (held_cross[base] + missed))

    def choose(self, count: int, kept: Sequence[int]) -> list[int]:
        """Add series greedily to those ``kept``, then exchange one at a time while that helps.

        Small sets are searched from several first picks. The result is in the order of usefulness.
        """
        if len(kept) == count or count - len(kept) > _MOST_SWAPPED:
            return self._extend(kept, count, range(self.count))
        firsts = np.argsort(self.errors(kept), kind="stable")[: min(_STARTS, self.count - len(kept))]
        sets = [self._extend([*kept, int(first)], count, range(self.count)) for first in firsts]
        best = min((self._exchange(chosen, len(kept)) for chosen in sets), key=self._error)
        return self._extend(kept, count, best)

    def _error(self, chosen: Sequence[int]) -> float:
        return float(self.errors(chosen[:-1])[chosen[-1]])

    def _extend(self, start: Sequence[int], count: int, among: Sequence[int]) -> list[int]:
        chosen = list(start)
        while len(chosen) < count:
            chosen.append(among[int(self.errors(chosen)[list(among)].argmin())])
        return chosen

    def _exchange(self, chosen: list[int], kept: int) -> list[int]:
        unchanged = 0
        while unchanged < len(chosen) - kept:
            leaving = chosen.pop(kept)
            errors = self.errors(chosen)
            better = errors.min() < errors[leaving] - 1e-7
            chosen.append(int(errors.argmin()) if better else leaving)
            unchanged = 1 if better else unchanged + 1
        return chosen
