"""Which sources get exact evidence."""

import numpy as np

from netid.nodes.precision import MIN_ROWS
from netid.nodes.task import Hyperparameters, Selection
from netid.preparation.prepared import Prepared
from netid.preparation.standards import ENOUGH, LIKELY, MANY
from netid.terms.term import FIRST_LAGS

# Sources on a short list, besides earlier parents; its Gram matrix is the main cost.
_FEWEST, MOST_LISTED = 3, 24
_FEWEST_EXHAUSTIVE, _NARROW = 9, 30  # the first applies to groups narrower than the second
_ALL_COLUMNS, _EXHAUSTIVE_COLUMNS = 100, 520  # all sources are listed if they take no more columns than this
_HOPE = -3.5  # the screening log-odds that put a source on the list
_GENEROSITY = LIKELY  # nats by which a screening score overstates the log Bayes factor of noise


def short_list(
    hyper: Hyperparameters,
    required: np.ndarray,
    scores: np.ndarray,
    before: Selection | None,
    least: float = -np.inf,
) -> np.ndarray:
    """The likeliest first. A score of NaN rules a source out, and one below ``least`` gives it no hope."""
    ranked, width = np.flatnonzero(~np.isnan(scores)), hyper.dictionary.width
    ranked = ranked[np.argsort(-scores[ranked])]
    if len(scores) * width <= (
        _EXHAUSTIVE_COLUMNS if hyper.exhaustive or width <= FIRST_LAGS else _ALL_COLUMNS
    ):
        return ranked
    kept, fewest = required.copy(), (_FEWEST_EXHAUSTIVE if hyper.exhaustive and width < _NARROW else _FEWEST)
    count = np.count_nonzero(hopeful(scores, hyper.share) & (scores > least))
    kept[ranked[: max(fewest, min(count, MOST_LISTED, 2 * _EXHAUSTIVE_COLUMNS // width))]] = True
    if before is not None:
        kept[before.listed[before.in_model | (before.competition > -LIKELY)]] = True
    return ranked[kept[ranked]]


def hopeful(scores: np.ndarray, share: float) -> np.ndarray:
    """Which screening scores are worth exact evidence, if this share of the pairs is linked."""
    return scores > _HOPE - np.log(share)


def needs_screening(candidates: np.ndarray) -> bool:
    """Whether any target has more candidates, given as (targets, channels), than are always listed."""
    return bool(candidates.sum(axis=1).max() > _FEWEST)


def screened_evidence(scores: np.ndarray) -> np.ndarray:
    """Log Bayes factors from screening scores, less their generosity, and never enough for an edge."""
    return np.minimum(np.log1p(np.exp(np.minimum(scores, _GENEROSITY))) - _GENEROSITY, 0).astype(np.float32)


def overlapping(prepared: Prepared, used: np.ndarray) -> np.ndarray:
    """Whether each source was measured just before enough of each target's rows, as (targets, channels)."""
    counts = np.repeat(used.sum(axis=1)[:, None], len(prepared.values), axis=1)
    if prepared.doubts:
        rows = used[:, 1:].astype(np.float32)
        for source in prepared.doubts:
            counts[:, source] = rows @ prepared.measured(source)[:-1].astype(np.float32)
    return counts >= max(min(ENOUGH, int(MANY * used.shape[1])), MIN_ROWS)
