"""A cheap look at a regression whose prior is settled, to tell whether it should be searched again."""

import numpy as np

from netid.compiled import compiled
from netid.regression.greedy.drops import promise
from netid.regression.greedy.linalg import cholesky, solve_lower
from netid.regression.greedy.posterior import filters, posterior


@compiled
def glance(
    gram: np.ndarray, rows: float, factors: np.ndarray, owners: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The filters, what each group earns, and what more it promises.

    A group earns the rise in J if it were taken out: 0 for an outsider. Its promise is a rough log Bayes
    factor for one more atom. The rows of ``factors`` that one group owns must be neighbours.
    """
    model, width = posterior(gram, factors, owners), factors.shape[1]
    groups, work = (len(gram) - 1) // width, np.empty(width)
    earned, promised = np.zeros(groups), np.empty(groups)
    for group in range(groups):
        promised[group] = promise(model.blocks[group], rows, work)
    start = 0
    for stop in range(1, len(owners) + 1):
        if stop < len(owners) and owners[stop] == owners[start]:
            continue
        lower, mean = model.inverse[start:stop, start:stop].copy(), model.solved[start:stop, -1:].copy()
        cholesky(lower, 1e-30)
        solve_lower(lower, mean)
        explained = volume = 0.0
        for i in range(stop - start):
            explained += mean[i, 0] ** 2
            volume += np.log(lower[i, i])
        earned[owners[start]] = volume + 0.5 * rows * np.log1p(explained / model.blocks[0, width, width])
        start = stop
    return filters(factors, owners, model.solved[:, -1].copy(), groups), earned, promised
