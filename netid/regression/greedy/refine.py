"""From the atoms that the search chose to final filters: lambda and rho are refined continuously."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from netid.compiled import compiled
from netid.regression.greedy.dictionary import Dictionary, Shapes, pack
from netid.regression.greedy.drops import MAX_LAMBDA, drops_at, reduce_shape
from netid.regression.greedy.posterior import block_without, filters, posterior, released
from netid.regression.greedy.search import Atoms
from netid.regression.kernels import Kernel

_LOGITS = np.linspace(-2.5, 4.0, 11)  # of rho; the optimum is interpolated between them
_POINTS = 9  # of each of the ever finer grids of log lambda


@dataclass(frozen=True)
class Refined:
    coef: np.ndarray
    """Posterior means, as (groups, width)."""
    covariance: np.ndarray
    """The posterior covariance within each group, as (groups, width, width)."""
    atoms: list[tuple[int, Kernel, float]]
    """Group, kernel (scaled to trace 1) and lambda, in the units of the Gram matrix."""
    factors: np.ndarray
    """The prior, with ``owners``, as `posterior` takes it."""
    owners: np.ndarray

    def described(self, names: Sequence[str]) -> list[dict[str, Any]]:
        """The atoms as plain values, given the name of each group."""
        return [
            {"source": names[group], "kernel": k.family, "rho": k.rho, "delay": k.delay, "lambda": size}
            for group, k, size in self.atoms
        ]


def refine(gram: np.ndarray, rows: float, dictionary: Dictionary, found: Atoms) -> Refined:
    """Minimise J over each atom's lambda and rho in turn. A chosen lambda stays above 0."""
    width = dictionary.width
    members, slots = np.nonzero(found.lambdas)
    kernels = [dictionary.kernels[shape] for shape in found.shapes[members, slots]]
    lambdas = found.lambdas[members, slots]
    basis, bounds, _ = dictionary.shapes
    factors = [
        basis[bounds[shape] : bounds[shape + 1]] * np.sqrt(size)
        for shape, size in zip(found.shapes[members, slots], lambdas, strict=True)
    ]
    for index, (group, kernel) in enumerate(zip(members.tolist(), kernels, strict=True)):
        ranks = [len(factor) for factor in factors]
        start = sum(ranks[:index])
        model = posterior(gram, np.concatenate(factors), np.repeat(members, ranks))
        block = block_without(model, released(model, start, start + ranks[index]), group)
        if kernel.family in ("lag", "level"):
            factor = factors[index] / np.sqrt(lambdas[index])
            lambdas[index] = _optimum(block, rows, Shapes(factor, np.arange(2), np.array([[0, width]])))[1]
        else:
            place, lambdas[index] = _optimum(
                block, rows, _decay_grid(replace(kernel, rho=1.0), dictionary.lags, width)
            )
            kernels[index] = replace(kernel, rho=_rho(_LOGITS[0] + place * (_LOGITS[1] - _LOGITS[0])))
            factor = _unit_factor(kernels[index], dictionary.lags, width).T
        factors[index] = np.ascontiguousarray(factor) * np.sqrt(lambdas[index])

    stacked, owners = np.concatenate(factors), np.repeat(members, [len(factor) for factor in factors])
    coef, covariance, noise = estimate(gram, rows, stacked, owners)
    atoms = list(zip(members.tolist(), kernels, (noise * lambdas).tolist(), strict=True))
    return Refined(coef, covariance, atoms, stacked, owners)


def estimate(
    gram: np.ndarray, rows: float, stacked: np.ndarray, owners: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Under a given prior: the filters, the covariance within each, and the noise variance."""
    model, width = posterior(gram, stacked, owners), stacked.shape[1]
    groups = (len(gram) - 1) // width
    noise = model.blocks[0, width, width] / rows
    covariance = np.zeros((groups, width, width))
    edges = np.searchsorted(owners, np.arange(groups + 1))
    for group in range(groups):
        own = slice(edges[group], edges[group + 1])
        covariance[group] = noise * stacked[own].T @ model.inverse[own, own] @ stacked[own]
    return filters(stacked, owners, model.solved[:, -1].copy(), groups), covariance, noise


def _rho(logit: float) -> float:
    return float(1 / (1 + np.exp(-logit)))


def _unit_factor(kernel: Kernel, lags: int, width: int) -> np.ndarray:
    factor = kernel.factor(lags)
    power = np.einsum("ij,ij->j", factor, factor)
    kept = power > 1e-10 * power.sum()
    padded = np.zeros((width, kept.sum()))
    padded[: len(factor)] = factor[:, kept] / np.sqrt(power.sum())
    return padded


@lru_cache(maxsize=512)
def _decay_grid(kernel: Kernel, lags: int, width: int) -> Shapes:
    return pack([_unit_factor(replace(kernel, rho=_rho(logit)), lags, width) for logit in _LOGITS])


@compiled
def _optimum(block: np.ndarray, rows: float, grid: Shapes) -> tuple[float, float]:
    """The best place on the grid of decays, as a fractional index, and the best lambda there."""
    width, count = len(block) - 1, len(grid.support)
    reduced, work = np.empty((width + 1, width + 1)), np.empty(width + 1)
    tried = np.empty((4, _POINTS))
    drops, logs, best = np.empty(count), np.empty(count), 0
    for shape in range(count):
        trace = max(reduce_shape(block, grid, shape, reduced, work), rows / MAX_LAMBDA)
        rank, residual = grid.bounds[shape + 1] - grid.bounds[shape], block[width, width]
        low, high = np.log(0.5 / trace), np.log(MAX_LAMBDA)
        for _ in range(5):
            step, top = (high - low) / (_POINTS - 1), 0
            for k in range(_POINTS):
                tried[0, k] = np.exp(low + k * step)
            drops_at(reduced, rank, residual, rows, tried)
            for k in range(_POINTS):
                if tried[0, k] > tried[0, top]:
                    top = k
            drops[shape], logs[shape] = tried[0, top], low + top * step
            low, high = low + max(top - 1, 0) * step, low + min(top + 1, _POINTS - 1) * step
        if drops[shape] > drops[best] + 1e-9:
            best = shape
    if best in (0, count - 1):
        return float(best), np.exp(logs[best])
    shift = 0.5 * (drops[best + 1] - drops[best - 1]) / (2 * drops[best] - drops[best - 1] - drops[best + 1])
    toward = best + 1 if shift > 0 else best - 1
    return best + shift, np.exp(logs[best] + abs(shift) * (logs[toward] - logs[best]))
