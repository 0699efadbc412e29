"""Closed forms for one group of an orthogonal design, X'X = N I, with the identity kernel.

Throughout, ``size`` is the number of coefficients in the group, and ``s`` the variance of each one's
least-squares estimate: the noise variance divided by N. The estimate is that one times lambda / (lambda + s).
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import quad
from scipy.stats import ncx2

from netid.errors import InputError


def orthogonal_lambda(
    energy: ArrayLike, size: int, s: float, gamma: float, method: str = "pard"
) -> np.ndarray:
    """The lambda of "pard" or "mkl" when the least-squares estimate has the squared norm ``energy``.

    Parameters
    ----------
    energy
        The squared norm of the group's least-squares estimate.
    size
        The number of coefficients.
    s
        The noise variance divided by the number of rows.
    gamma
        The penalty on lambda.
    method
        "pard" or "mkl".

    Returns
    -------
    numpy.ndarray
        The estimated lambda for each energy.
    """
    _check(s, gamma, method)
    b = np.asarray(energy, float)
    total = (
        2 * b / (size + np.sqrt(size**2 + 8 * gamma * b)) if method == "pard" else np.sqrt(b / (2 * gamma))
    )
    return np.maximum(total - s, 0.0)


def zero_probability(theta: ArrayLike, s: float, gamma: float, method: str = "pard") -> float:
    """The chance that a group whose true coefficients are ``theta`` is estimated as exactly zero.

    Parameters
    ----------
    theta
        The true coefficients.
    s
        The noise variance divided by the number of rows.
    gamma
        The penalty on lambda.
    method
        "pard" or "mkl".

    Returns
    -------
    float
        The probability, over the noise.
    """
    size, signal = _signal(theta, s, gamma, method)
    return float(ncx2.cdf(_threshold(size, s, gamma, method), size, signal))


def matching_gamma(gamma: float, size: int, s: float) -> float:
    """The gamma at which MKL sets a group to zero exactly when PARD with ``gamma`` does.

    Parameters
    ----------
    gamma
        The penalty on lambda.
    size
        The number of coefficients.
    s
        The noise variance divided by the number of rows.

    Returns
    -------
    float
        MKL's gamma.
    """
    return gamma + size / (2 * s)


def orthogonal_mse(theta: ArrayLike, scale: float, s: float) -> float:
    """``E|estimate - theta|^2`` at the fixed lambda ``scale``. It is least at ``|theta|^2 / size``.

    Parameters
    ----------
    theta
        The true coefficients.
    scale
        The group's lambda.
    s
        The noise variance divided by the number of rows.

    Returns
    -------
    float
        The mean squared error, summed over the group.
    """
    return float(s * (np.size(theta) * scale**2 + s * np.sum(np.square(theta))) / (scale + s) ** 2)


def orthogonal_risk(theta: ArrayLike, s: float, gamma: float, method: str = "pard") -> float:
    """``E|estimate - theta|^2`` when ``method`` estimates lambda from the same data, by quadrature.

    Parameters
    ----------
    theta
        The true coefficients.
    s
        The noise variance divided by the number of rows.
    gamma
        The penalty on lambda.
    method
        "pard" or "mkl".

    Returns
    -------
    float
        The mean squared error, summed over the group.
    """
    size, signal = _signal(theta, s, gamma, method)
    threshold, volume = _threshold(size, s, gamma, method), _threshold(size, s, 0.0, method)

    def integrand(x: float) -> float:
        """Stein's unbiased estimate of the risk, in units of s, times the density of x = energy / s."""
        # Past the threshold, total = lambda + s solves 2 gamma total^2 + volume total = energy.
        total = s + float(orthogonal_lambda(x * s, size, s, gamma, method))
        lost = s / total
        slope = lost**2 / (4 * gamma * total + volume) if x > threshold else 0.0
        return (lost**2 * x + size * (1 - 2 * lost) + 4 * x * slope) * ncx2.pdf(x, size, signal)

    centre, width = size + signal, 20 * math.sqrt(2 * size + 4 * signal) + 40
    low, high = math.sqrt(max(centre - width, 0.0)), math.sqrt(centre + width)
    corners = [root for root in np.sqrt([threshold, centre]) if low < root < high]
    # Over the root of x, since the density of a single coefficient's energy is infinite at 0.
    return s * quad(lambda root: 2 * root * integrand(root**2), low, high, points=corners, limit=200)[0]


def _threshold(size: int, s: float, gamma: float, method: str) -> float:
    return 2 * gamma * s + (size if method == "pard" else 0)


def _signal(theta: ArrayLike, s: float, gamma: float, method: str) -> tuple[int, float]:
    """The degrees of freedom and the noncentrality of ``energy / s``."""
    _check(s, gamma, method)
    if not s:
        raise InputError("s must be positive here.")
    return np.size(theta), float(np.sum(np.square(theta)) / s)


def _check(s: float, gamma: float, method: str) -> None:
    if method not in ("pard", "mkl"):
        raise InputError(f"method must be pard or mkl; got {method!r}.")
    if not (s >= 0 and gamma >= 0) or (method == "mkl" and gamma == 0):
        raise InputError(
            f"s and gamma must be at least 0, and MKL's gamma above it; got {s!r} and {gamma!r}."
        )
