"""Principal components of many series."""

from collections.abc import Sequence

import numpy as np

from netid.preparation.standards import OUTLYING

_MAX_FACTORS = 8  # each is a nuisance in every regression
# Of more series, so many passes of subspace iteration are quicker than a full solution.
_DIRECT, _PASSES = 200, 4
_MARGIN = 1.3  # on how far chance spreads eigenvalues (Marchenko and Pastur), since tails are seldom Gaussian


def unit_rows(series: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """Series as rows of norm 1 in single precision, outliers clipped."""
    rows = np.array(series, np.float32)
    squares = np.vecdot(rows, rows) / np.maximum(np.count_nonzero(rows, axis=1), 1)
    bounds = OUTLYING * np.sqrt(squares, dtype=np.float32)[:, None]
    np.clip(rows, -bounds, bounds, out=rows)
    rows /= np.sqrt(np.vecdot(rows, rows))[:, None] + 1e-30
    return rows


def leading(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """At least ``count`` of the largest eigenvalues of ``rows @ rows.T``, rising, and their vectors."""
    if len(rows) <= max(_DIRECT, _PASSES * count):
        return np.linalg.eigh((rows @ rows.T).astype(float))
    # Subspace iteration, from a start that does not depend on the order of the channels.
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], count + 2 * _MAX_FACTORS), np.float32)
    for _ in range(_PASSES):
        vectors = np.linalg.qr(rows @ basis)[0]
        basis = rows.T @ vectors
    values, rotation = np.linalg.eigh((basis.T @ basis).astype(float))
    return values, vectors @ rotation


def shared_directions(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of ``rows @ rows.T`` beyond what chance gives, and their vectors as columns."""
    channels = len(rows)
    values, vectors = leading(rows, _MAX_FACTORS)
    used = max(np.count_nonzero(rows) / channels, 1)
    kept = np.flatnonzero(values > 1 + _MARGIN * ((1 + np.sqrt(channels / used)) ** 2 - 1))[::-1][
        :_MAX_FACTORS
    ]
    return values[kept], vectors[:, kept]
