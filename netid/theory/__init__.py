"""Mean squared errors, closed forms and limits of PARD and MKL. See docs/theory.md."""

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
