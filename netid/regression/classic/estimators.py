"""PARD and MKL as scikit-learn regressors."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from netid.errors import InputError
from netid.regression.classic import plain
from netid.regression.classic.shapes import IDENTITY, starting_kernels
from netid.regression.kernels import Kernel, families

Groups = int | Sequence[Any] | np.ndarray
KernelOption = str | Sequence[str] | Kernel | None


class _GroupedRegressor(RegressorMixin, BaseEstimator):
    groups: Groups
    gamma: float | str
    noise_variance: float | None
    kernel: KernelOption
    fit_intercept: bool

    def _fit(self, X: Any, y: Any, **choices: Any) -> tuple[plain.Fit, np.ndarray]:
        """Set the attributes that both estimators have. Returns the fit and each column's place in it."""
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        y = y.astype(np.float64)
        self.groups_, membership = _memberships(self.groups, X.shape[1])
        order, sizes = np.argsort(membership, kind="stable"), np.bincount(membership)
        kernels, tune = _kernels(self.kernel, int(sizes.max()))
        settings = plain.Settings(
            gamma=self.gamma,
            noise=self.noise_variance,
            kernels=kernels,
            tune=tune,
            centred=self.fit_intercept,
            training=0.5,
            **choices,
        )
        centres, centre = (X.mean(axis=0), y.mean()) if self.fit_intercept else (np.zeros(X.shape[1]), 0.0)
        found, back = plain.fit((X - centres)[:, order], y - centre, sizes, settings), np.argsort(order)

        self.coef_ = found.coef[back]
        self.intercept_ = float(centre - centres @ self.coef_)
        single = len(kernels) == 1
        self.lambda_ = found.lambdas[:, 0] if single else found.lambdas
        self.rho_ = found.kernels[0].rho if single else np.array([kernel.rho for kernel in found.kernels])
        self.noise_variance_, self.gamma_, self.objective_ = found.noise, found.gamma, found.objective
        return found, back

    def predict(self, X: Any) -> np.ndarray:
        """Predict the response for the rows of ``X``.

        Returns
        -------
        numpy.ndarray
            One value for each row.
        """
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_


