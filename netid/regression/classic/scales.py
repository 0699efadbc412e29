"""Minimise PARD's or MKL's objective over the scales lambda, one group at a time.

    PARD:  J = 1/2 logdet S + 1/2 y'S^-1 y + gamma sum(lambda),   S = s2 I + sum(lambda_i X_i X_i')
    MKL:   the same without the logdet

Each step takes the best scale of one group with all other coefficients integrated out, so zeros are exact.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from netid.compiled import compiled
from netid.regression.classic.gram import Gram, RidgePosterior, marginalise

MAX_SWEEPS = 1000
_NOISE_FLOOR = 1e-12  # of the target's mean square: below it, a misfit from Gram statistics is rounding
_ROUNDING = 1e-14  # relative error of what is computed from Gram statistics
_GREEDY_STEPS = 50


@dataclass(frozen=True)
class Objective:
    """J, or MKL's objective if ``logdet`` is false. ``noise=None`` (J only) minimises over s2 too."""

    gamma: float = 0.0
    noise: float | None = None
    logdet: bool = True

    def best_noise(self, gram: Gram, misfit: float, total_ratio: float) -> float:
        if self.noise is not None:
            return self.noise
        misfit = max(misfit, _NOISE_FLOOR * gram.energy, 1e-300)
        return 2 * misfit / (gram.rows + math.sqrt(gram.rows**2 + 8 * self.gamma * total_ratio * misfit))

    def value(self, gram: Gram, ratios: np.ndarray, logdet: float, misfit: float) -> float:
        """The objective, from the ``logdet`` and ``misfit`` of a `RidgePosterior`."""
        noise = self.best_noise(gram, misfit, ratios.sum())
        volume = gram.rows * math.log(noise) + logdet if self.logdet else 0.0
        return float((volume + misfit / noise) / 2 + self.gamma * noise * ratios.sum())

    def at(self, gram: Gram, ratios: np.ndarray) -> float:
        posterior = RidgePosterior(gram, ratios)
        return self.value(gram, ratios, posterior.logdet, posterior.misfit)


@dataclass(frozen=True)
class Scales:
    """Where a descent ended: lambda is ``ratios * noise``."""

    ratios: np.ndarray
    noise: float
    converged: bool


@compiled
def _change(d: np.ndarray, z2: np.ndarray, rate: float, volume: float, old: float, new: float) -> float:
    """The objective at ``new`` less that at ``old``, in a form free of cancellation."""
    total = 2 * rate * (new - old)
    for k in range(len(d)):
        before, after = 1 + old * d[k], 1 + new * d[k]
        total += volume * math.log(after / before) - z2[k] * (new - old) / before / after
    return total / 2


@compiled
def _slope(d: np.ndarray, z2: np.ndarray, rate: float, volume: float, x: float) -> float:
    total = 2 * rate
    for k in range(len(d)):
        share = 1 / (1 + x * d[k])
        total += (volume * d[k] - z2[k] * share) * share
    return total


@compiled
def _best_ratio(
    d: np.ndarray, z: np.ndarray, floor: float, noise: float, gamma: float, volume: float, old: float
) -> tuple[float, float, float]:
    """Minimise ``1/2 sum(volume log(1 + x d) - x z^2 / noise / (1 + x d)) + gamma noise x`` over x >= 0.

    Returns x, the fall of the objective from ``old``, and the part of the misfit that x explains.
    Every local minimum is bracketed on a doubling grid and bisected. ``d`` is overwritten.
    """
    z2, rate, top, largest = np.zeros(len(d)), gamma * noise, 0.0, floor
    for k in range(len(d)):
        if d[k] <= floor:
            d[k] = 0.0
            continue
        z2[k], largest = z[k] ** 2 / noise, max(largest, d[k])
        past = z2[k] / d[k] / d[k] if volume else math.sqrt(len(d) * z2[k] / (2 * rate)) / d[k]
        top = max(top, past)
    best, left, right = 0.0, 0.0, 0.01 / largest if top else 0.0
    falling = _slope(d, z2, rate, volume, 0.0) < 0
    while left < top:
        rising = _slope(d, z2, rate, volume, right) >= 0
        if falling and rising:
            low, high = left, right
            for _ in range(48):
                middle = (low + high) / 2
                if _slope(d, z2, rate, volume, middle) < 0:
                    low = middle
                else:
                    high = middle
            if _change(d, z2, rate, volume, best, low) < 0:
                best = low
        falling, left, right = not rising, right, 2 * right
    explained = 0.0
    for k in range(len(d)):
        explained += noise * best * z2[k] / (1 + best * d[k])
    return best, -_change(d, z2, rate, volume, old, best), explained


