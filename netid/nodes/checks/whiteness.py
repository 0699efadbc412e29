"""The test of a model's residuals: their autocorrelation, and the degrees of freedom that the fit takes."""

import numpy as np

from netid.nodes.response import through
from netid.preparation.standards import MANY

CHECKED_LAGS = 20  # or a quarter of a short record, as Box and Jenkins advise


def residual_autocorrelation(residuals: np.ndarray) -> np.ndarray:
    """From lag 1."""
    products = np.correlate(
        np.append(residuals, np.zeros(min(CHECKED_LAGS, int(MANY * len(residuals))))), residuals
    )
    return products[1:] / (products[0] + 1e-300)


def fitted_parameters(
    own: np.ndarray, covariance: np.ndarray | None, autocorrelation: np.ndarray, rows: int
) -> float:
    """By how much fitting ``own`` lowers the mean of the Box-Pierce statistic: p for a least-squares AR(p).

    An error d in the filter moves the autocorrelations by X d, where X holds the delayed responses to the
    channel's own shock, so the fit takes ``rows * trace(X covariance X')`` (Box and Pierce 1970). A shrunk
    filter takes less than its number of lags. Without a posterior ``covariance``, that is the number of
    lags, less the part of the statistic that the fit left in the span of X.
    """
    checked = len(autocorrelation)
    lags = np.flatnonzero(own[:checked])
    if not len(lags):
        return 0.0
    gaps = np.arange(checked)[:, None] - lags
    slopes = np.where(gaps >= 0, through(own, np.ones(1), checked)[gaps], 0)
    if covariance is None:
        taken = len(lags) - rows * np.sum((autocorrelation @ np.linalg.qr(slopes)[0]) ** 2)
    else:
        taken = rows * np.sum(slopes @ covariance[np.ix_(lags, lags)] * slopes)
    return float(np.clip(taken, 0, len(lags)))
