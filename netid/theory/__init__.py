"""Mean squared errors, closed forms and limits of PARD and MKL.

The results are those of Aravkin et al., and of Carli et al. (2012) as a 2013 lecture by Chiuso presents them.
docs/method/classic.md has the formulas.

References
----------
Aravkin, A., Burke, J. V., Chiuso, A. and Pillonetto, G. (2014). Convex vs non-convex estimators for
regression and sparse estimation: the mean squared error properties of ARD and GLasso. Journal of
Machine Learning Research 15, 217-252.
"""

from netid.theory.limits import (
    EXAMPLES,
    diagonal_wmse,
    example_response,
    lambda_limit,
    shape_limit,
    wmse_shape,
)
from netid.theory.orthogonal import (
    matching_gamma,
    orthogonal_lambda,
    orthogonal_mse,
    orthogonal_risk,
    zero_probability,
)
from netid.theory.risk import error_matrix, mse, weighted_mse

__all__ = [
    "EXAMPLES",
    "diagonal_wmse",
    "error_matrix",
    "example_response",
    "lambda_limit",
    "matching_gamma",
    "mse",
    "orthogonal_lambda",
    "orthogonal_mse",
    "orthogonal_risk",
    "shape_limit",
    "weighted_mse",
    "wmse_shape",
    "zero_probability",
]
