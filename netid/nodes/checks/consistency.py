"""Evidence must hold up through the record, not rest on a few stretches of it."""

import numpy as np

from netid.compiled import compiled, inner
from netid.preparation.standards import FEW

_BLOCKS = (12, 40, 160)  # the record is cut into so many, and into single rows
_BLOCK_ROWS = 4  # a shorter block says no more than single rows do
_LEVERAGE = 1 - 2 * FEW  # the most of the expected scatter that fitting is taken to have removed
# The scatter between neighbours is twice that about the mean; a little is allowed on top.
_NEIGHBOURS = 0.5 + FEW


@compiled
def inflation(effect: np.ndarray, errors: np.ndarray, precision: np.ndarray) -> float:
    """By what factor the model overstates the evidence for a source; at least 1.

    ``effect`` is what the source alone adds to the prediction. Under the model, its products with the
    errors are independent from row to row. Where their sums over blocks of rows scatter more than that (a
    cluster-robust variance), the evidence is worth so much less.
    """
    rows, noise, mean, used = len(errors), 0.0, 0.0, 0
    for t in range(rows):
        noise += precision[t] * errors[t] ** 2
        mean += precision[t] * effect[t]
        used += precision[t] > 0
    products, expected = np.zeros(rows + 1), np.zeros(rows + 1)
    for t in range(rows):  # running sums
        added = effect[t] - mean / used
        products[t + 1] = products[t] + precision[t] * added * errors[t]
        expected[t + 1] = expected[t] + precision[t] * added**2 * (noise / used)
    worst = max(1.0, _excess(products, expected, rows))
    for count in _BLOCKS:
        if _BLOCK_ROWS * count <= rows:
            worst = max(worst, _excess(products, expected, count))
    return worst


@inner
def _excess(products: np.ndarray, expected: np.ndarray, count: int) -> float:
    """The scatter of so many blocks over what the model expects, less two standard errors."""
    total, size = expected[-1] + 1e-150, (len(products) - 1) / count
    scatter = between = concentration = last = 0.0
    start = 0
    for block in range(count):
        stop = int((block + 1) * size + 1e-6)
        score = products[stop] - products[start]
        scatter += score**2
        between += (score - last) ** 2 * (block > 0)
        concentration += (expected[stop] - expected[start]) ** 2
        start, last = stop, score
    concentration = min(concentration / total**2, _LEVERAGE)
    # The scatter between neighbours leaves out a link's slow changes of strength.
    allowed = total * (1 - concentration) * (1 + 2 * np.sqrt(2 * concentration))
    return min(scatter, _NEIGHBOURS * between) / allowed
