"""The log marginal likelihood ratio of one more group: how far it lowers J = 1/2 logdet A + N/2 log R.

A group enters through its *block* ``[[S, q], [q', R]]``: the Gram matrix of its columns and of the
target, after what the model already explains. With a kernel factor L at scale lambda,

    log ratio = -1/2 logdet(I + lambda L'SL) - N/2 log(1 - lambda q'L (I + lambda L'SL)^-1 L'q / R).

One tridiagonal reduction for each shape makes every scale cost O(rank).
"""

import numpy as np

from netid.compiled import compiled
from netid.regression.greedy.dictionary import Shapes
from netid.regression.greedy.linalg import tridiagonalize

MAX_LAMBDA = 1e9  # beyond it, taking an atom out of a noise-free fit loses all digits
ABSENT = -30.0  # the log ratio of a shape that a group lacks, or whose columns are empty
_RESCALE = 12  # pivots that can be multiplied before a determinant might overflow
_NEGLIGIBLE = -12.0  # a term of a Bayes factor that lies so far below the largest is not summed
# The screening score. Its prices are in nats, and are set so that it errs on the generous side.
_PRICE, _SMOOTH_PRICE, _SWINGING_PRICE = 4.0, 0.3, 1.5
_PAIR_PRICE = 2.5
_LAG_PRICE, _DEAREST_LAG = 0.15, 10
_DECAY, _REACH = 0.8, 24


@compiled
def reduce_shape(
    block: np.ndarray, shapes: Shapes, shape: int, offset: int, reduced: np.ndarray, work: np.ndarray
) -> float:
    """Fill ``reduced`` with the tridiagonal form of ``[[., q'L], [L'q, L'SL]]``; return trace L'SL.

    The shape's columns start at ``offset`` in the block.
    """
    basis, support = shapes.basis, shapes.support
    first, corner = np.uint32(shapes.bounds[shape]), np.uint32(offset)
    rank, width = shapes.bounds[shape + 1] - first, len(block) - 1
    trace, low, high = 0.0, support[first, 0], support[first, 1]
    for a in range(rank):
        start, stop = support[first + a, 0], support[first + a, 1]
        low, high, cross = min(low, start), max(high, stop), 0.0  # the columns that any row so far touches
        for j in range(low, high):
            work[j] = 0.0
        for i in range(start, stop):
            weight = basis[first + a, i]
            for j in range(low, high):
                work[j] += weight * block[corner + i, corner + j]
            cross += weight * block[width, corner + i]
        reduced[0, a + 1] = cross
        for b in range(a + 1):
            total = 0.0
            for i in range(support[first + b, 0], support[first + b, 1]):
                total += work[i] * basis[first + b, i]
            reduced[a + 1, b + 1] = reduced[b + 1, a + 1] = total
        trace += reduced[a + 1, a + 1]
    tridiagonalize(reduced, rank + 1, work)
    return trace


@compiled
def log_ratios_at(reduced: np.ndarray, rank: int, residual: float, rows: float, work: np.ndarray) -> None:
    """Replace the lambdas in ``work[0]`` by the log ratios of a reduced shape. ``work`` is (4, lambdas)."""
    lambdas, pivots, products, logs = work[0], work[1], work[2], work[3]
    for k in range(len(lambdas)):
        pivots[k], products[k], logs[k] = 1.0, 1.0, 0.0
    for i in range(rank, 0, -1):
        diagonal, beside = reduced[i, i], reduced[i, i + 1] ** 2 if i < rank else 0.0
        for k in range(len(lambdas)):
            pivots[k] = max(1 + lambdas[k] * (diagonal - lambdas[k] * beside / pivots[k]), 1.0)
            products[k] *= pivots[k]
        if i % _RESCALE == 1:  # and so at the end
            for k in range(len(lambdas)):
                logs[k] += np.log(products[k])
                products[k] = 1.0
    for k in range(len(lambdas)):
        left = max(1 - lambdas[k] * reduced[0, 1] ** 2 / (pivots[k] * residual), 1e-12)
        lambdas[k] = -0.5 * (logs[k] + rows * np.log(left))


