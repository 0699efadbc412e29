"""Evidence must hold up through the record, not rest on a few stretches of it."""

import numpy as np

from netid.compiled import compiled


@compiled
def inflation(outputs: np.ndarray, residuals: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """By what factor the model overstates the evidence for each source; at least 1.

    ``outputs`` (sources, rows) is what each source alone adds to the prediction. Under the model,
    its products with the residuals are independent from row to row. Where their sums over blocks
    of rows scatter more than that (a cluster-robust variance), the evidence is worth so much less.
    """
    rows, noise, used = len(residuals), 0.0, 0
    for t in range(rows):
        noise += precision[t] * residuals[t] ** 2
        used += precision[t] > 0
    worst, products, expected = np.ones(len(outputs)), np.zeros(rows + 1), np.zeros(rows + 1)
    for source in range(len(outputs)):
        mean = 0.0
        for t in range(rows):
            mean += precision[t] * outputs[source, t] / used
        for t in range(rows):  # running sums
            output = outputs[source, t] - mean
            products[t + 1] = products[t] + precision[t] * output * residuals[t]
            expected[t + 1] = expected[t] + precision[t] * output**2 * (noise / used)
        for count in (12, 40, 160, rows):
            if count == rows or 4 * count <= rows:
                worst[source] = max(worst[source], _excess(products, expected, count))
    return worst


@compiled
def _excess(products: np.ndarray, expected: np.ndarray, count: int) -> float:
    """The scatter of so many blocks over what the model expects, less two standard errors."""
    total, size = expected[-1] + 1e-150, (len(products) - 1) / count
    scatter = between = concentration = last = 0.0
    start = 0
    for block in range(count):
        stop = int((block + 1) * size + 1e-6)
        sum_ = products[stop] - products[start]
        scatter += sum_**2
        between += (sum_ - last) ** 2 * (block > 0)
        concentration += (expected[stop] - expected[start]) ** 2
        start, last = stop, sum_
    concentration = min(concentration / total**2, 0.9)
    # The scatter between neighbours leaves out a link's slow changes of strength.
    return min(scatter, 0.55 * between) / (total * (1 - concentration) * (1 + 2 * np.sqrt(2 * concentration)))


def temper(log_ratios: np.ndarray, factor: float) -> np.ndarray:
    """Divide the part of the log_ratios that comes from the fit, leaving the usual price of a filter."""
    return np.minimum((log_ratios + 3) / factor - 3, log_ratios)
