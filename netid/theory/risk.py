"""The error of the posterior mean at fixed scales, for any regressors and kernel.

The expectation is over the noise alone. The columns of ``design`` form equal, consecutive groups, one for
each of the ``lambdas``. No formula here inverts a kernel matrix.
"""

import numpy as np
from numpy.typing import ArrayLike

from netid.errors import InputError
from netid.regression.classic.gram import Gram, RidgePosterior, marginalise
from netid.regression.classic.shapes import IDENTITY, Basis
from netid.regression.kernels import Kernel


def error_matrix(
    design: ArrayLike,
    theta: ArrayLike,
    lambdas: ArrayLike,
    noise_variance: float,
    kernel: Kernel | None = None,
) -> np.ndarray:
    """``E[(estimate - theta)(estimate - theta)']``: the outer product of the bias, plus the covariance.

    Parameters
    ----------
    design
        The regressors, whose columns form equal, consecutive groups.
    theta
        The true coefficients.
    lambdas
        The scale of each group.
    noise_variance
        The variance of the noise.
    kernel
        The prior shape of a group. None is the identity.

    Returns
    -------
    numpy.ndarray
        A square matrix with a row for each coefficient.
    """
    raw, basis, ratios = _problem(design, theta, lambdas, noise_variance, kernel)
    factor = basis.expand(RidgePosterior(basis.apply(raw), ratios).covariance_factor())
    return _error(factor @ factor.T, raw.matrix, np.asarray(theta, float), noise_variance)


def mse(
    design: ArrayLike,
    theta: ArrayLike,
    lambdas: ArrayLike,
    noise_variance: float,
    kernel: Kernel | None = None,
) -> float:
    """``E|estimate - theta|^2``, the trace of `error_matrix`.

    Parameters
    ----------
    design
        The regressors, whose columns form equal, consecutive groups.
    theta
        The true coefficients.
    lambdas
        The scale of each group.
    noise_variance
        The variance of the noise.
    kernel
        The prior shape of a group. None is the identity.

    Returns
    -------
    float
        The mean squared error, summed over the coefficients.
    """
    return float(np.trace(error_matrix(design, theta, lambdas, noise_variance, kernel)))


def weighted_mse(
    design: ArrayLike,
    theta: ArrayLike,
    lambdas: ArrayLike,
    noise_variance: float,
    kernel: Kernel | None = None,
    group: int = 0,
) -> float:
    """One group's error, weighted as the marginal likelihood weights it: ``trace(D^4 V'QV)``.

    With theta_i = L w_i and X_i the group's columns times L, Q is the error matrix of w_i, and U D V' is
    the SVD of ``S0^(-1/2) X_i / sqrt(N)``, where S0 is the covariance of y without this group.

    Parameters
    ----------
    design
        The regressors, whose columns form equal, consecutive groups.
    theta
        The true coefficients.
    lambdas
        The scale of each group.
    noise_variance
        The variance of the noise.
    kernel
        The prior shape of a group. None is the identity.
    group
        The group to score, counted from 0.

    Returns
    -------
    float
        The weighted mean squared error.
    """
    raw, basis, ratios = _problem(design, theta, lambdas, noise_variance, kernel)
    if group not in range(len(ratios)):
        raise InputError(f"group must be from 0 to {len(ratios) - 1}; got {group!r}.")
    gram = basis.apply(raw)
    factor, part = RidgePosterior(gram, ratios).covariance_factor(), gram.groups[group]
    w = np.concatenate([whitened(np.asarray(theta, float)[columns], kernel) for columns in raw.groups])
    error = _error(factor @ factor.T, gram.matrix, w, noise_variance)[part, part]

    roots = np.repeat(np.sqrt(ratios), gram.sizes)
    roots[part] = 0
    others = np.flatnonzero(roots)
    information = (
        marginalise(gram.matrix, gram.cross, others, roots[others], part)[0] / noise_variance / gram.rows
    )
    return float(np.trace(information @ error @ information))


def whitened(theta: np.ndarray, kernel: Kernel | None) -> np.ndarray:
    """The w with theta = L w, so that ``|w|^2 = theta' K^-1 theta``."""
    if kernel is None:
        return theta
    factor = kernel.factor(len(theta))
    reached = factor.any(axis=1)
    if theta[~reached].any():
        raise InputError("theta is not zero at a lag where the kernel is. Choose a kernel that covers it.")
    return np.linalg.solve(factor[reached], theta[reached])


def _error(spread: np.ndarray, gram: np.ndarray, truth: np.ndarray, noise_variance: float) -> np.ndarray:
    """The error matrix of the estimate ``spread @ X'y``."""
    hat = spread @ gram
    bias = hat @ truth - truth
    return np.outer(bias, bias) + noise_variance * hat @ spread


def _problem(
    design: ArrayLike, theta: ArrayLike, lambdas: ArrayLike, noise_variance: float, kernel: Kernel | None
) -> tuple[Gram, Basis, np.ndarray]:
    columns, scales = np.asarray(design, float), np.ravel(np.asarray(lambdas, float))
    if columns.ndim != 2 or np.shape(theta) != columns.shape[1:]:
        raise InputError("design must be (rows, columns), and theta must have one entry a column.")
    if not len(scales) or columns.shape[1] % len(scales):
        raise InputError(f"{columns.shape[1]} columns do not form {len(scales)} equal groups; check lambdas.")
    if not (noise_variance > 0 and np.all(scales >= 0)):
        raise InputError("noise_variance must be positive, and every lambda at least 0.")
    sizes = np.full(len(scales), columns.shape[1] // len(scales))
    basis = Basis(sizes, IDENTITY if kernel is None else [kernel])
    return Gram.of(columns, np.zeros(len(columns)), sizes), basis, scales / noise_variance
