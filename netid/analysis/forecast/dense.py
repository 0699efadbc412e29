"""A second opinion for short records: a dense autoregression of the levels, shrunk toward a random walk.

A graph takes decisions: this pair is linked and that one is not, this channel has a trend or a logarithm.
On a short record many are close calls, and a forecast does better by averaging over them. So each
channel's change is also regressed on the last levels and changes of itself and its neighbours, under a
prior like Litterman's whose tightness is averaged over by the marginal likelihood. The two
forecasts are then pooled.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from scipy.ndimage import convolve1d
from scipy.special import expit, softmax

from netid.analysis.common.dynamics import Dynamics
from netid.analysis.forecast.history import History
from netid.network.result import Network

_EVEN_ROWS = 400  # the length of record at which the two start with equal weights
_ROWS = (24, 3 * _EVEN_ROWS)  # fewer cannot fit it; with more, its weight would start under a tenth
_CHANGES = 4  # lags: a year of quarters
_NEIGHBOURS = 7  # in a record with more other channels than this, only parents are taken
# Prior deviations of a first lag, own and another's; and of a level, over that. Later lags get 1 / lag of it.
_TIGHTNESS = np.array(list(product((0.1, 0.2, 0.4), (0.001, 0.04, 0.1, 0.25), (0.03, 0.1, 0.3, 2.0))))
_VOLATILITY = 0.9 ** np.abs(np.arange(-50, 51))  # a row's variance is that of about twenty around it,
_CALMEST = 0.1  # and this share of the record's
_LOWEST = 0.5  # of its least value so far: a floor for a channel that has a logarithm


class DenseOpinion:
    """Its forecasts from the origins in rows ``first`` and later, one horizon after another."""

    def __init__(self, network: Network, history: History, first: int) -> None:
        self.history, self.first = history, first
        count, rows = history.levels.shape
        self.logged = np.array([transform.log for transform in history.transforms])
        self.slopes = np.array([[t.baselines[0].slope if t.baselines else 0.0] for t in history.transforms])
        self.levels = history.levels - history.levels[:, -1:] + self.slopes * np.arange(1 - rows, 1)
        self.levels[self.logged] = np.expm1(self.levels[self.logged])
        self.scales = np.diff(self.levels).std(axis=1)
        self.active = np.array([not each.set_aside for each in history.transforms]) & (self.scales > 0)
        self.active &= np.isfinite(history.measured).sum(axis=1) >= max(_ROWS[0], rows / 2)
        self.prior = 2 * np.log(_EVEN_ROWS / max(rows, network.rows))
        matrix, intercept = sparse.lil_array((count, (_CHANGES + 1) * count)), np.zeros(count)
        self.optimism, places = np.ones(count), {name: place for place, name in enumerate(network)}
        for target, node in enumerate(network.nodes.values()):
            matrix[target, _CHANGES * count + target] = 1
            if self.active[target]:
                few = self.active.sum() <= _NEIGHBOURS + 1
                others = np.flatnonzero(self.active).tolist() if few else [places[n] for n in node.parents]
                others = [each for each in others if each != target and self.active[each]][:_NEIGHBOURS]
                coef, intercept[target], self.optimism[target] = self._fit([target, *others])
                matrix[target, np.add.outer([target, *others], count * np.arange(_CHANGES + 1)).ravel()] = (
                    coef
                )
        self.dynamics = Dynamics(sparse.csr_array(matrix), intercept, self.scales, np.zeros((0, 0)))

    @staticmethod
    def suits(network: Network, history: History) -> bool:
        return _ROWS[0] <= len(history.positions) and max(len(history.positions), network.rows) <= _ROWS[1]

    def _fit(self, sources: list[int]) -> tuple[np.ndarray, float, float]:
        """The first source's filters on the levels, oldest lag first; its intercept; and its optimism."""
        windows = sliding_window_view(self.levels[sources], _CHANGES + 2, axis=1)
        to_columns = np.eye(_CHANGES + 1) - np.eye(_CHANGES + 1, k=1)  # changes, then the last level
        to_columns = np.column_stack([-to_columns.T[:, :-1], np.eye(_CHANGES + 1)[:, -1]])
        design = np.hstack(list(windows[:, :, :-1] @ to_columns / self.scales[sources, None, None]))
        change = (windows[0, :, -1] - windows[0, :, -2]) / self.scales[sources[0]]
        known = np.isfinite(self.history.measured[sources[0], _CHANGES + 1 :])
        squares = known * (change - change[known].mean()) ** 2
        nearby = [convolve1d(each, _VOLATILITY, mode="constant") for each in (squares, 1.0 * known)]
        weights = known / (nearby[0] / (nearby[1] + 1e-300) + _CALMEST)
        weights /= np.exp(np.log(weights[known]).mean())
        means, mean = weights @ design / weights.sum(), weights @ change / weights.sum()
        design, change = (design - means) * np.sqrt(weights)[:, None], (change - mean) * np.sqrt(weights)

        own, other, level = _TIGHTNESS.T[:, :, None, None]
        by_lag = np.where(np.arange(_CHANGES + 1) < _CHANGES, 1 / np.arange(_CHANGES, -1, -1).clip(1), level)
        spread = (np.where(np.arange(len(sources))[:, None] == 0, own, other) * by_lag).reshape(len(own), -1)
        gram, cross = design.T @ design, design.T @ change
        precision = np.eye(len(gram)) + spread[:, :, None] * gram * spread[:, None]
        coefs = spread * np.linalg.solve(precision, (spread * cross)[..., None])[..., 0]
        left = np.maximum(change @ change - coefs @ cross, 1e-12)
        chances = softmax(-0.5 * (np.linalg.slogdet(precision)[1] + known.sum() * np.log(left)))
        coef = chances @ coefs
        share = min((len(gram) + 1 - np.trace(np.linalg.inv(precision[chances.argmax()]))) / known.sum(), 0.5)
        filters = (
            coef.reshape(len(sources), -1)
            @ to_columns.T
            * self.scales[sources[0]]
            / self.scales[sources, None]
        )
        filters[0, -1] += 1
        return (
            filters.ravel(),
            (mean - means @ coef) * self.scales[sources[0]],
            np.sqrt((1 + share) / (1 - share)),
        )

    def _as_levels(self, row: np.ndarray, horizon: int) -> np.ndarray:
        """With the network's trends and logarithms. There a mean lies half a variance above its median."""
        levels, own = row.copy(), self.levels[self.logged]
        logs = np.log(np.maximum(1 + row[self.logged], _LOWEST * (1 + own.min(axis=1, keepdims=True))))
        errors = np.log1p(own[:, self.first + horizon :]) - logs[:, :-horizon]
        levels[self.logged] = logs - np.median(errors**2, axis=1, keepdims=True) / 2
        return levels + self.history.levels[:, -1:] - self.slopes * (np.arange(1 - row.shape[1], 1) + horizon)

    def shifts(self, paths: Iterator[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each of the network's ``paths`` (channels, origins), and what pooling adds to it.

        The weights follow the errors at that horizon. Their odds are tempered from rows to the root of rows,
        since neither model is true.
        """
        history, padded = self.history, np.pad(self.levels, ((0, 0), (_CHANGES, 0)), mode="edge")
        origins = self.levels.shape[1] - self.first
        past = np.array([padded[:, self.first + lag :][:, :origins] for lag in range(_CHANGES + 1)])
        for horizon, (sparse_path, row) in enumerate(zip(paths, self.dynamics.run(past), strict=False), 1):
            dense_path, outcome = self._as_levels(row, horizon), history.measured[:, self.first + horizon :]
            sizes = [
                optimism * np.nansum(np.abs(outcome - path[:, :-horizon]), axis=1) + 1e-300
                for path, optimism in ((sparse_path, history.optimism), (dense_path, self.optimism))
            ]
            independent = np.isfinite(outcome).sum(axis=1) / horizon
            weight = self.active * expit(
                self.prior + np.sqrt(independent) * (np.log(sizes[0]) - np.log(sizes[1]))
            )
            yield sparse_path, weight[:, None] * (dense_path - sparse_path)
