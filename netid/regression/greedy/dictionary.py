"""The shapes and scales that the greedy search tries for a filter, and their starting prior."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from netid.regression.kernels import Kernel

_DECAYS = {
    "diagonal": (0.2, 0.5, 0.75, 0.9),
    "tc": (0.6, 0.8, 0.9),
    "ss2": (0.7, 0.85, 0.95),
    "dc": (0.5, 0.75, 0.9),
}
_SLOW_DECAY = 0.96
_SINGLE_LAG_SHARE = 0.4
_NEWS_SHARE = 0.05
_LEVEL_SHARE = 0.04  # for the last level; those further back get less
_LEVEL_LAGS = 4
_RANK_CUT = 0.003
_WEAKEST = 24.0  # signal energy in noise variances; a lower floor lets noise pass as weak links
_LOUD = (30.0, 300.0, 1e4)
_SCALE_PRIOR = np.array([1.0] * 9 + [0.2] * len(_LOUD)) / (9 + 0.2 * len(_LOUD))


class Shapes(NamedTuple):
    """Kernel factors packed for compiled code: shape s is ``basis[bounds[s]:bounds[s + 1]]``, transposed."""

    basis: np.ndarray
    bounds: np.ndarray
    support: np.ndarray
    """For each shape, the first column that it touches and the one after the last."""


def pack(factors: Sequence[np.ndarray]) -> Shapes:
    """Pack factors of shape (columns, rank)."""
    touched = [np.flatnonzero(np.abs(factor).max(axis=1) > 0) for factor in factors]
    return Shapes(
        np.ascontiguousarray(np.hstack(factors).T),
        np.cumsum([0, *(factor.shape[1] for factor in factors)]),
        np.array([(rows[0], rows[-1] + 1) for rows in touched]),
    )


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Kernels over a group of columns: ``lags`` of a series, ``news`` lags of its news, and its level."""

    lags: int
    news: int
    level: bool
    kernels: tuple[Kernel, ...]
    shapes: Shapes
    weights: np.ndarray
    """The starting prior of each shape."""

    @property
    def width(self) -> int:
        return self.lags + self.news + self.level

    @cached_property
    def by_level(self) -> np.ndarray:
        """Which shapes act through the level, as a column."""
        return np.array([[kernel.family == "level"] for kernel in self.kernels])

    def starting_prior(self) -> np.ndarray:
        """Prior weights, as (shapes, scales)."""
        return self.weights[:, None] * _SCALE_PRIOR


@lru_cache(maxsize=256)
def scales(rows: float) -> np.ndarray:
    """The ratios of a link's power to the noise's that are tried."""
    return np.concatenate([np.geomspace(min(_WEAKEST / rows, 1.0), 4.0, 9), _LOUD])


@lru_cache(maxsize=32)
def dictionary(
    lags: int, families: tuple[str, ...] | None = None, level: bool = False, news: int = 0
) -> Dictionary:
    """The dictionary of the given kernel families; by default diagonal, TC, delayed DC and single lags."""
    smooth = [
        Kernel(family, rho)
        for family in families or ("diagonal", "tc")
        if family != "lag"
        for rho in _DECAYS[family] + (_SLOW_DECAY,) * (lags > 20)
    ]
    weights = [1.0] * len(smooth)
    if families is None:
        delays = [delay for delay in (1, 3, *range(8, lags, 5)) if delay + 2 < lags]
        smooth += [Kernel("dc", 0.75, 0.8, delay) for delay in delays]
        weights += [min(1.0, 3 / delay) for delay in delays]
    single = [Kernel("lag", delay=delay) for delay in range(lags)] if "lag" in (families or ["lag"]) else []
    prior = np.concatenate(
        [
            _summing_to(weights, 1 - _SINGLE_LAG_SHARE),
            _summing_to(1 / np.arange(1, len(single) + 1), _SINGLE_LAG_SHARE),
        ]
    )
    factors = [
        np.pad(_low_rank(kernel.factor(lags)), ((0, news + level), (0, 0))) for kernel in smooth + single
    ]
    further = [Kernel("lag", delay=lags + column) for column in range(news)]
    factors += [kernel.factor(lags + news + level) for kernel in further]
    back = range(min(_LEVEL_LAGS, lags + 1) if level else 0, 0, -1)
    for lag in back:  # an earlier level is the last one less the changes since
        further.append(Kernel("level", delay=lag - 1))
        factors.append(np.concatenate([-np.ones(lag - 1), np.zeros(lags + news - lag + 1), [1]])[:, None])
    prior = np.concatenate([prior, [_NEWS_SHARE] * news, [_LEVEL_SHARE / lag for lag in back]])
    return Dictionary(lags, news, level, (*smooth, *single, *further), pack(factors), prior / prior.sum())


def _summing_to(weights: Sequence[float] | np.ndarray, total: float) -> np.ndarray:
    return np.asarray(weights) * total / max(np.sum(weights), 1.0)


def _low_rank(factor: np.ndarray) -> np.ndarray:
    variance = (factor**2).sum(axis=1)
    vectors, values, _ = np.linalg.svd(factor, full_matrices=False)
    kept = (vectors * values)[:, values**2 > _RANK_CUT * variance.sum()]
    kept[variance < 1e-4 * variance.max()] = 0
    return kept / np.linalg.norm(kept)
