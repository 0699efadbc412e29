"""Errors with heavy tails in the normal record are judged by how rare they are, not by their size."""

import numpy as np
from scipy.special import gammaln, ndtri, stdtr

# Student's degrees of freedom. The last is as good as normal, and stands for it.
_FREEDOMS = np.array([2, 2.5, 3, 3.5, 4, 5, 6, 8, 11, 16, 1000])[:, None]
_PRICE = 4.0  # nats that heavy tails must gain, which normal errors do about once in 500 records
_DOUBT = 2.0  # nats: the heaviest tails within them of the best are taken, a 95 % bound
_NARROWEST = 0.1  # the least scale, in deviations: the errors of a channel that mostly rests would have none
_EM_STEPS = 8


def likeliest_tails(errors: np.ndarray) -> np.ndarray:
    """The degrees of freedom and the scale for each series of errors (series, rows); NaN for normal ones.

    No series gets lighter tails than most have: what they have shown may yet come to it.
    """
    found = np.full((len(errors), 2), np.nan)
    fits = {place: _fit(each[np.isfinite(each)]) for place, each in enumerate(errors) if np.nansum(each**2)}
    typical = int(np.ceil(np.median([choice for choice, _ in fits.values()]))) if fits else 0
    for place, (choice, scales) in fits.items():
        if (choice := min(choice, typical)) < len(_FREEDOMS) - 1:
            found[place] = _FREEDOMS[choice, 0], scales[choice]
    return found


def normal_scores(errors: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """The standard normal values that are as rare as the errors are under their ``tails``."""
    scores, heavy = errors.copy(), np.isfinite(tails[:, 0])
    chances = stdtr(tails[heavy, :1], -np.abs(errors[heavy]) / tails[heavy, 1:])
    scores[heavy] = -np.sign(errors[heavy]) * ndtri(chances)
    return scores


def student_fit(squares: np.ndarray, freedom: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest squared scale along the last axis, and the log likelihood that it gives."""
    variance = np.ones(1)
    for _ in range(_EM_STEPS):
        weights = 1 / (freedom + squares / variance)
        variance = np.fmax((weights * squares).sum(axis=-1) / weights.sum(axis=-1), _NARROWEST**2)[..., None]
    constant = gammaln((freedom + 1) / 2) - gammaln(freedom / 2) - np.log(freedom * variance) / 2
    densities = constant - (freedom + 1) / 2 * np.log1p(squares / (freedom * variance))
    return variance[..., 0], densities.sum(axis=-1)


def _fit(errors: np.ndarray) -> tuple[int, np.ndarray]:
    """The place of the errors' degrees of freedom, and the scale under each."""
    variances, likelihoods = student_fit(errors**2, _FREEDOMS)
    if likelihoods.max() < likelihoods[-1] + _PRICE:
        return len(_FREEDOMS) - 1, np.sqrt(variances)
    return int(np.argmax(likelihoods > likelihoods.max() - _DOUBT)), np.sqrt(variances)
