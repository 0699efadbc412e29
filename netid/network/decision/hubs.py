"""Sources differ in how many targets they have: a regulator of ten genes is likelier to have an eleventh."""

import numpy as np
from scipy.special import expit, logsumexp

from netid.preparation.standards import DECISIVE, ENOUGH

_WIDEST = 5  # nats by which a source's prior log-odds may differ from those of all
_SHIFTS = np.arange(-2 * _WIDEST, 2 * _WIDEST + 1) / 2
_SPREADS = np.arange(_WIDEST + 1) / 2  # of those shifts, from all alike to a few great hubs


def with_hubs(odds: np.ndarray, prior_odds: float) -> np.ndarray:
    """Log-odds [source, target] under a prior share for each source, learnt from its other pairs."""
    judged = ~np.isnan(odds)
    if judged.any(axis=0).sum() < ENOUGH:
        return odds
    linked = np.where(judged, expit(odds), expit(prior_odds)).astype(np.float32)
    shares, share = expit(prior_odds + _SHIFTS), expit(prior_odds)

    def likelihood(
        each: float,
    ) -> np.ndarray:  # of every pair under one share, over that under the common one
        return linked * np.float32(each / share) + (1 - linked) * np.float32((1 - each) / (1 - share))

    fits = np.array([np.log(likelihood(each)).sum(axis=1, dtype=float) for each in shares])
    spreads = np.maximum(_SPREADS, 1e-4)[:, None]
    priors = -0.5 * (_SHIFTS / spreads + spreads / 2) ** 2  # lognormal, so that the mean share stays
    priors -= logsumexp(priors, axis=1, keepdims=True)
    totals = logsumexp(priors[:, :, None] + fits, axis=1).sum(axis=1)
    if totals.max() < totals[0] + DECISIVE:
        return odds
    posterior = priors[totals.argmax(), :, None] + fits
    posterior = np.exp(posterior - posterior.max(axis=0))
    others = np.zeros((2, *odds.shape))
    for each, weights in zip(shares, posterior, strict=True):
        others += np.reshape([each, 1 - each], (2, 1, 1)) * (weights[:, None] / likelihood(each))
    shifted = odds + np.log(others[0] / others[1]) - prior_odds
    return np.where(odds > 0, shifted, np.minimum(shifted, 0))  # only a member's evidence has been checked
