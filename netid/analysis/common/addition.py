"""What some columns add to a regression: a Bayes factor, its exact p-value, and Geweke's weight.

The other columns are fitted freely and taken out. What is left of the response is a direction in ``freedom``
dimensions, which is uniform if the columns add nothing. Under a Gaussian prior on their coefficients it has
an angular Gaussian density, and the Bayes factor is the ratio of the two, averaged over the priors.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import chdtr, chndtrinc

LEVEL, POWER = 0.05, 0.8  # the customary level of a test, and the power at which a link counts as seen
# A signal's energy in noise variances, and its probability. Most goes where a test at 5 % has middling power.
_ENERGIES = {8.0: 0.6, 32.0: 0.25, 256.0: 0.1, 16384.0: 0.05}
_DRAWS = 10_000  # with a link, and as many without: a p-value of .05 is then right to about .002
_POWER_DRAWS, _BISECTIONS = 1000, 14
_COLLINEAR = 1e-10  # of the columns' own variance: a direction with less is rounding
_NEGLIGIBLE = -50.0  # nats below the largest part of a sum; far less would leave single precision
_NORMAL = 1e6  # a chi-square beyond this is as good as normal


class Prior(NamedTuple):
    """The probability of a shape, and its factor as (columns, rank) for the columns from ``start`` on."""

    chance: float
    factor: np.ndarray
    start: int = 0

    @property
    def columns(self) -> slice:
        return slice(self.start, self.start + len(self.factor))


@dataclass(frozen=True, eq=False)
class Addition:
    """Make one with :meth:`of`. The added columns are turned into orthonormal directions."""

    score: np.ndarray
    """The response along each direction, as a share of its length."""
    freedom: float
    length: float
    """Of what the other columns leave of the response."""
    shapes: tuple[tuple[np.ndarray, np.ndarray], ...]
    """For each prior, its axes as (directions, rank), and their variances, which sum to 1."""
    chances: np.ndarray
    to_coef: np.ndarray
    """From a score to the coefficients of all columns, as (columns, directions)."""
    reduced: np.ndarray
    """The coefficients of all columns when the added ones are left out."""

    @classmethod
    def of(cls, gram: np.ndarray, given: int, rows: float, priors: Sequence[Prior]) -> "Addition":
        """``gram`` is that of the ``given`` columns, the added ones and the response."""
        whitener = _whitener(gram[:given, :given], gram.diagonal()[:given])
        along = whitener.T @ gram[:given, given:]
        rest, slopes = gram[given:, given:] - along.T @ along, whitener @ along
        freedom, length = rows - whitener.shape[1], np.sqrt(max(rest[-1, -1], _COLLINEAR * gram[-1, -1]))
        kept = _likeliest(priors, len(rest) - 1, max(int(freedom / 2), 1))
        turn = kept @ _whitener(kept.T @ rest[:-1, :-1] @ kept, gram.diagonal()[given:-1] @ kept**2)
        turn *= np.where(turn.T @ rest[:-1, -1] < 0, -1, 1)  # so that rounding cannot flip a direction
        from_coef, score = turn.T @ rest[:-1, :-1], turn.T @ rest[:-1, -1]
        shapes = _shapes(from_coef, score, priors) if turn.size else {}
        chances = [priors[place].chance for place in shapes]
        return cls(
            score=score / length,
            freedom=float(freedom),
            length=length,
            shapes=tuple(shapes.values()),
            chances=np.array(chances) / (sum(chances) or 1),
            to_coef=np.vstack([-slopes[:, :-1] @ turn, turn]) * length,
            reduced=np.append(slopes[:, -1], np.zeros(len(turn))),
        )

    @property
    def noise(self) -> float:
        """The variance that all columns together leave."""
        left = max(1 - self.score @ self.score, _COLLINEAR)
        return float(self.length**2 * left / max(self.freedom - len(self.score), 1))

    @cached_property
    def log_factor(self) -> float:
        """The log Bayes factor for the added columns; 0 if the others already hold them."""
        return float(self._log_factors(self.score[None])[0]) if self.shapes else 0.0

    @cached_property
    def coef(self) -> np.ndarray:
        """The posterior mean of all coefficients, given that the added columns act."""
        if not self.shapes:
            return self.reduced
        posterior = np.exp(self._log_parts(self.score[None])[:, 0] - self.log_factor)
        axes, shrinkage, _ = self._stacked
        fitted = axes @ (shrinkage.T @ posterior * (self.score @ axes))
        return self.reduced + self.to_coef @ fitted

    @cached_property
    def p_value(self) -> float:
        """The chance of a Bayes factor as large, if the columns add nothing.

        Half of the draws have a link, which reaches far into the tail. Counting the observed factor among
        them keeps the p-value valid for any number of draws (Harrison 2012).
        """
        if not self.shapes:
            return 1.0
        factors = np.append(self._drawn, self.log_factor)
        weights = _null_weights(factors)
        return float(weights[factors >= self.log_factor].sum() / weights.sum())

    @property
    def detectable(self) -> float:
        """The weight at which a link of the priors' shapes has a p-value under 5 % four times in five."""
        if not self.shapes:
            return np.inf
        critical, rng = np.quantile(self._drawn[:_DRAWS], 1 - LEVEL), np.random.default_rng(0)
        signals, (noise, rest) = self._signals(rng, _POWER_DRAWS), self._noise(rng, _POWER_DRAWS)
        signals /= np.linalg.norm(signals, axis=1, keepdims=True)
        low, high = 0.0, float(np.log(list(_ENERGIES)).max())
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            factors = self._log_factors(_scores(noise + np.exp(middle / 2) * signals, rest))
            low, high = (low, middle) if np.mean(factors > critical) >= POWER else (middle, high)
        return float(np.log1p(np.exp(high) / self.freedom))

    def weight(self, quantile: float = 0.5) -> float:
        """ln(error variance without the columns / with them), less what chance fits; or a bound on it.

        Fisher's transform of a multiple correlation is close to a noncentral chi, which is inverted here.
        """
        count = len(self.score)
        rows = max(self.freedom - count / 2, 1)
        statistic = rows * np.arctanh(min(float(np.linalg.norm(self.score)), 1 - _COLLINEAR)) ** 2
        if not count or chdtr(count, statistic) <= 1 - quantile:
            return 0.0
        bounded = min(statistic, _NORMAL)
        root = np.sqrt(chndtrinc(bounded, count, 1 - quantile)) + np.sqrt(statistic) - np.sqrt(bounded)
        return float(2 * np.log(np.cosh(root / np.sqrt(rows))))

    @cached_property
    def _drawn(self) -> np.ndarray:
        """Log Bayes factors of scores without a link, and then of as many with one."""
        rng = np.random.default_rng(0)
        noise, rest = self._noise(rng, 2 * _DRAWS)
        energies = rng.choice(list(_ENERGIES), (_DRAWS, 1), p=list(_ENERGIES.values()))
        noise[_DRAWS:] += np.sqrt(energies) * self._signals(rng, _DRAWS)
        return np.concatenate([self._log_factors(part) for part in np.split(_scores(noise, rest), 20)])

    def _noise(self, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Along the directions, and its squared length in all others."""
        others = max(self.freedom - len(self.score), 1)
        return rng.standard_normal((count, len(self.score))), rng.chisquare(others, (count, 1))

    def _signals(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Draws from the priors, with a mean energy of 1."""
        counts = rng.multinomial(count, self.chances)
        return np.vstack(
            [
                rng.standard_normal((each, len(variances))) * np.sqrt(variances) @ axes.T
                for each, (axes, variances) in zip(counts, self.shapes, strict=True)
            ]
        )

    @cached_property
    def _stacked(self) -> tuple[np.ndarray, sparse.csr_array, np.ndarray]:
        """The axes of all shapes side by side; for each shape and energy, their shrinkage and a log price."""
        axes, variances = map(np.hstack, zip(*self.shapes, strict=True))
        owners = np.repeat(np.arange(len(self.shapes)), [len(each) for _, each in self.shapes])
        signal = np.outer(variances, list(_ENERGIES))
        cases = (owners[:, None] * len(_ENERGIES) + np.arange(len(_ENERGIES))).ravel()
        places = np.arange(len(variances)).repeat(len(_ENERGIES))
        price = np.log(np.outer(self.chances, list(_ENERGIES.values()))).ravel()
        price -= np.bincount(cases, np.log1p(signal).ravel()) / 2
        return axes, sparse.csr_array(((signal / (1 + signal)).ravel(), (cases, places))), price

    def _log_parts(self, scores: np.ndarray) -> np.ndarray:
        """Log prior and likelihood ratio, as (shapes x energies, scores)."""
        axes, shrinkage, price = (each.astype(scores.dtype, copy=False) for each in self._stacked)
        return price[:, None] - self.freedom / 2 * np.log1p(-(shrinkage @ (axes.T @ scores.T) ** 2))

    def _log_factors(self, scores: np.ndarray) -> np.ndarray:
        top = (parts := self._log_parts(scores)).max(axis=0)
        return top + np.log(np.exp(np.maximum(parts - top, _NEGLIGIBLE)).sum(axis=0))


def _shapes(
    from_coef: np.ndarray, score: np.ndarray, priors: Sequence[Prior]
) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """By its place, the axes and variances of each prior that reaches the directions."""
    shapes = {}
    for rank in {prior.factor.shape[1] for prior in priors}:
        alike = {place: prior for place, prior in enumerate(priors) if prior.factor.shape[1] == rank}
        factors = np.array([from_coef[:, prior.columns] @ prior.factor for prior in alike.values()])
        axes, sizes, _ = np.linalg.svd(factors, full_matrices=False)
        axes *= np.where(score @ axes < 0, -1, 1)[:, None]
        for place, each, squares in zip(alike, axes, sizes**2, strict=True):
            if total := squares.sum():
                shapes[place] = each, squares / total
    return dict(sorted(shapes.items()))


def _scores(along: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """Of draws, for which single precision is enough."""
    return (along / np.sqrt((along**2).sum(axis=1, keepdims=True) + rest)).astype(np.float32)


def _null_weights(log_factors: np.ndarray) -> np.ndarray:
    """The density without a link, over that of the even mixture with and without one."""
    return np.exp(np.log(2) - np.logaddexp(0, log_factors))


def _whitener(gram: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Orthonormal combinations of the columns, which hold more than rounding of their ``variances``."""
    scale = 1 / np.sqrt(np.maximum(variances, 1e-300))
    values, vectors = np.linalg.eigh(gram * np.outer(scale, scale))
    return scale[:, None] * vectors[:, values > _COLLINEAR] / np.sqrt(values[values > _COLLINEAR])


def _likeliest(priors: Sequence[Prior], width: int, most: int) -> np.ndarray:
    """All columns, or if there are too many for the rows, the combinations that the priors favour."""
    if width <= most:
        return np.eye(width)
    covariance = np.zeros((width, width))
    for prior in priors:
        covariance[prior.columns, prior.columns] += prior.chance * prior.factor @ prior.factor.T
    return np.linalg.eigh(covariance)[1][:, -most:]
