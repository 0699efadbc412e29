"""Compiled algebra on small matrices, where a call to LAPACK would cost more than the work."""

import numpy as np

from netid.compiled import compiled


@compiled
def cholesky_in_place(matrix: np.ndarray, floor: float) -> None:
    """Overwrite the lower triangle with the Cholesky factor. No squared pivot falls below ``floor``."""
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = rest / matrix[j, j] if j < i else np.sqrt(max(rest, floor))


@compiled
def solve_lower(lower: np.ndarray, rows: np.ndarray) -> None:
    """Overwrite ``rows`` with ``inverse(lower) @ rows``."""
    for i in range(len(lower)):
        for j in range(i):
            weight = lower[i, j]
            for k in range(rows.shape[1]):
                rows[i, k] -= weight * rows[j, k]
        weight = 1 / lower[i, i]
        for k in range(rows.shape[1]):
            rows[i, k] *= weight


@compiled
def tridiagonalize(matrix: np.ndarray, size: int, work: np.ndarray) -> None:
    """Householder reduction of the leading block of a symmetric matrix, leaving its first axis fixed.

    Only the diagonal and the first superdiagonal hold the result.
    """
    for k in range(size - 2):
        rest, norm = range(np.uint32(k + 1), np.uint32(size)), 0.0  # unsigned indices are quicker
        for i in rest:
            norm += matrix[k, i] * matrix[k, i]
        if norm < 1e-280:
            continue
        head = -np.sqrt(norm) if matrix[k, k + 1] > 0 else np.sqrt(norm)
        beta = 1 / (norm - head * matrix[k, k + 1])
        matrix[k, k + 1] -= head
        bend = 0.0
        for i in rest:
            total = 0.0
            for j in rest:
                total += matrix[i, j] * matrix[k, j]
            work[i] = beta * total
            bend += work[i] * matrix[k, i]
        for i in rest:
            work[i] -= 0.5 * beta * bend * matrix[k, i]
        for i in rest:
            along, across = matrix[k, i], work[i]
            for j in rest:
                matrix[i, j] -= along * work[j] + across * matrix[k, j]
        matrix[k, k + 1] = head