@compiled
def tabulate(
    block: np.ndarray, rows: float, shapes: Shapes, offsets: np.ndarray, scales: np.ndarray, table: np.ndarray
) -> np.ndarray:
    """Fill ``table`` with the log ratios, as (shapes, scales). Return each shape's lambda of scale 1.

    ``offsets`` says where each shape's columns start in the block; -1 if the group lacks them.
    """
    width = len(block) - 1
    reduced, work, unit = np.empty((width + 1, width + 1)), np.empty(width + 1), np.empty(len(table))
    tried = np.empty((4, len(scales)))
    for shape in range(len(table)):
        trace = (
            reduce_shape(block, shapes, shape, offsets[shape], reduced, work) if offsets[shape] >= 0 else 0.0
        )
        unit[shape] = rows / max(trace, rows / MAX_LAMBDA)
        if trace <= 1e-10 * rows:
            for k in range(len(scales)):
                table[shape, k] = ABSENT
            continue
        rank = shapes.bounds[shape + 1] - shapes.bounds[shape]
        for k in range(len(scales)):
            tried[0, k] = min(scales[k] * unit[shape], MAX_LAMBDA)
        log_ratios_at(reduced, rank, block[width, width], rows, tried)
        for k in range(len(scales)):
            table[shape, k] = tried[0, k]
    return unit


@compiled
def bayes_factor(table: np.ndarray, log_prior: np.ndarray) -> tuple[float, int, int]:
    """The log of the prior-weighted mean of the likelihood ratios, and the likeliest shape and scale."""
    top, best_shape, best_scale = -np.inf, 0, 0
    for shape in range(table.shape[0]):
        for k in range(table.shape[1]):
            if table[shape, k] + log_prior[shape, k] > top:
                top, best_shape, best_scale = table[shape, k] + log_prior[shape, k], shape, k
    total = 0.0
    for shape in range(table.shape[0]):
        for k in range(table.shape[1]):
            below = table[shape, k] + log_prior[shape, k] - top
            if below > _NEGLIGIBLE:
                total += np.exp(below)
    return top + np.log(total), best_shape, best_scale


@compiled
def screening_score(block: np.ndarray, rows: float, work: np.ndarray) -> float:
    """A rough, generous log Bayes factor, for ranking: of the best column, or a decaying or smooth filter.

    A filter h alone explains ``(h'q)^2 / h'Sh``; here h = Kq for a diagonal and for a TC kernel.
    """
    width = len(block) - 1
    half = 0.5 * rows / block[width, width]
    best = earlier = 0.0
    for i in range(width):
        gain = half * block[width, i] ** 2 / max(block[i, i], 1e-9 * rows)
        best = max(best, gain - _LAG_PRICE * min(i, _DEAREST_LAG))
        if i:  # two neighbouring lags of a smooth series can tell what neither does alone
            slope = block[i, i - 1] / max(block[i - 1, i - 1], 1e-9 * rows)
            more = (block[width, i] - slope * block[width, i - 1]) ** 2
            more *= half / max(block[i, i] - slope * block[i, i - 1], 1e-6 * block[i, i], 1e-9 * rows)
            best = max(best, earlier + more - _PAIR_PRICE - _LAG_PRICE * min(i, _DEAREST_LAG))
        earlier = gain
    reach = min(width, _REACH)
    for smooth in range(2):
        decay, total = 1.0, 0.0
        for i in range(reach):
            total = smooth * total + block[width, i]
            work[i] = decay * total
            decay *= _DECAY
        for i in range(smooth * (reach - 1), 0, -1):
            work[i - 1] += work[i]
        along, power = 0.0, 1e-300
        for i in range(reach):
            total = 0.0
            for j in range(reach):
                total += block[i, j] * work[j]
            power += total * work[i]
            along += block[width, i] * work[i]
        if power > 0:
            best = max(best, half * along**2 / power - (_SMOOTH_PRICE if smooth else _SWINGING_PRICE))
    return -0.5 * rows * np.log(max(1 - 2 * best / rows, 1e-6)) - _PRICE
