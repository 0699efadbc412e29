"""Effects that pass through a third channel within one sample.

If A -> B -> C is faster than the sampling, some of A reaches C before the next row, and A helps to predict C.
That shortcut is at most about the product of the two links, so its weight is at most half of their weights'
product.
"""

from collections.abc import Mapping

import numpy as np

from netid.preparation.persistence import agreement
from netid.preparation.standards import CLEAR

_OCCAM = 7.0  # nats between a link's fit and its log-odds


def without_shortcuts(odds: np.ndarray, residuals: Mapping[int, np.ndarray], rows: float) -> np.ndarray:
    """The log-odds [source, target] of what each link has beyond its likeliest shortcut.

    They stay as they are unless most links tie the shocks of their ends, as in a record sampled too slowly.
    """
    linked, fits, result = odds > 0, np.nan_to_num(odds) + _OCCAM, odds.copy()
    pairs, fast = np.argwhere(linked).tolist(), np.zeros(odds.shape, bool)
    for source, target in pairs:
        fast[source, target] = abs(agreement(residuals[source] * residuals[target])) > CLEAR
    if fast.sum() <= len(pairs) / 2:
        return odds
    for source, target in pairs:
        between = fast[source] & linked[:, target]
        paths = np.array([fits[source, between], fits[between, target]])
        paths = paths[:, paths.min(axis=0) > fits[source, target]]
        expected = paths.prod(axis=0).max(initial=0) / rows
        beyond = max(np.sqrt(fits[source, target]) - np.sqrt(expected), 0) ** 2 - _OCCAM
        result[source, target] = beyond if beyond > 0 else np.expm1(beyond)  # still likelier than most pairs
    return result
