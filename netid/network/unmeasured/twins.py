"""Two noisy readings of one quantity. Each helps to predict the other, and neither drives it."""

from collections.abc import Mapping

import numpy as np
from scipy.special import chdtrc

from netid.nodes.precision import usable_rows
from netid.preparation.persistence import agreement
from netid.preparation.prepared import Prepared
from netid.preparation.standards import MANY, MIN_VALUES, ORDER, SURE
from netid.regression.lags import Design

_LEVEL = 0.001  # of the test that their difference is noise
_BALANCE = MANY  # the least that either may weigh in that difference, against the other


def twin_readings(prepared: Prepared, linked: np.ndarray, residuals: Mapping[int, np.ndarray]) -> np.ndarray:
    """Of the pairs that are ``linked`` both ways, those with a difference that their past cannot predict."""
    twins = np.zeros(linked.shape, bool)
    for first, second in np.argwhere(np.triu(linked & linked.T)).tolist():
        sign = np.sign(prepared.values[first] @ prepared.values[second])
        tied = sign * agreement(residuals[first] * residuals[second]) > SURE  # both see the same change
        twins[first, second] = twins[second, first] = tied and _differ_by_noise(prepared, first, second)
    return twins


def _differ_by_noise(prepared: Prepared, first: int, second: int) -> bool:
    """Bartlett's test of the smaller canonical correlation between the pair's present and its past."""
    pair, rows = (
        prepared.values[[first, second]],
        usable_rows(prepared, first, ORDER) & usable_rows(prepared, second, ORDER),
    )
    if rows.sum() < MIN_VALUES * ORDER:
        return False
    gram = Design(list(pair), ORDER).gram(pair[0], rows, pair[1:])
    explained = gram[-2:, :-2] @ np.linalg.solve(gram[:-2, :-2], gram[:-2, -2:])
    whiten = np.linalg.inv(np.linalg.cholesky(gram[-2:, -2:]))
    squares, directions = np.linalg.eigh(whiten @ explained @ whiten.T)
    weights, statistic = (
        np.abs(directions[:, 0] @ whiten),
        -rows.sum() * np.log1p(-min(squares[0], 1 - 1e-12)),
    )
    return bool(
        weights.min() > _BALANCE * weights.max() and chdtrc(2 * ORDER - 1, max(statistic, 0)) > _LEVEL
    )
