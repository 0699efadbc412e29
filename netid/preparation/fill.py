"""Filling gaps from the past alone."""

import numpy as np

LONGEST_MEMORY = 0.9999  # below 1, so that the error of a filled value grows along a gap


def fill(series: np.ndarray, memory: float) -> tuple[np.ndarray, np.ndarray]:
    """Fill one run of a centred series: the last known value decays by ``memory`` each sample.

    Returns the filled series and the variance of each value's error, as a share of the series' own.
    """
    missing = np.isnan(series)
    doubt = np.zeros(len(series), np.float32)
    if not missing.any():
        return series, doubt
    rows = np.arange(len(series))
    last = np.maximum.accumulate(np.where(missing, -1, rows))[missing]
    kept = np.where(last >= 0, memory ** (rows[missing] - last), 0.0)
    filled = series.copy()
    filled[missing] = kept * np.nan_to_num(series[last])
    doubt[missing] = np.maximum(1 - kept**2, 1e-6)
    return filled, doubt
