"""Where the estimates of lambda and rho go as the record grows."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq, minimize
from scipy.special import logsumexp, softmax

from netid.errors import InputError
from netid.regression.kernels import Kernel
from netid.theory.orthogonal import orthogonal_lambda
from netid.theory.risk import whitened

EXAMPLES = {
    "sum": "0.7^k + 3 * 0.3^k",
    "difference": "0.7^k - 3 * 0.3^k",
    "oscillation": "0.7^k cos(pi k / 3)",
}


def example_response(name: str, size: int) -> np.ndarray:
    """One of the `EXAMPLES`, at the lags k = 1 to ``size``. Each has a dominant pole of modulus 0.7.

    Parameters
    ----------
    name
        "sum" or another key of ``EXAMPLES``.
    size
        The number of coefficients.

    Returns
    -------
    numpy.ndarray
        The coefficients, from lag 1.
    """
    if name not in EXAMPLES:
        raise InputError(f"name must be one of {', '.join(EXAMPLES)}; got {name!r}.")
    k = np.arange(1, size + 1)
    if name == "oscillation":
        return 0.7**k * np.cos(np.pi * k / 3)
    return 0.7**k + (3 if name == "sum" else -3) * 0.3**k


def lambda_limit(
    theta: ArrayLike, kernel: Kernel | None = None, gamma: float = 0.0, method: str = "pard"
) -> float:
    """The limit of one group's lambda under a fixed kernel and gamma.

    For PARD at gamma = 0 it is ``theta' K^-1 theta / size``. MKL's limit holds for orthogonal designs.

    Parameters
    ----------
    theta
        The true coefficients.
    kernel
        The prior shape of a group. None is the identity.
    gamma
        The penalty on lambda.
    method
        "pard" or "mkl".

    Returns
    -------
    float
        The value that lambda tends to as the record grows.
    """
    w = whitened(np.ravel(np.asarray(theta, float)), kernel)
    return float(orthogonal_lambda(w @ w, len(w), 0.0, gamma, method))


def shape_limit(theta: ArrayLike) -> tuple[float, float]:
    """The limits of the (rho, lambda) that minimise J, for the diagonal kernel, white input and gamma = 0.

    They solve ``sum_k theta_k^2 rho^-k ((size + 1) / 2 - k) = 0`` and ``lambda = mean_k theta_k^2 rho^-k``.

    Parameters
    ----------
    theta
        The true coefficients.

    Returns
    -------
    tuple of float
        The limits of rho and lambda.
    """
    response = np.ravel(np.asarray(theta, float))
    lag, middle = np.flatnonzero(response) + 1, (len(response) + 1) / 2
    if not (len(lag) and lag[0] < middle < lag[-1] and np.isfinite(response).all()):
        raise InputError("rho has a limit only if theta is finite, and nonzero in both halves of its lags.")
    log_energy = 2 * np.log(np.abs(response[lag - 1]))
    reach = np.ptp(log_energy) + 2 * math.log(len(response)) + 1
    log_rho = brentq(lambda x: softmax(log_energy - lag * x) @ lag - middle, -reach, reach, xtol=1e-14)
    return math.exp(log_rho), math.exp(logsumexp(log_energy - lag * log_rho)) / len(response)


def diagonal_wmse(theta: ArrayLike, rho: float, scale: float, s: float, weight: float) -> float:
    """``sum_k weight^k E(estimate_k - theta_k)^2`` under the prior variances ``scale * rho^k``.

    The input is white with variance 1, and ``s`` is the noise variance divided by N.

    Parameters
    ----------
    theta
        The true coefficients.
    rho
        The decay of the prior variances.
    scale
        The group's lambda.
    s
        The noise variance divided by the number of rows.
    weight
        Lag k counts by this to the power k.

    Returns
    -------
    float
        The weighted mean squared error.
    """
    energy, lag = np.square(theta), np.arange(1, np.size(theta) + 1)
    prior = scale * rho**lag
    return float(s * np.sum(weight**lag * (prior**2 + s * energy) / (prior + s) ** 2))


def wmse_shape(theta: ArrayLike, s: float, weight: float) -> tuple[float, float]:
    """The (rho, lambda) that minimise `diagonal_wmse`.

    With the limit of rho as ``weight``, they tend to `shape_limit` as s falls.

    Parameters
    ----------
    theta
        The true coefficients.
    s
        The noise variance divided by the number of rows.
    weight
        Lag k counts by this to the power k.

    Returns
    -------
    tuple of float
        The best rho and lambda.
    """
    if not (s > 0 and 0 < weight <= 1 and np.any(theta)):
        raise InputError("s must be positive, weight in (0, 1], and theta not all zero.")
    energy, lag = np.square(theta), np.arange(1, np.size(theta) + 1)

    def excess(point: np.ndarray) -> float:
        """The part of the WMSE that depends on the prior, divided by s^2: the rest would swamp it."""
        prior = np.exp(point[1] + lag * point[0])
        return float(np.sum(weight**lag * (energy - 2 * prior - s) / (prior + s) ** 2))

    starts = [np.log([rho, energy.sum() / np.sum(rho**lag)]) for rho in (0.2, 0.5, 0.8)]
    options = {"xatol": 1e-9, "fatol": np.inf, "maxiter": 2000}
    found = min(
        (minimize(excess, x, method="Nelder-Mead", options=options) for x in starts), key=lambda r: r.fun
    )
    return math.exp(found.x[0]), math.exp(found.x[1])