class PARD(_GroupedRegressor):
    """Penalised automatic relevance determination, as a scikit-learn regressor.

    Group i of the coefficients has the prior N(0, lambda_i K), and the noise has variance s2, so that y has
    the covariance ``S = s2 I + sum_i lambda_i X_i K X_i'``. The scales minimise

        J = 1/2 logdet S + 1/2 y'S^-1 y + gamma sum_i lambda_i,   lambda >= 0,

    and the coefficients are the posterior mean: exactly zero where lambda_i is. J can have local minima.

    Parameters
    ----------
    groups : int or one label a column, default 1
        An int is the size of groups of consecutive columns. Within a group, columns are lags 1, 2, ...
    gamma : float or "validate", default 0
        0 is ARD. "validate" tries 30 values on the first half of the rows, and scores them on the second.
    noise_variance : float or None, default None
        s2. None minimises J over it too. With more columns than rows that can drive s2 to 0 and fit the
        noise; give s2 there.
    kernel : None, str, list of str or Kernel, default None
        None is the identity. A name (diagonal, tc, ss2, dc) is a family, whose rho, shared by all groups,
        minimises J; "lag" gives each coefficient its own scale; a list is a conic combination.
        A `netid.regression.kernels.Kernel` is used as it is.
    fit_intercept : bool, default True
        Centre X and y first.
    start : {"greedy", "common", "mkl", "random", "all"}, default "greedy"
        Where the descent begins. "random" is five seeded starts. Of several, the lowest J wins.

    Attributes
    ----------
    coef_ : ndarray
        The posterior mean of each column's coefficient.
    coef_std_ : ndarray
        The posterior standard deviation of each.
    intercept_ : float
        The constant of the regression.
    noise_variance_ : float
        The s2 that was given or found.
    gamma_ : float
        The gamma that was given or found.
    groups_ : ndarray
        The sorted labels of the groups.
    lambda_ : ndarray
        The scale of each group; for a combination of kernels, as (groups, kernels).
    rho_ : float or ndarray
        The decay of the kernel, or of each in a combination. It is 1 for the identity and for single lags.
    objective_ : float
        J at the estimate.
    starts_ : dict
        The J that each start reached before rho was refined.

    References
    ----------
    Aravkin, A., Burke, J. V., Chiuso, A. and Pillonetto, G. (2014). Convex vs non-convex estimators for
    regression and sparse estimation: the mean squared error properties of ARD and GLasso. Journal of
    Machine Learning Research 15, 217-252.

    Examples
    --------
    >>> X = np.random.default_rng(0).standard_normal((50, 4))
    >>> PARD(groups=2, noise_variance=0.1).fit(X, X[:, 0] - X[:, 1]).coef_.round(1)
    array([ 1., -1.,  0.,  0.])
    """

    def __init__(
        self,
        groups: Groups = 1,
        gamma: float | str = 0.0,
        noise_variance: float | None = None,
        *,
        kernel: KernelOption = None,
        fit_intercept: bool = True,
        start: str = "greedy",
    ) -> None:
        self.groups, self.gamma, self.noise_variance = groups, gamma, noise_variance
        self.kernel, self.fit_intercept, self.start = kernel, fit_intercept, start

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the regression of ``y`` on the columns of ``X``.

        Returns
        -------
        PARD
            This estimator.
        """
        found, back = self._fit(X, y, method="pard", start=self.start)
        self.coef_std_, self.starts_ = found.std[back], found.starts
        return self


class MKL(_GroupedRegressor):
    """Multiple kernel learning: `PARD`'s objective without the logdet. It is convex, and a group lasso:

        minimise |y - sum_i X_i L w_i|^2 / (2 s2) + sqrt(2 gamma) sum_i |w_i|,   K = L L'.

    Parameters and attributes are those of `PARD`, without ``start``, ``starts_`` and ``coef_std_``.
    ``gamma`` must be positive. MKL's objective cannot choose s2 or rho, so where they are not given they
    minimise J with one scale for all groups. ``solver="cvxpy"`` hands the final program to cvxpy; the
    default, "sweeps", reaches the same minimum much sooner.

    References
    ----------
    Aravkin, A., Burke, J. V., Chiuso, A. and Pillonetto, G. (2014). Convex vs non-convex estimators for
    regression and sparse estimation: the mean squared error properties of ARD and GLasso. Journal of
    Machine Learning Research 15, 217-252.

    Yuan, M. and Lin, Y. (2006). Model selection and estimation in regression with grouped variables.
    Journal of the Royal Statistical Society B 68(1), 49-67.
    """

    def __init__(
        self,
        groups: Groups = 1,
        gamma: float | str = 1.0,
        noise_variance: float | None = None,
        *,
        kernel: KernelOption = None,
        fit_intercept: bool = True,
        solver: str = "sweeps",
    ) -> None:
        self.groups, self.gamma, self.noise_variance = groups, gamma, noise_variance
        self.kernel, self.fit_intercept, self.solver = kernel, fit_intercept, solver

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the regression of ``y`` on the columns of ``X``.

        Returns
        -------
        MKL
            This estimator.
        """
        self._fit(X, y, method="mkl", solver=self.solver)
        return self


def _memberships(groups: Groups, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted labels of the groups, and the index among them of each column's."""
    labels = np.asarray(groups)
    if isinstance(groups, Integral) and int(groups) > 0 and columns % int(groups) == 0:
        labels = np.arange(columns) // int(groups)
    if labels.shape != (columns,):
        raise InputError(
            f"groups must be a size that divides the {columns} columns, or one label each; got {groups!r}."
        )
    return np.unique(labels, return_inverse=True)


def _kernels(kernel: KernelOption, size: int) -> tuple[tuple[Kernel, ...], bool]:
    """The kernels that an option stands for, and whether their rho is free."""
    if kernel is None:
        return IDENTITY, False
    if isinstance(kernel, Kernel):
        return (kernel,), False
    return starting_kernels(families(kernel), size), True
