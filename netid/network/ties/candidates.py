"""The pairs whose shocks go together, given those of all other channels."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from netid.network.pooling import choose_edges
from netid.nodes.shortlist import MOST_LISTED
from netid.preparation.standards import CLEAR, LIKELY, MANY, ORDER, OUTLYING, STEPS

_LEAST_RIDGE = 1e-4  # correlations are summed in single precision, and twins would make them singular
_CROWDED = 50  # channels, from which most pairs are untied and so show what chance gives
_MAD = 1.4826  # a normal deviation, in median absolute values
_HOPE = -LIKELY  # the log-odds from which a pair is a candidate
_LEAST_SCORE = CLEAR / 2  # deviations that it needs too, or where ties are common every pair would be one
_TYPICAL = 0.2  # the prior deviation of a tie's partial correlation
_BLOCK = 2 * ORDER  # rows whose products are summed, so that what is left of their memory counts as noise
_SPREAD = 8.0  # the variance of a squared product of normals; an inflation within its error is none
_BINS = 200  # of the scores, for EM


@dataclass(frozen=True, eq=False)
class Candidates:
    """Each array has an item for each pair."""

    pairs: np.ndarray
    partial: np.ndarray
    """The partial correlation."""
    factors: np.ndarray
    """The log Bayes factor of a tie."""
    inflation: np.ndarray
    """How much more the products of the two shocks vary than those of independent, steady rows; from 1."""
    odds: float
    """The prior log-odds of a tie, learnt from all pairs."""
    noise: float
    """The deviation of a partial correlation where there is no tie."""
    tested: int
    """The number of all pairs that could have been tied."""

    @property
    def price(self) -> float:
        """The nats by which a tie must raise the likelihood to be as likely as not."""
        return float(-self.odds - _log_factors(np.zeros(1), self.noise)[0])

    def passing(self, among: np.ndarray, fdr: float) -> np.ndarray:
        """The marked pairs above 1/2 that pass ``fdr``, by their odds or by Benjamini and Hochberg's rule."""
        odds = np.where(among, self.factors + self.odds, -np.inf)
        chances = np.where(among, 2 * ndtr(-np.abs(self.partial) / self.noise / np.sqrt(self.inflation)), 1)
        ranked = np.sort(chances)
        passing = ranked[ranked * self.tested <= fdr * np.arange(1, len(ranked) + 1)]
        return choose_edges(odds, fdr) | ((odds > 0) & (chances <= passing.max(initial=-1)))


def find_candidates(shocks: np.ndarray, correlation: np.ndarray, allowed: np.ndarray) -> Candidates:
    """``shocks`` are rows of norm 1 that are 0 where unknown, and ``correlation`` is their Gram matrix."""
    channels, counts = len(shocks), np.count_nonzero(shocks, axis=1)
    rows, open_pairs = float(np.median(counts)), np.triu(allowed | allowed.T, 1)
    partial = partial_correlation(correlation, _LEAST_RIDGE + (channels / rows) ** 2)
    sizes = np.abs(partial[open_pairs])
    noise = 1 / np.sqrt(max(rows - channels, rows / 2))
    if channels >= _CROWDED and len(sizes) >= MANY * channels**2:  # the ridge shrinks ties and chance alike
        shrinkage = min(_MAD * float(np.median(sizes)) / noise, 1.0) or 1.0
        partial, sizes = partial / shrinkage, sizes / shrinkage
    counted, edges = np.histogram(np.minimum(sizes / noise, 2 * OUTLYING), _BINS, (0, 2 * OUTLYING))
    odds = _prior_odds(_log_factors((edges[1:] + edges[:-1]) / 2, noise), counted, 1 / max(channels, 2))
    least = edges[np.argmax(np.append(_log_factors(edges[1:], noise) + odds > _HOPE, True))] * noise
    strength = np.abs(partial) * (open_pairs | open_pairs.T)
    hopeful = strength > max(least, _LEAST_SCORE * noise)
    for channel in np.flatnonzero(hopeful.sum(axis=1) > MOST_LISTED):  # a pair must be on both lists
        hopeful[channel] &= strength[channel] >= np.partition(strength[channel], -MOST_LISTED)[-MOST_LISTED]
    pairs = np.argwhere(np.triu(hopeful & hopeful.T))
    found = partial[pairs[:, 0], pairs[:, 1]].astype(float)
    ends, places = np.unique(pairs, return_inverse=True)
    left = partial[ends] @ shocks * (shocks[ends] != 0)  # what all the others leave of each, up to a factor
    left /= np.linalg.norm(left, axis=1, keepdims=True) + 1e-30
    spreads = np.array([_variance(left[first], left[second]) for first, second in places.reshape(-1, 2)])
    inflation = np.maximum(spreads * rows / (1 + np.sqrt(_SPREAD / rows)), 1)
    factors = _log_factors(found / (noise * np.sqrt(inflation)), noise * np.sqrt(inflation))
    return Candidates(pairs, found, factors, inflation, odds, noise, len(sizes))


def partial_correlation(correlation: np.ndarray, ridge: float) -> np.ndarray:
    """Of each pair, given all other channels; -1 on the diagonal."""
    precision = np.linalg.inv(correlation + np.diag(np.full(len(correlation), ridge)))
    scales = 1 / np.sqrt(precision.diagonal())
    precision *= scales
    precision *= -scales[:, None]
    return precision.astype(np.float32)


def _log_factors(scores: np.ndarray, noise: float | np.ndarray) -> np.ndarray:
    """Of estimates that lie ``scores`` deviations from 0, under a normal prior."""
    ratio = (_TYPICAL / noise) ** 2
    return 0.5 * (scores**2 * ratio / (1 + ratio) - np.log1p(ratio))


def _prior_odds(factors: np.ndarray, counts: np.ndarray, start: float) -> float:
    """By EM, from how many pairs have each log Bayes factor. The starting share is worth one tie."""
    share = start
    for _ in range(STEPS):
        tied = share / (share + (1 - share) * np.exp(-factors))
        share = min((counts @ tied + 1) / (counts.sum() + 1 / start), 0.5)
    return float(np.log(share / (1 - share)))


def _variance(first: np.ndarray, second: np.ndarray) -> float:
    """The variance of two shocks' correlation, over the 1 + r**2 by which a tie itself raises it.

    It grows where the two are turbulent at the same times, or share a single event.
    """
    products = (first * second).astype(float)
    correlation, known = products.sum(), products != 0
    products -= known * correlation / max(known.sum(), 1)
    blocks = np.add.reduceat(products, np.arange(0, len(products), _BLOCK))
    return float((products @ products + blocks @ blocks) / 2 / (1 + correlation**2))
