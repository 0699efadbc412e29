"""Two noisy readings of one quantity. Each helps to predict the other, and neither drives it."""

from collections.abc import Mapping

import numpy as np
from scipy.special import chdtrc

from netid.nodes.precision import usable_rows
from netid.preparation.prepared import Prepared
from netid.regression.lags import Design

_LAGS = 4
_LEVEL = 0.001  # of the test that their difference is noise
_TIED = 4.0  # deviations by which their shocks must correlate, as they do if both see the same change
_BALANCE = 0.25  # the least that either may weigh in that difference, against the other


def twin_readings(prepared: Prepared, linked: np.ndarray, residuals: Mapping[int, np.ndarray]) -> np.ndarray:
    """Of the pairs that are ``linked`` both ways, those with a difference that their past cannot predict."""
    twins = np.zeros(linked.shape, bool)
    for first, second in np.argwhere(np.triu(linked & linked.T)).tolist():
        products = (
            residuals[first] * residuals[second] * np.sign(prepared.values[first] @ prepared.values[second])
        )
        tied = products.sum() > _TIED * np.linalg.norm(products)
        twins[first, second] = twins[second, first] = tied and _differ_by_noise(prepared, first, second)
    return twins


def _differ_by_noise(prepared: Prepared, first: int, second: int) -> bool:
    """Bartlett's test of the smaller canonical correlation between the pair's present and its past."""
    pair, rows = (
        prepared.values[[first, second]],
        usable_rows(prepared, first, _LAGS) & usable_rows(prepared, second, _LAGS),
    )
    if rows.sum() < 10 * _LAGS:
        return False
    gram = Design(list(pair), _LAGS).gram(pair[0], rows, pair[1:])
    explained = gram[-2:, :-2] @ np.linalg.solve(gram[:-2, :-2], gram[:-2, -2:])
    whiten = np.linalg.inv(np.linalg.cholesky(gram[-2:, -2:]))
    squares, directions = np.linalg.eigh(whiten @ explained @ whiten.T)
    weights, statistic = (
        np.abs(directions[:, 0] @ whiten),
        -rows.sum() * np.log1p(-min(squares[0], 1 - 1e-12)),
    )
    return bool(
        weights.min() > _BALANCE * weights.max() and chdtrc(2 * _LAGS - 1, max(statistic, 0)) > _LEVEL
    )
