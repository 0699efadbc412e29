"""A rough Bayes factor for every source of a batch of targets, from one matrix product."""

from dataclasses import dataclass

import numpy as np

from netid.compiled import compiled
from netid.nodes.design import Design
from netid.preparation.prepare import Prepared
from netid.regression.greedy.drops import promise


@dataclass(frozen=True)
class Screen:
    """The sources in single precision, and what all targets share of their Gram blocks."""

    values: np.ndarray
    autocovariance: np.ndarray
    """As (channels, lags)."""
    leveled: np.ndarray
    """The channels that have a level."""
    levels: np.ndarray
    """Their levels one row earlier, each of norm 1."""

    @classmethod
    def of(cls, prepared: Prepared, lags: int) -> "Screen":
        values, rows = prepared.values.astype(np.float32), prepared.values.shape[1]
        leveled = np.array(sorted(prepared.levels), np.int64)
        levels = np.zeros((len(leveled), rows), np.float32)
        for place, channel in enumerate(leveled):
            levels[place, 1:] = prepared.levels[channel][:-1] / (
                np.linalg.norm(prepared.levels[channel]) + 1e-30
            )
        products = [
            np.vecdot(prepared.values[:, lag:], prepared.values[:, : rows - lag]) for lag in range(lags)
        ]
        return cls(values, np.stack(products, axis=1), leveled, levels)

    def scores(self, targets: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """Rough, generous log Bayes factors as (targets, channels), from weighted residuals of variance 1."""
        channels, lags = self.autocovariance.shape
        rows = residuals.shape[1]
        cross = np.zeros((len(targets) * lags, channels), np.float32)
        # Backward in time, the lags of a residual are its leads.
        for part, leads in Design(list(residuals[:, ::-1]), lags).stretches(dtype=np.float32):
            cross += (
                np.ascontiguousarray(leads[:, ::-1]) @ self.values[:, rows - part.stop : rows - part.start].T
            )
        scores = _promises(cross.reshape(len(targets), lags, channels), self.autocovariance, float(rows))
        if len(self.leveled):
            along = residuals @ self.levels.T
            has_level = np.isin(targets, self.leveled)[:, None]
            own = np.minimum(np.searchsorted(self.leveled, targets), len(self.leveled) - 1)
            shared = (self.levels[own] @ self.levels.T) * has_level
            along -= shared * along[np.arange(len(targets)), own, None]
            level_scores = 0.5 * along**2 / np.maximum(1 - shared**2, 1e-4) - 7
            scores[:, self.leveled] = np.maximum(scores[:, self.leveled], level_scores)
        return scores


def rough_evidence(scores: np.ndarray) -> np.ndarray:
    """Log Bayes factors from scores, less their generosity, and never enough for an edge."""
    return np.minimum(np.log1p(np.exp(np.minimum(scores, 10))) - 3, 0)


@compiled
def _promises(cross: np.ndarray, autocovariance: np.ndarray, rows: float) -> np.ndarray:
    targets, lags, channels = cross.shape
    scores, block, work = np.empty((targets, channels)), np.empty((lags + 1, lags + 1)), np.empty(lags)
    block[lags, lags] = rows
    for source in range(channels):
        for i in range(lags):
            for j in range(lags):
                block[i, j] = autocovariance[source, abs(i - j)]
        for target in range(targets):
            for i in range(lags):
                block[lags, i] = cross[target, i, source]
            scores[target, source] = promise(block, rows, work)
    return scores
