"""Shocks that channels share within one sample."""

from collections.abc import Sequence

import numpy as np

from netid.network.unmeasured.components import shared_directions, unit_rows
from netid.network.unmeasured.factors import TWINS
from netid.nodes.task import Selection
from netid.preparation.standards import SLIGHT

_LEAK = 0.15  # the share of a missed link's z-score that may pass to another channel with its shocks


def common_shocks(selections: Sequence[Selection]) -> list[np.ndarray | None]:
    """For each target, the part of its residual that the others' residuals in the same row show.

    It is noise to every link, so taking it out of the target finds weaker ones.
    """
    series = [
        selection.residuals if selection.innovations is None else selection.innovations
        for selection in selections
    ]
    rows = unit_rows(series)
    values, vectors = shared_directions(rows)
    if not len(values) or len(rows) <= TWINS:
        return [None] * len(selections)
    # In a factor model the precision matrix is diag(1 / own) - spread @ spread.T.
    rest = (len(rows) - values.sum()) / max(len(rows) - len(values), 1)
    loadings = vectors * np.sqrt(np.maximum(values - rest, 0))
    own = np.maximum(1 - (loadings**2).sum(axis=1), SLIGHT)[:, None]
    inner = np.linalg.cholesky(np.eye(len(values)) + loadings.T @ (loadings / own))
    spread = np.linalg.solve(inner, (loadings / own).T).T.astype(np.float32)
    mixed, shocks = spread.T @ rows, []
    for place, selection in enumerate(selections):
        pull = spread @ spread[place]
        shock = spread[place] @ mixed - pull[place] * rows[place]
        shock *= selection.used
        slope = max(shock @ rows[place], 0) / (shock @ shock + 1e-30)
        left = np.sqrt(max(1 - slope * (shock @ rows[place]), 1e-6))
        slope *= min(1, _LEAK * left / (slope * np.abs(np.delete(pull, place)).max() + 1e-30))
        shocks.append((shock * (slope * (series[place] @ rows[place]))).astype(np.float32))
    return list(shocks)
