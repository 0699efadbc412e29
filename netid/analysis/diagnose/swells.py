"""Errors whose variance swells and ebbs in the normal record are judged against their recent size."""

import numpy as np

from netid.analysis.diagnose.tails import student_fit
from netid.compiled import compiled

# Shock and carry of GARCH(1, 1), from a constant variance and slow swells to short bursts.
_MODELS = np.array([(0, 0), (0.05, 0.949), (0.1, 0.895), (0.2, 0.78), (0.2, 0.5)])
_PRICE = 15.0  # nats that a changing variance must gain, since it also absorbs part of a fault
_FREEDOM = 8.0  # of the Student likelihood that judges, so that a few glitches do not decide


def likeliest_swells(errors: np.ndarray) -> np.ndarray:
    """The shock and carry that suit each series of errors of variance 1.

    If most series swell, all are taken to: the others may only have had a calm spell.
    """
    gains = np.array([_gains(each[np.isfinite(each)]) for each in errors])
    watched, swelling = gains.any(axis=1), gains.max(axis=1) > _PRICE
    if 2 * swelling.sum() > watched.sum():
        swelling = watched
    return _MODELS[swelling * (1 + gains.argmax(axis=1))]


def _gains(errors: np.ndarray) -> np.ndarray:
    """The nats that each changing variance gains over a constant one."""
    if not errors.any():
        return np.zeros(len(_MODELS) - 1)
    variances = np.array([_variances(errors, model) for model in _MODELS])
    likelihoods = student_fit(errors**2 / variances, _FREEDOM)[1] - np.log(variances).sum(axis=1) / 2
    return likelihoods[1:] - likelihoods[0]


def steadied(errors: np.ndarray, model: np.ndarray) -> np.ndarray:
    """The errors over the deviation that the earlier ones predict."""
    known, result = np.isfinite(errors), errors.copy()
    result[known] /= np.sqrt(_variances(errors[known], model))
    return result


@compiled
def _variances(errors: np.ndarray, model: np.ndarray) -> np.ndarray:
    shock, carry = model[0], model[1]
    variances = np.ones(len(errors))
    for row in range(1, len(errors)):
        variances[row] = 1 - shock - carry + shock * errors[row - 1] ** 2 + carry * variances[row - 1]
    return variances