class _Descent:
    def __init__(self, gram: Gram, objective: Objective, ratios: np.ndarray) -> None:
        self.gram, self.objective, self.ratios = gram, objective, ratios.astype(float)
        self.roots = np.repeat(np.sqrt(self.ratios), gram.sizes)
        starts = [group.start for group in gram.groups]
        self.floors = _ROUNDING * np.add.reduceat(gram.matrix.diagonal(), starts)
        self.noise = objective.noise or objective.best_noise(
            gram, RidgePosterior(gram, ratios).misfit, ratios.sum()
        )

    def propose(self, group: int, matrix: np.ndarray, cross: np.ndarray) -> tuple[float, float, float]:
        """`_best_ratio` for a group, from its statistics given all other groups."""
        d, basis, _ = lapack.dsyevd(matrix)
        gamma, volume = float(self.objective.gamma), float(self.objective.logdet)
        return _best_ratio(
            d, cross @ basis, self.floors[group], float(self.noise), gamma, volume, self.ratios[group]
        )

    def accept(self, group: int, ratio: float, misfit: float) -> float:
        """Set a group's ratio and then the noise variance. Returns what the second move gains."""
        self.ratios[group] = ratio
        self.roots[self.gram.groups[group]] = math.sqrt(ratio)
        if self.objective.noise is not None:
            return 0.0
        before, noise = self.noise, self.objective.best_noise(self.gram, misfit, self.ratios.sum())
        if abs(noise - before) * self.gram.rows <= _ROUNDING * self.gram.energy:
            return 0.0
        self.noise = noise
        return self.gram.rows / 4 * math.log(self.noise / before) ** 2

    def sweep(self, first: int, last: int, matrix: np.ndarray, cross: np.ndarray, misfit: float) -> float:
        """Step through groups ``first`` to ``last - 1``, given the rest. Returns the objective's fall.

        Each half is visited with the other half marginalised. A sweep so costs a few Cholesky factorisations,
        not one a group, and never has to take a group out again, which would lose digits.
        """
        if last - first == 1:
            ratio, gain, explained = self.propose(first, matrix, cross)
            return gain + self.accept(first, ratio, misfit - explained)
        middle, offset = (first + last) // 2, self.gram.groups[first].start
        cut = self.gram.groups[middle].start - offset
        head, tail = slice(0, cut), slice(cut, len(cross))
        roots = self.roots[offset : offset + len(cross)]
        gain = 0.0
        for groups, keep, other in (((first, middle), head, tail), ((middle, last), tail, head)):
            columns = other.start + roots[other].nonzero()[0]
            inner, target, explained = marginalise(matrix, cross, columns, roots[columns], keep)
            gain += self.sweep(*groups, inner, target, misfit - explained)
        return gain


def descend(gram: Gram, objective: Objective, ratios: np.ndarray, tolerance: float) -> Scales:
    """Sweep over the groups, from ``ratios``, until a sweep gains less than ``tolerance``."""
    if objective.logdet or (noise := objective.noise) is None:
        return _sweep_all(gram, objective, ratios, tolerance)
    # MKL is convex, and a group at 0 belongs there unless |X_i'r|^2 exceeds this. Sweeps leave those out.
    limit, starts = 2 * objective.gamma * noise**2, [group.start for group in gram.groups]
    ratios, working, end = ratios.astype(float), ratios > 0, None
    while True:
        pull = gram.cross - gram.matrix @ RidgePosterior(gram, ratios).mean
        joining = (np.add.reduceat(pull**2, starts) > limit) & ~working
        if not (joining.any() or (end is None and working.any())):
            return Scales(ratios, noise, end is None or end.converged)
        working |= joining
        part = gram.select(np.flatnonzero(working.repeat(gram.sizes)), gram.sizes[working])
        end = _sweep_all(part, objective, ratios[working], tolerance)
        ratios[working] = end.ratios


def _sweep_all(gram: Gram, objective: Objective, ratios: np.ndarray, tolerance: float) -> Scales:
    state = _Descent(gram, objective, ratios)
    for _ in range(MAX_SWEEPS):
        if state.sweep(0, len(ratios), gram.matrix, gram.cross, gram.energy) < tolerance:
            return Scales(state.ratios, state.noise, converged=True)
    return Scales(state.ratios, state.noise, converged=False)


def forward_selection(gram: Gram, objective: Objective) -> np.ndarray:
    """Ratios found by adding, from none, the group that lowers the objective most, while one does."""
    state = _Descent(gram, objective, np.zeros(len(gram.sizes)))
    matrix, cross, misfit = gram.matrix, gram.cross, gram.energy
    waiting = dict(enumerate(gram.groups))
    for _ in range(min(len(waiting), _GREEDY_STEPS)):
        offers = {i: state.propose(i, matrix[part, part], cross[part]) for i, part in waiting.items()}
        group = max(offers, key=lambda i: offers[i][1])
        ratio, gain, explained = offers[group]
        if gain <= 0:
            break
        misfit -= explained
        state.accept(group, ratio, misfit)
        part = waiting.pop(group)
        columns = np.arange(part.start, part.stop)
        matrix, cross, _ = marginalise(matrix, cross, columns, state.roots[part], slice(None))
    return state.ratios
