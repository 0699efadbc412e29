"""What the channels share without any of them causing it: unmeasured drivers and common shocks.

Both show as large eigenvalues of the correlation matrix of the residuals. A measured hub or a dense
network leaves none, since its links explain what it shares.
"""

from collections.abc import Sequence

import numpy as np

from netid.nodes.examine import Finding
from netid.nodes.weights import innovations
from netid.preparation.prepare import Prepared

_MAX_FACTORS = 8
_LEAK = 0.35  # the share of a missed link's z-score that may pass to another channel with its shocks


def unit_rows(series: Sequence[np.ndarray]) -> np.ndarray:
    """Series as rows of norm 1 in single precision, outliers clipped."""
    rows = np.empty((len(series), len(series[0])), np.float32)
    for row, values in zip(rows, series, strict=True):
        bound = 5 * np.linalg.norm(values) / np.sqrt(max(np.count_nonzero(values), 1))
        np.clip(values, -bound, bound, out=row)
        row /= np.linalg.norm(row) + 1e-30
    return rows


def shared_directions(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of ``rows @ rows.T`` beyond what chance gives, and their vectors as columns."""
    channels, length = rows.shape
    if channels <= 200:
        values, vectors = np.linalg.eigh((rows @ rows.T).astype(float))
    else:  # subspace iteration, from a start that does not depend on the order of the channels
        basis = np.random.default_rng(0).standard_normal((length, 3 * _MAX_FACTORS), np.float32)
        for _ in range(4):
            vectors = np.linalg.qr(rows @ basis)[0]
            basis = rows.T @ vectors
        values, rotation = np.linalg.eigh((basis.T @ basis).astype(float))
        vectors = vectors @ rotation
    used = max(np.count_nonzero(rows) / channels, 1)
    kept = np.flatnonzero(values > 1.1 * (1 + np.sqrt(channels / used)) ** 2)[::-1][:_MAX_FACTORS]
    return values[kept], vectors[:, kept]


def common_shocks(findings: Sequence[Finding]) -> list[np.ndarray | None]:
    """For each target, the part of its residual that the others' residuals in the same row show.

    It is noise to every link, so taking it out of the target finds weaker ones.
    """
    rows = unit_rows([finding.residuals for finding in findings])
    values, vectors = shared_directions(rows)
    if not len(values) or len(rows) < 4:
        return [None] * len(findings)
    # In a factor model the precision matrix is diag(1 / own) - spread @ spread.T.
    rest = (len(rows) - values.sum()) / max(len(rows) - len(values), 1)
    loadings = vectors * np.sqrt(np.maximum(values - rest, 0))
    own = np.maximum(1 - (loadings**2).sum(axis=1), 0.02)[:, None]
    inner = np.linalg.cholesky(np.eye(len(values)) + loadings.T @ (loadings / own))
    spread = np.linalg.solve(inner, (loadings / own).T).T.astype(np.float32)
    mixed, shocks = spread.T @ rows, []
    for place, finding in enumerate(findings):
        pull = spread @ spread[place]
        shock = spread[place] @ mixed - pull[place] * rows[place]
        shock *= finding.residuals != 0
        slope = max(shock @ rows[place], 0) / (shock @ shock + 1e-30)
        left = np.sqrt(max(1 - slope * (shock @ rows[place]), 1e-6))
        slope *= min(1, _LEAK * left / (slope * np.abs(np.delete(pull, place)).max() + 1e-30))
        shocks.append((shock * (slope * (finding.residuals @ rows[place]))).astype(np.float32))
    return list(shocks)


def driver_factors(prepared: Prepared, findings: Sequence[Finding]) -> np.ndarray:
    """Stand-ins for unmeasured drivers: the principal components of the channels' innovations.

    They compete with the channels in each regression, so an edge must explain what they cannot.
    """
    rows = unit_rows([innovations(prepared.values[f.target]) * prepared.measured(f.target) for f in findings])
    values, vectors = shared_directions(rows)
    return ((vectors * np.sqrt(rows.shape[1] / values)).T.astype(np.float32) @ rows).astype(float)
