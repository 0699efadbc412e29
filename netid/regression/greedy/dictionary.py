"""The shapes and scales that the greedy search tries, packed for compiled code."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

_WEAKEST = 24.0  # signal energy in noise variances; a lower floor lets noise pass as weak links
_STRONGEST, _USUAL = 4.0, 9  # so many scales lie between the weakest link and one of this power
_LOUD = (30.0, 300.0, 1e4, 1e7)  # for nearly exact relations
_LOUD_PRIOR = 0.2  # against a usual scale
_RANK_CUT = 0.003  # the share of a kernel's variance that a direction needs, to be worth its cost
_SILENT = 1e-4  # a lag with less of the largest prior variance is outside the kernel's support

SCALE_PRIOR = np.append(np.ones(_USUAL), [_LOUD_PRIOR] * len(_LOUD)) / (_USUAL + _LOUD_PRIOR * len(_LOUD))


class Shapes(NamedTuple):
    """Kernel factors: shape s is ``basis[bounds[s]:bounds[s + 1]]``, transposed and padded with zeros."""

    basis: np.ndarray
    bounds: np.ndarray
    support: np.ndarray
    """For each row of ``basis``, the first column that it touches and the one after the last.

    They are unsigned, so that compiled loops need not allow for negative indices.
    """


def pack(factors: Sequence[np.ndarray]) -> Shapes:
    """Pack factors of shape (columns, rank), which may differ in both."""
    bounds = np.cumsum([0, *(factor.shape[1] for factor in factors)])
    basis = np.zeros((bounds[-1], max(map(len, factors))))
    for first, factor in zip(bounds, factors, strict=False):
        basis[first : first + factor.shape[1], : len(factor)] = factor.T
    touched = basis != 0
    support = np.column_stack([touched.argmax(axis=1), basis.shape[1] - touched[:, ::-1].argmax(axis=1)])
    return Shapes(basis, bounds, support.astype(np.uint32))


@lru_cache(maxsize=256)
def scales(rows: float) -> np.ndarray:
    """The ratios of a link's power to the noise's that are tried."""
    return np.concatenate([np.geomspace(min(_WEAKEST / rows, 1.0), _STRONGEST, _USUAL), _LOUD])


def low_rank(factor: np.ndarray) -> np.ndarray:
    """A kernel's factor without the directions that hardly count, scaled to trace 1."""
    variance = (factor**2).sum(axis=1)
    vectors, values, _ = np.linalg.svd(factor, full_matrices=False)
    kept = (vectors * values)[:, values**2 > _RANK_CUT * variance.sum()]
    kept[variance < _SILENT * variance.max()] = 0
    return kept / np.linalg.norm(kept)
