"""From the nodes' likelihood ratios to probabilities and edges: empirical Bayes over the whole network."""

from collections.abc import Sequence

import numpy as np

from netid.nodes.task import Hyperparameters, Selection
from netid.preparation.standards import ENOUGH, MIN_VALUES, STEPS

_PSEUDO_COUNTS = MIN_VALUES  # links that the starting prior is worth
_BINS = 30  # of the screened evidence, which EM needs only roughly
_HUGE = 50.0  # nats beyond which a ratio would leave single precision
_FILTER_PRICE = 4.0  # nats between the fit of one lag and its Bayes factor
_POWER = 0.84  # the normal quantile of four in five
_FEW_PAIRS = ENOUGH  # those of six channels: too few to learn a prior from
# With no link, P(Bayes factor > b) is about this over b; 1 / (2 sqrt(rows)) if that is more.
_NULL_TAIL = 0.02


def starting_share(channels: int) -> float:
    """The prior probability of a link before anything is learnt."""
    return 1 / max(channels, 2)


def pool(selections: Sequence[Selection], start: np.ndarray, share: float) -> tuple[np.ndarray, float]:
    """Learn by EM the weights of shapes and scales, and the share of pairs that are linked.

    The weights are a product of the two margins, each shrunk toward that of ``start``.
    """
    tables = np.concatenate([selection.log_ratios for selection in selections]).reshape(-1, start.size)
    rough = np.concatenate([np.delete(selection.screened, selection.listed) for selection in selections])
    counts, edges = np.histogram(rough[~np.isnan(rough)].astype(float), _BINS)
    others = np.exp((edges[1:] + edges[:-1]) / 2)
    top = tables.max(axis=1, initial=-_HUGE)
    ratios, against = (
        np.exp(np.maximum(tables - top[:, None], -_HUGE)),
        np.exp(-np.minimum(top, _HUGE), dtype=float),
    )
    prior, pairs = start, len(tables) + counts.sum() + 1 / share
    for _ in range(STEPS):
        factors = ratios @ prior.ravel().astype(np.float32)
        linked = share * factors / (share * factors + (1 - share) * against)
        links = linked.sum() + counts @ (share * others / (share * others + 1 - share))
        cells = ((linked / factors).astype(np.float32) @ ratios).reshape(
            start.shape
        ) * prior + _PSEUDO_COUNTS * start
        prior = cells.sum(axis=1)[:, None] * cells.sum(axis=0) / cells.sum() ** 2
        share = min((links + 1) / pairs, 0.5)
    return prior, float(share)


def bayes_factors(selection: Selection, hyper: Hyperparameters) -> np.ndarray:
    """The log Bayes factor of each listed source, given the other terms."""
    top = selection.log_ratios.max(axis=(1, 2), initial=-np.inf)
    return top + np.log((np.exp(selection.log_ratios - top[:, None, None]) * hyper.prior).sum(axis=(1, 2)))


def log_odds(selection: Selection, hyper: Hyperparameters) -> np.ndarray:
    """The log-odds of a link from each channel to one target. Only a member of its model exceeds 0."""
    factors, base = bayes_factors(selection, hyper), hyper.odds
    odds = selection.screened.astype(float) + base
    outside = np.minimum(np.logaddexp(factors + base, selection.competition), 0)
    odds[selection.listed] = np.where(selection.in_model, factors + base + selection.competition, outside)
    for source, joint in selection.joint.items():  # a link, if its own terms or any shared one is real
        if not np.isnan(odds[source]):
            either = np.logaddexp(0, odds[source]) + joint
            odds[source] = either + np.log(-np.expm1(-either) + 1e-300)
    return odds


def p_values(log_factors: np.ndarray, rows: float) -> np.ndarray:
    """The chance of Bayes factors as large as these where there is no link."""
    return np.exp(np.minimum(np.log(max(_NULL_TAIL, 0.5 / np.sqrt(rows))) - log_factors, 0))


def detectable_weight(rows: float, pairs: int, fdr: float) -> float:
    """The weight at which a lone link at one lag becomes an edge four times in five."""
    # Among many pairs the prior decides, and with a lone link it is about two in ``pairs``.
    chance = p_values(np.zeros(1), rows)[0] if pairs <= _FEW_PAIRS else 0.5
    needed = np.log(chance * max(pairs, 1) / fdr) + _FILTER_PRICE
    return float((np.sqrt(2 * max(needed, 0)) + _POWER) ** 2 / rows)


def passing_among_few(odds: np.ndarray, prior_odds: float, rows: float, fdr: float) -> np.ndarray:
    """With few pairs, those above 1/2 that Benjamini and Hochberg's rule keeps. It needs no prior."""
    judged = ~np.isnan(odds)
    if not 0 < judged.sum() <= _FEW_PAIRS:
        return np.zeros(odds.shape, bool)
    chances = p_values(odds - prior_odds, rows)
    ranked = np.sort(chances[judged])
    passing = ranked[ranked <= fdr * np.arange(1, len(ranked) + 1) / len(ranked)]
    return (odds > 0) & (chances <= passing.max(initial=-1))


def choose_edges(odds: np.ndarray, fdr: float) -> np.ndarray:
    """The likeliest pairs, all above 1/2, whose mean chance of being false is at most ``fdr``."""
    likely = np.sort(odds[odds > 0])[::-1]
    false = np.cumsum(np.exp(-np.logaddexp(0, likely))) / np.arange(1, len(likely) + 1)
    kept = likely[false <= fdr]
    return odds >= kept[-1] if len(kept) else np.zeros(odds.shape, bool)
