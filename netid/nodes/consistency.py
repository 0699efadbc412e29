"""Evidence must hold up through the record, not rest on a few stretches of it."""

import numpy as np

_BLOCKS = (12, 40, 160)


def inflation(outputs: np.ndarray, residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By what factor the model overstates the evidence for each source; at least 1.

    ``outputs`` (sources, rows) is what each source alone adds to the prediction. Under the model,
    its products with the residuals are independent from row to row. Where their sums over blocks
    of rows scatter more than that (a cluster-robust variance), the evidence is worth so much less.
    """
    rows = len(residuals)
    noise = weights @ residuals**2 / np.count_nonzero(weights)
    worst = np.ones(len(outputs))
    for source, output in enumerate(outputs):
        output = output - weights @ output / weights.sum()
        products, expected = weights * output * residuals, noise * weights * output**2
        for count in (*(count for count in _BLOCKS if 4 * count <= rows), rows):
            edges = np.arange(count) * rows // count
            sums, shares = np.add.reduceat(products, edges), np.add.reduceat(expected, edges)
            total = shares.sum() + 1e-300
            concentration = min((shares / total) @ (shares / total), 0.9)
            # The scatter between neighbours leaves out a link's slow changes of strength.
            ratio = min(sums @ sums, 0.55 * np.sum(np.diff(sums) ** 2)) / (total * (1 - concentration))
            worst[source] = max(worst[source], ratio / (1 + 2 * np.sqrt(2 * concentration)))
    return worst


def temper(drops: np.ndarray, factor: float) -> np.ndarray:
    """Divide the part of the drops that comes from the fit, leaving the usual price of a filter."""
    return np.minimum((drops + 3) / factor - 3, drops)
