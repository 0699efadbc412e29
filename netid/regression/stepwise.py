"""Forward and backward selection of single columns, each at a price in nats."""

import numpy as np

from netid.compiled import compiled, inner

_DEPENDENT = 1e-7  # the share of a column that the others must leave, or it adds nothing
_GAIN = 1e-6  # nats that a step must bring


@compiled
def stepwise(
    gram: np.ndarray,
    rows: float,
    prices: np.ndarray,
    groups: np.ndarray,
    entry: float,
    offered: np.ndarray,
    start: np.ndarray,
) -> tuple[float, np.ndarray]:
    """The log likelihood less the prices, and the columns chosen among those ``offered``, from ``start``.

    The response comes last in ``gram``. A group pays ``entry`` once; a column of group 0 pays none.
    """
    columns = np.append(np.flatnonzero(offered), len(gram) - 1)
    last = len(columns) - 1
    swept = np.empty((last + 1, last + 1))
    for i in range(last + 1):
        for j in range(last + 1):
            swept[i, j] = gram[columns[i], columns[j]]
    chosen, members, paid = np.zeros(len(offered), np.bool_), np.zeros(groups.max() + 1, np.int64), 0.0
    members[0] = 2
    for step in range(5 * last + 1):
        best, most, its_price = -1, _GAIN, 0.0
        for k in range(step, step + 1) if step < last else range(last):
            column = columns[k]
            if not chosen[column] and swept[k, k] < _DEPENDENT * gram[column, column]:
                continue
            if chosen[column]:
                price = -prices[column] - entry * (members[groups[column]] == 1)
            else:
                price = prices[column] + entry * (members[groups[column]] == 0)
            if step < last:  # the first pass only enters the start
                if start[column]:
                    best, its_price = k, price
                continue
            share = swept[k, last] ** 2 / (swept[k, k] * swept[last, last])
            if (
                0.5 * rows * share / max(1 - share, _DEPENDENT) - price > most
            ):  # a bound, without the logarithm
                gain = -0.5 * rows * np.log(max(1 - share, _DEPENDENT)) - price
                if gain > most:
                    best, most, its_price = k, gain, price
        if best >= 0:
            column = columns[best]
            _sweep(swept, best, chosen[column])
            chosen[column] = not chosen[column]
            members[groups[column]] += 1 if chosen[column] else -1
            paid += its_price
        elif step >= last:
            break
    return -0.5 * rows * np.log(swept[last, last] / gram[-1, -1]) - paid, chosen


@inner
def _sweep(matrix: np.ndarray, k: int, undo: bool) -> None:
    """The sweep operator, which takes a column into a regression or out of it."""
    pivot, line = matrix[k, k], matrix[k].copy()
    for i in range(len(line)):
        share = line[i] / pivot
        for j in range(len(line)):
            matrix[i, j] -= share * line[j]
    for i in range(len(line)):
        matrix[i, k] = matrix[k, i] = (-line[i] if undo else line[i]) / pivot
    matrix[k, k] = -1 / pivot
