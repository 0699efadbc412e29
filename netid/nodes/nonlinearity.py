"""Which curves and products show in the targets' residuals, and so are worth exact evidence."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from netid.nodes.search import errors_and_precision
from netid.nodes.task import Hyperparameters, Selection, Task
from netid.preparation.prepared import Prepared
from netid.preparation.standards import MOST_ROWS, SLIGHT, SURE
from netid.regression.lags import stretches
from netid.terms import curve, product
from netid.terms.term import Term

_SCREENED = 4  # of the curves: the others are much like them
_ALL_PAIRS = 5e8  # channels cubed x rows, up to which every product is screened, and not only the parents'
_MOST = 4  # new terms of each kind for one target in one round
_COMMON = SURE  # deviations that a term must show once some have proved real


def propose_nonlinear(
    shared: tuple[Task], hyper: Hyperparameters, proved: bool, selections: Sequence[Selection]
) -> list[list[Term]]:
    """New terms for each target.

    Until any has ``proved`` real, a term must stand out among all that the network has, so that a linear
    record seldom needs another round. Scores are over their robust deviations: a variance that changes with a
    source is no curve.
    """
    (task,), part = shared, slice(-MOST_ROWS, None)
    (values, bends), targets = task.prepared.once(_screened_series), [each.target for each in selections]
    errors = np.array(
        [np.prod(errors_and_precision(task, hyper, each.target, each, None), 0)[part] for each in selections],
        np.float32,
    )
    judged = ~np.isnan([each.screened for each in selections])
    allowed = judged | (np.arange(len(values)) == np.c_[targets])
    allowed &= ~np.isin(targets, list(task.prepared.intervals))[:, None]
    lags, count = min(curve.LAGS, hyper.dictionary.horizon.lags), len(values)
    curves = _curve_scores(bends, errors, lags) * allowed
    least = [
        max(
            _COMMON if proved else np.sqrt(2 * np.log(count**2 * each)) + 0.5,
            np.sqrt(SLIGHT * errors.shape[1]),
        )
        for each in (_SCREENED * lags, count)
    ]
    found = []
    for selection, error, scores, sources in zip(selections, errors, curves, allowed, strict=True):
        known = set(hyper.proposed.get(selection.target, ()))
        terms: list[Term] = [curve.Curve(int(source)) for source in _best(scores, least[0])]
        firsts = np.flatnonzero(sources)
        if count**3 * len(error) > _ALL_PAIRS:
            firsts = np.append(selection.target, selection.parents)
        scores = _product_scores(values, error, firsts, product.LAGS[:lags]) * sources
        pairs = zip(*np.unravel_index(_best(scores.ravel(), least[1]), scores.shape), strict=True)
        ends = [(product.LAGS[lag], *sorted((int(firsts[one]), int(other)))) for lag, one, other in pairs]
        products = [product.Product(one, first=lag, other=other) for lag, one, other in dict.fromkeys(ends)]
        # A product of members is nearly what their curves give, so its score says little.
        members = [selection.target, *selection.parents.tolist()][: _MOST if selection.nonlinear else 0]
        among = [product.Product(one, other=other) for one, other in combinations(sorted(members), 2)]
        found.append(
            [
                new
                for kind in (terms, products)
                for new in [each for each in kind if each not in known][:_MOST]
            ]
        )
        found[-1] += [each for each in among if each not in known and each not in found[-1]]
    return found


def _best(scores: np.ndarray, least: float) -> np.ndarray:
    places = np.flatnonzero(scores > least)
    return places[np.argsort(-scores[places])]


def _screened_series(prepared: Prepared) -> tuple[np.ndarray, np.ndarray]:
    """The newest rows of all channels, clipped, and of their first curves; each with a mean square of 1."""
    values = np.clip(prepared.single_precision[:, -MOST_ROWS:], -curve.REACH, curve.REACH)
    values /= np.sqrt(np.mean(values**2, axis=1, keepdims=True)) + 1e-30
    return values, np.concatenate([curve.bends(series, count=_SCREENED) for series in values])


def _curve_scores(bends: np.ndarray, errors: np.ndarray, lags: int) -> np.ndarray:
    """The largest score of any curve and lag, as (targets, channels)."""
    scores = [_scores(errors[:, lag:], bends[:, :-lag]) for lag in range(1, lags + 1)]
    return np.max(scores, axis=0).reshape(len(errors), -1, _SCREENED).max(axis=2)


def _product_scores(
    values: np.ndarray, errors: np.ndarray, firsts: np.ndarray, lags: Sequence[int]
) -> np.ndarray:
    """As (lags, firsts, channels)."""
    scores = np.array([_scores(values[firsts, :-lag] * errors[lag:], values[:, :-lag]) for lag in lags])
    scores[:, np.arange(len(firsts)), firsts] = 0  # a square is a curve
    return scores


def _scores(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The sizes of all sums of products over their deviations. ``right`` has a mean square of 1.

    Where that is large, the deviation is the one that the sum's own terms give.
    """
    sums = np.abs(left @ right.T)
    scores = sums / (np.sqrt(np.vecdot(left, left))[:, None] + 1e-30)
    ones, others = np.nonzero(scores > _COMMON - 0.5)
    for part in stretches(len(ones), left.shape[1], 1):
        products = left[ones[part]] * right[others[part]]
        scores[ones[part], others[part]] = sums[ones[part], others[part]] / (
            np.sqrt(np.vecdot(products, products)) + 1e-30
        )
    return scores
