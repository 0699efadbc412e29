"""From the nodes' likelihood ratios to probabilities and edges: empirical Bayes over the whole network."""

from collections.abc import Sequence

import numpy as np

from netid.nodes.task import Hyperparameters, Selection

_PSEUDO_COUNTS = 10.0
_ROUNDS = 15


def starting_share(channels: int) -> float:
    """The prior probability of a link before anything is learnt."""
    return min(0.25, 1 / channels)


def pool(selections: Sequence[Selection], start: np.ndarray, share: float) -> tuple[np.ndarray, float]:
    """Learn by EM the weights of shapes and scales, and the share of pairs that are linked.

    The weights are a product of the two margins, each shrunk toward that of ``start``.
    """
    tables = np.concatenate([selection.log_ratios for selection in selections]).reshape(-1, start.size)
    rough = np.concatenate([np.delete(selection.screened, selection.listed) for selection in selections])
    counts, edges = np.histogram(rough[~np.isnan(rough)], 30, (-3, 0))
    others = np.exp((edges[1:] + edges[:-1]) / 2)
    top = tables.max(axis=1, initial=-50)
    ratios, against = (
        np.exp(np.maximum(tables - top[:, None], -50)),
        np.exp(-np.minimum(top, 80), dtype=float),
    )
    prior, pairs = start, len(tables) + counts.sum() + 1 / share
    for _ in range(_ROUNDS):
        factors = ratios @ prior.ravel().astype(np.float32)
        linked = share * factors / (share * factors + (1 - share) * against)
        links = linked.sum() + counts @ (share * others / (share * others + 1 - share))
        cells = ((linked / factors).astype(np.float32) @ ratios).reshape(
            start.shape
        ) * prior + _PSEUDO_COUNTS * start
        prior = cells.sum(axis=1)[:, None] * cells.sum(axis=0) / cells.sum() ** 2
        share = min((links + 1) / pairs, 0.5)
    return prior, float(share)


def log_odds(selection: Selection, hyper: Hyperparameters) -> np.ndarray:
    """The log-odds of a link from each channel to one target. Only a member of its model exceeds 0."""
    top = selection.log_ratios.max(axis=(1, 2), initial=-np.inf)
    factors = top + np.log((np.exp(selection.log_ratios - top[:, None, None]) * hyper.prior).sum(axis=(1, 2)))
    base = hyper.odds
    odds = selection.screened.astype(float) + base
    outside = np.minimum(np.logaddexp(factors + base, selection.competition), 0)
    odds[selection.listed] = np.where(selection.in_model, factors + base + selection.competition, outside)
    return odds


def choose_edges(odds: np.ndarray, fdr: float) -> np.ndarray:
    """The likeliest pairs, all above 1/2, whose mean chance of being false is at most ``fdr``."""
    likely = np.sort(odds[odds > 0])[::-1]
    false = np.cumsum(np.exp(-np.logaddexp(0, likely))) / np.arange(1, len(likely) + 1)
    kept = likely[false <= fdr]
    return odds >= kept[-1] if len(kept) else np.zeros(odds.shape, bool)
