"""From the atoms that the search chose to final filters: lambda and rho are refined continuously."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from netid.compiled import compiled
from netid.regression.greedy.dictionary import Shapes, pack
from netid.regression.greedy.likelihood import MAX_LAMBDA, log_ratios_at, reduce_shape
from netid.regression.greedy.linalg import cholesky_in_place
from netid.regression.greedy.posterior import Prior, block_without, posterior, released
from netid.regression.greedy.search import Atoms, Problem, stack
from netid.regression.kernels import DECAYING, Kernel

_LOGITS = np.linspace(-2.5, 4.0, 11)  # of rho; the optimum is interpolated between them
_POINTS, _GRIDS = 9, 5  # log lambda is sought on so many ever finer grids


@dataclass(frozen=True)
class Refined:
    prior: Prior
    atoms: list[tuple[int, Kernel, float]]
    """Group, kernel (scaled to trace 1) and lambda, in noise variances."""


@dataclass(frozen=True)
class Estimate:
    coef: np.ndarray
    """The posterior mean of every column."""
    covariance: np.ndarray
    noise: float
    """The variance of the noise."""
    spread: np.ndarray
    """As (latents, columns), such that ``covariance`` is ``spread.T @ spread``."""


def refine(problem: Problem, kernels: Sequence[tuple[Kernel, int]], found: Atoms) -> Refined:
    """Minimise J over each atom's lambda and rho in turn. A chosen lambda stays above 0.

    ``kernels`` has the kernel of each shape, and the number of columns that it covers.
    """
    gram, columns, bounds = problem.gram, problem.columns, problem.shapes.bounds
    members, slots = np.nonzero(found.lambdas)
    shapes = found.shapes[members, slots]
    ranks = bounds[shapes + 1] - bounds[shapes]
    parts = np.split(stack(found, problem.shapes, problem.offsets, columns).loadings, np.cumsum(ranks)[:-1])

    def prior() -> Prior:
        latents = np.bincount(members + 1, ranks, len(columns)).cumsum().astype(np.int64)
        return Prior(np.concatenate(parts), latents)

    atoms = []
    for index, (group, shape) in enumerate(zip(members.tolist(), shapes.tolist(), strict=True)):
        (kernel, width), offset = kernels[shape], problem.offsets[group, shape]
        model, start = posterior(gram, columns, prior()), ranks[:index].sum()
        block = block_without(model, released(model, start, start + ranks[index]), group)
        if kernel.family in DECAYING:
            place, size = _optimum(block, offset, problem.rows, _decay_grid(replace(kernel, rho=1.0), width))
            kernel = replace(kernel, rho=_rho(_LOGITS[0] + place * (_LOGITS[1] - _LOGITS[0])))
            factor = _unit_factor(kernel, width).T
        else:
            factor = problem.shapes.basis[bounds[shape] : bounds[shape + 1], :width]
            size = _optimum(
                block, offset, problem.rows, problem.shapes._replace(bounds=bounds[shape : shape + 2])
            )[1]
        parts[index], ranks[index] = np.zeros((len(factor), columns[-1])), len(factor)
        parts[index][:, columns[group] + offset :][:, :width] = factor * np.sqrt(size)
        atoms.append((group, kernel, size))
    return Refined(prior(), atoms)


def estimate(gram: np.ndarray, columns: np.ndarray, rows: float, prior: Prior) -> Estimate:
    """The posterior of the coefficients under a given prior."""
    model = posterior(gram, columns, prior)
    noise = model.residual / rows
    covariance = noise * prior.loadings.T @ model.inverse @ prior.loadings
    lower = model.inverse.copy()
    cholesky_in_place(lower, 1e-30)
    spread = np.sqrt(noise) * np.tril(lower).T @ prior.loadings
    return Estimate(model.mean @ prior.loadings, covariance, noise, spread)


def _rho(logit: float) -> float:
    return float(1 / (1 + np.exp(-logit)))


def _unit_factor(kernel: Kernel, width: int) -> np.ndarray:
    factor = kernel.factor(width)
    power = np.einsum("ij,ij->j", factor, factor)
    return factor[:, power > 1e-10 * power.sum()] / np.sqrt(power.sum())


@lru_cache(maxsize=512)
def _decay_grid(kernel: Kernel, width: int) -> Shapes:
    return pack([_unit_factor(replace(kernel, rho=_rho(logit)), width) for logit in _LOGITS])


@compiled
def _optimum(block: np.ndarray, offset: int, rows: float, grid: Shapes) -> tuple[float, float]:
    """The best place on the grid of decays, as a fractional index, and the best lambda there."""
    width, count = len(block) - 1, len(grid.bounds) - 1
    reduced, work = np.empty((width + 1, width + 1)), np.empty(width + 1)
    tried = np.empty((4, _POINTS))
    ratios, logs, best = np.empty(count), np.empty(count), 0
    for shape in range(count):
        trace = max(reduce_shape(block, grid, shape, offset, reduced, work), rows / MAX_LAMBDA)
        rank, residual = grid.bounds[shape + 1] - grid.bounds[shape], block[width, width]
        low, high = np.log(0.5 / trace), np.log(MAX_LAMBDA)
        for _ in range(_GRIDS):
            step, top = (high - low) / (_POINTS - 1), 0
            for k in range(_POINTS):
                tried[0, k] = np.exp(low + k * step)
            log_ratios_at(reduced, rank, residual, rows, tried)
            for k in range(_POINTS):
                if tried[0, k] > tried[0, top]:
                    top = k
            ratios[shape], logs[shape] = tried[0, top], low + top * step
            low, high = low + max(top - 1, 0) * step, low + min(top + 1, _POINTS - 1) * step
        if ratios[shape] > ratios[best] + 1e-9:
            best = shape
    if best in (0, count - 1):
        return float(best), np.exp(logs[best])
    before, after = ratios[best - 1], ratios[best + 1]
    shift = 0.5 * (after - before) / (2 * ratios[best] - before - after)
    toward = best + 1 if shift > 0 else best - 1
    return best + shift, np.exp(logs[best] + abs(shift) * (logs[toward] - logs[best]))
