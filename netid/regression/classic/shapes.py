"""Kernels applied to a grouped regression, and the search for their decay rho."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy.optimize import minimize_scalar

from netid.regression.classic.gram import Gram, check_columns
from netid.regression.kernels import Kernel

IDENTITY = (Kernel("diagonal"),)
_RATES = (math.log(1e-3), math.log(5.0))  # bounds of log(-log rho): rho from 0.999 down to 0.007


def starting_kernels(names: Sequence[str], size: int) -> tuple[Kernel, ...]:
    """One kernel for each family named, but one a lag for the family ``lag``."""
    smooth = [Kernel(name, 0.8) for name in names if name != "lag"]
    return (*smooth, *(Kernel("lag", delay=delay) for delay in range(size) if "lag" in names))


class Basis:
    """The change of variables ``theta_i = sum_r L_r w_ir``, which makes every prior on w white.

    Each pair of a group i and a kernel r is one *atom*: a group of the new regression.
    """

    def __init__(self, sizes: np.ndarray, kernels: Sequence[Kernel]) -> None:
        self.kernels = tuple(kernels)
        factors = {
            size: [kernel.factor(size) if kernel.delay < size else np.zeros((size, 1)) for kernel in kernels]
            for size in set(sizes.tolist())
        }
        joined = {size: np.hstack(parts) for size, parts in factors.items()}
        self._blocks = [joined[size] for size in sizes]
        self.sizes = np.array([factor.shape[1] for size in sizes for factor in factors[size]])
        check_columns(int(self.sizes.sum()))

    def apply(self, gram: Gram) -> Gram:
        """The statistics of X = G L from those of G."""
        if self.kernels == IDENTITY:
            return gram
        transposed = [block.T for block in self._blocks]
        first = self._blocks[0]
        if any(block is not first for block in self._blocks):
            matrix = _multiply(transposed, _multiply(transposed, gram.matrix).T)
        elif [kernel.family for kernel in self.kernels] == ["diagonal"] and not self.kernels[0].delay:
            scales = np.tile(first.diagonal(), len(self._blocks))
            matrix = gram.matrix * scales
            matrix *= scales[:, None]
        else:  # two products, both in the order of memory
            half = first.T @ gram.matrix.reshape(len(self._blocks), len(first), -1)
            matrix = (half.reshape(-1, len(first)) @ first).reshape(self.sizes.sum(), -1)
        return Gram(matrix, _multiply(transposed, gram.cross), gram.energy, gram.rows, self.sizes)

    def expand(self, weights: np.ndarray) -> np.ndarray:
        """theta from w, along the first axis."""
        return weights if self.kernels == IDENTITY else _multiply(self._blocks, weights)


def _multiply(blocks: list[np.ndarray], operand: np.ndarray) -> np.ndarray:
    """``blockdiag(blocks) @ operand``."""
    product = np.empty((sum(len(block) for block in blocks), *operand.shape[1:]))
    row = column = 0
    for block in blocks:
        height, width = block.shape
        np.matmul(block, operand[column : column + width], out=product[row : row + height])
        row, column = row + height, column + width
    return product


def walk(function: Callable[[float], float], start: float, step: float, low: float, high: float) -> float:
    """A rough minimum of a smooth function: step downhill, and then try the vertex of a parabola."""
    at, best = cache(lambda steps: function(start + steps * step)), 0.0
    first, last = (low - start) / step, (high - start) / step
    for move in (1, -1):
        while first <= best + move <= last and at(best + move) < at(best):
            best += move
    points = np.clip([best - 1, best, best + 1], first, last).tolist()
    values = [at(each) for each in points]
    if len(set(points)) == len(points) and (parabola := np.polyfit(points, values, 2))[0] > 0:
        points.append(float(np.clip(-parabola[1] / parabola[0] / 2, points[0], points[-1])))
    return start + min(points, key=at) * step


def tune(
    kernels: tuple[Kernel, ...],
    score: Callable[[tuple[Kernel, ...]], float],
    tolerance: float | None = None,
    reach: float = math.inf,
) -> tuple[Kernel, ...]:
    """The kernels with the lowest ``score`` seen while searching each one's rho in turn.

    ``tolerance`` and ``reach`` are distances in log(-log rho). A search covers a window of that reach around
    the best rho so far, and is repeated while it ends near the window's edge. Without a tolerance it is
    a `walk`, which takes half as many trials.
    """
    seen = {kernels: score(kernels)}

    def attempt(rate: float, others: tuple[Kernel, ...], index: int) -> float:
        given = others[index]
        varied = given if rate == _rate(given) else replace(given, rho=math.exp(-math.exp(rate)))
        trial = (*others[:index], varied, *others[index + 1 :])
        if trial not in seen:
            seen[trial] = score(trial)
        return seen[trial]

    free = [index for index, kernel in enumerate(kernels) if kernel.family != "lag"]
    for index in free * min(len(free), 2):
        centre, rate = None, _rate(kernels[index])
        if tolerance is None:
            walk(partial(attempt, others=kernels, index=index), rate, 1.0, *_RATES)
            kernels = min(seen, key=seen.__getitem__)
            continue
        while centre is None or abs(rate - centre) > 0.8 * reach:
            centre, bounds = rate, np.clip([rate - reach, rate + reach], *_RATES)
            minimize_scalar(attempt, bounds=bounds, args=(kernels, index), options={"xatol": tolerance})
            kernels = min(seen, key=seen.__getitem__)
            rate = _rate(kernels[index])
    return kernels


def _rate(kernel: Kernel) -> float:
    return math.log(-math.log(kernel.rho))
