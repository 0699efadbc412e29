"""Allowing for unmeasured drivers, which make every channel a proxy for every other.

They show as shocks that the residuals of a plain search share. A measured hub or a dense network
leaves none, since its links explain what it shares.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import lgamma

import numpy as np

from netid.network.unmeasured.components import leading, unit_rows
from netid.network.unmeasured.factors import Factors
from netid.nodes.task import Background, Selection
from netid.preparation.prepared import Prepared
from netid.preparation.standards import ENOUGH, ORDER, SLIGHT, STEPS
from netid.regression.greedy.likelihood import ABSENT
from netid.regression.lags import Design
from netid.terms.lags import QUICK
from netid.terms.term import longest_lag

_PENALTY = 3.4  # log-odds for each unit of log(1 + the log likelihood ratio of the diffuse background)
_LEAST_PENALTY = 2.0  # log-odds, under factors alone: an estimated factor never holds quite all of a driver
_MARGIN = 4.0  # nats a channel
_TAPER = 1.5  # with fewer channels there are fewer stand-ins, and the penalty tapers off
_RIDGE = 0.05  # keeps the partial correlations of twins finite, and a class's share below 1
# Nats; a background that one channel gains so much by is real, unless all others lose far more.
_NEEDED = 15.0
_CEILING = 2.0  # on a diffuse lambda, in medians over the network
_TIE_CLASSES = 1 - 0.5 ** (1 + np.arange(4))  # quantiles: the top half, quarter, eighth and sixteenth
_DIFFUSE_RANK = 128  # columns, which every regression then carries
_CROWD, _CROWDING = 3, 0.3  # the background is diffuse if channels have this many parents beyond so many


def factor_background(prepared: Prepared, factors: Factors) -> Background:
    """The factors, which compete with the channels in each regression."""
    series = factors.series
    if len(series):  # a slow driver hardly shows in innovations
        first, views = (factors.loadings**2).sum(axis=1).argmax(), [list(prepared.values)]
        if factors.shown_by[first, list(prepared.levels)].any():
            views.append([prepared.levels.get(channel, each) for channel, each in enumerate(prepared.values)])
        slow = np.array([factors.weights[first].astype(np.float32) @ unit_rows(view) for view in views])
        series = np.vstack([series, slow / slow.std(axis=1, keepdims=True)])
    return Background(series, factors.followers & factors.shown_by.any(axis=0))


def diffuse_background(prepared: Prepared, factors: Factors) -> Background:
    """The factors, and a little of every follower's past, from which an edge must stand out."""
    diffuse, series = (
        _diffuse(prepared, np.flatnonzero(factors.followers)),
        factor_background(prepared, factors).factors,
    )
    return Background(series, factors.followers, diffuse, factors.innovations)


def crowded(selections: Sequence[Selection], followers: np.ndarray) -> bool:
    """Whether the targets have so many followers for parents that these may be stand-ins."""
    usual = min(_CROWD, len(selections) / (_CROWD + 1))
    return bool(
        np.mean([max(np.count_nonzero(followers[each.parents]) - usual, 0) for each in selections])
        >= _CROWDING
    )


def _diffuse(prepared: Prepared, channels: np.ndarray) -> np.ndarray:
    """The leading components of all channels' recent past: one lambda on them is one on every source."""
    lags, rows = (
        min(ORDER, longest_lag(prepared.runs) + 1),
        prepared.values.shape[1],
    )
    design = Design([prepared.values[channel] for channel in channels], lags)
    sizes = np.tile(QUICK.rho ** (np.arange(lags, dtype=np.float32) / 2), len(channels))[:, None]
    past = np.empty((len(sizes), rows), np.float32)
    for part, block in design.stretches():
        past[:, part] = block * sizes
    return leading(past, _DIFFUSE_RANK)[1][:, -_DIFFUSE_RANK:].T.astype(np.float32) @ past


def explains_worse(diffuse: Sequence[Selection], plain: Sequence[Selection]) -> bool:
    """Whether the plain graph is clearly the likelier: a dense, real network whose channels share shocks."""
    rows = np.array([selection.rows for selection in plain])
    losses = rows * np.array([one.cost - other.cost for one, other in zip(diffuse, plain, strict=True)])
    pairs = len(plain) * (len(plain) - 1)

    def choices(selections: Sequence[Selection]) -> float:
        links = sum(len(selection.parents) for selection in selections)
        return lgamma(pairs + 1) - lgamma(links + 1) - lgamma(pairs - links + 1)

    overall = losses.sum() + choices(diffuse) - choices(plain)
    return bool(overall > _MARGIN * len(plain) and -losses.min() < max(_NEEDED, SLIGHT * losses.sum()))


def with_innovations(background: Background, selections: Sequence[Selection]) -> Background:
    """The background, with each channel's innovations taken from its latest model."""
    if background.innovations is None:
        return background
    innovations = background.innovations.copy()
    for selection in selections:
        if selection.innovations is not None:
            innovations[selection.target] = selection.innovations
    sizes = [selection.diffuse_lambda for selection in selections if selection.diffuse_lambda]
    return replace(
        background, innovations=innovations, ceiling=_CEILING * float(np.median(sizes)) if sizes else np.inf
    )


def stand_in_penalty(odds: np.ndarray, followers: np.ndarray, selections: Sequence[Selection]) -> np.ndarray:
    """The further log-odds that each link must show, since its source may only reflect a driver.

    They grow with what is unmeasured. A channel that follows no driver, such as a random input, pays none.
    """
    breadth = min(np.log(len(selections)) / np.log(ENOUGH), 1) ** _TAPER  # few sources make few stand-ins
    diffuse = _PENALTY * breadth * np.log1p([selection.diffuse_log_ratio for selection in selections]).mean()
    least = np.full(odds.shape, _LEAST_PENALTY)
    for selection in selections:  # each other follower that would do as well points to the driver again
        for source, others in selection.alternatives.items():
            least[source, selection.target] *= 1 + np.count_nonzero(followers[list(others)])
    return np.maximum(diffuse, np.minimum(least, np.logaddexp(0, np.nan_to_num(odds)))) * followers[:, None]


def reweigh(odds: np.ndarray, selections: Sequence[Selection]) -> np.ndarray:
    """The log-odds [source, target] among these targets, under a diffuse background.

    An effect that is partly faster than a sample also ties the shocks of its two ends, so EM learns a prior
    for each class of partial correlation.
    """
    rows, judged = unit_rows([selection.residuals for selection in selections]), ~np.isnan(odds)
    precision = np.linalg.inv((rows @ rows.T).astype(float) + _RIDGE * np.eye(len(rows)))
    ties = (
        np.abs(precision + precision.T)[judged]
        / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))[judged]
    )
    classes = np.digitize(ties, np.quantile(ties, _TIE_CLASSES, method="lower") * (1 + 1e-9))
    ratios, lift = np.exp(np.clip(odds[judged], ABSENT, -ABSENT)), np.ones(len(_TIE_CLASSES) + 1)
    sizes = np.bincount(classes, minlength=len(lift))
    for _ in range(STEPS):
        linked = 1 - 1 / (1 + ratios * lift[classes])
        overall = np.clip(linked.mean(), 1e-9, 1 - _RIDGE)
        shares = np.minimum((np.bincount(classes, linked, len(lift)) + 1) / (sizes + 1 / overall), 1 - _RIDGE)
        lift = shares / (1 - shares) * (1 - overall) / overall
    odds[judged] += np.log(lift)[classes]
    return odds
