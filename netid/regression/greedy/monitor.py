"""A cheap look at a regression whose prior is settled, to tell whether it should be searched again."""

import numpy as np

from netid.compiled import compiled
from netid.regression.greedy.likelihood import screening_score
from netid.regression.greedy.posterior import (
    Prior,
    block_without,
    combine,
    half_logdet,
    posterior,
    released,
)


@compiled
def monitor(
    gram: np.ndarray, columns: np.ndarray, rows: float, prior: Prior
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The coefficients, each group's log likelihood ratio, and its screening score for one more atom.

    The log ratio is the rise in J if the group were taken out: 0 for an outsider.
    """
    model, groups = posterior(gram, columns, prior), len(columns) - 1
    ratios, scores = np.zeros(groups), np.empty(groups)
    work, nothing = np.empty(len(gram)), np.zeros((0, len(gram)))
    for group in range(groups):
        scores[group] = screening_score(block_without(model, nothing, group), rows, work)
        start, stop = prior.latents[group], prior.latents[group + 1]
        if start < stop:
            explained = 0.0
            for value in released(model, start, stop)[:, -1]:
                explained += value**2
            volume = half_logdet(model.inverse[start:stop, start:stop].copy())
            ratios[group] = volume + 0.5 * rows * np.log1p(explained / model.residual)
    return combine(model.mean, prior.loadings), ratios, scores
